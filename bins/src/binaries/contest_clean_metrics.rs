//! Removes measurements, as JUGE's `clean4metrics.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard_contest::steps::clean::clean;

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
pub fn run() -> anyhow::Result<ExitCode> {
    let Arguments { dir } = Arguments::parse();
    let count = clean(&dir, tiltyard_slurm::refuse_queued_read_only)?;
    say(format_args!("{dir}: removed the metrics of {count} run(s)"));
    Ok(ExitCode::SUCCESS)
}
