//! Renumbers a run, as JUGE's `contest_switch_run.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard_contest::steps::renumber::renumber;

use crate::console::say;

/// Gives a run of every benchmark another number, in its folder's name and its transcript
#[derive(Parser)]
#[command(name = "contest_switch_run", version)]
#[command(after_help = "Example: contest_switch_run results_evosuite_60 1 7")]
pub(super) struct Arguments {
    /// A results_TOOL_BUDGET folder
    results: Utf8PathBuf,

    /// The number that the run has
    from: u32,

    /// The number that it gets, which must be free
    to: u32,
}

/// Runs with the process's arguments.
pub fn run() -> anyhow::Result<ExitCode> {
    let Arguments { results, from, to } = Arguments::parse();
    let count = renumber(&results, from, to, tiltyard_slurm::refuse_queued_read_only)?;
    say(format_args!(
        "{results}: run {from} of {count} benchmark(s) is now run {to}"
    ));
    Ok(ExitCode::SUCCESS)
}
