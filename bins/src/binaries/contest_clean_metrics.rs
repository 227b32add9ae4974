//! Removes measurements, as JUGE's `clean4metrics.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard_contest::chores::clean;

use crate::console::say;

/// Removes the metrics/ of all runs below a folder, and nothing else
#[derive(Parser)]
#[command(name = "contest_clean_metrics", version)]
#[command(after_help = "Example: contest_clean_metrics results_evosuite_60")]
pub(super) struct Arguments {
    /// The folder to search
    #[arg(default_value = ".")]
    dir: Utf8PathBuf,
}

/// Runs with the process's arguments.
pub fn main() -> ExitCode {
    crate::exit(run(Arguments::parse()))
}

fn run(Arguments { dir }: Arguments) -> anyhow::Result<ExitCode> {
    say(format_args!(
        "{dir}: removed the metrics of {} run(s)",
        clean(&dir)?
    ));
    Ok(ExitCode::SUCCESS)
}
