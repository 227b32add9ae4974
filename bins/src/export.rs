//! `tiltyard export`.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use tiltyard_report::export::{self, Format, Selection};

use crate::console::{say, with_progress};

/// The arguments.
#[derive(clap::Args)]
pub(crate) struct Export {
    /// The --out of `measure` or of a campaign, a results folder, or one run
    dir: Utf8PathBuf,

    /// The format
    #[arg(long, value_enum, ignore_case = true)]
    format: FormatName,

    /// The file to write; a folder, if several tools, budgets or runs make several reports
    #[arg(short, long, value_name = "PATH")]
    output: Utf8PathBuf,

    /// Only the runs of this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,

    /// Only the runs with this budget
    #[arg(long, value_name = "SECONDS")]
    budget: Option<u32>,

    /// Only the runs with this number
    #[arg(long, value_name = "N")]
    run: Option<u32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatName {
    /// JaCoCo's XML report
    Jacoco,
    /// PIT's mutations.xml
    Pit,
    /// Stryker's mutation-testing-report JSON
    Stryker,
}

impl Export {
    /// Writes the reports, and prints their paths.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let format = match self.format {
            FormatName::Jacoco => Format::Jacoco,
            FormatName::Pit => Format::Pit,
            FormatName::Stryker => Format::Stryker,
        };
        let selection = Selection {
            tool: self.tool,
            budget: self.budget,
            run: self.run,
        };
        let written = with_progress(|progress| {
            export::write(&self.dir, &selection, format, &self.output, progress)
        })?;
        written.iter().for_each(say);
        Ok(ExitCode::SUCCESS)
    }
}
