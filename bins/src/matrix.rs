//! `tiltyard matrix`.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use tiltyard_report::matrix::{self, Selection};

use crate::console::{say, with_progress};

/// The arguments.
#[derive(clap::Args)]
pub(crate) struct Matrix {
    /// A campaign's --out, or any folder with results below it
    dir: Utf8PathBuf,

    /// Only the runs with this budget
    #[arg(long, value_name = "SECONDS")]
    budget: Option<u32>,

    /// Only the runs with this number
    #[arg(long, value_name = "N")]
    run: Option<u32>,
}

impl Matrix {
    /// Writes the matrices, and prints their folders.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let selection = Selection {
            budget: self.budget,
            run: self.run,
        };
        with_progress(|progress| matrix::write(&self.dir, &selection, progress))?
            .iter()
            .for_each(say);
        Ok(ExitCode::SUCCESS)
    }
}
