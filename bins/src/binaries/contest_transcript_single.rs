//! Merges the runs' transcripts, as JUGE's `contest_transcript_single.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard_analysis::MergedRuns;
use tiltyard_results::outputs;

use crate::console::{say, with_progress};
use crate::flags::parse_with_output;

/// Merges the transcripts of all runs below a folder; a run without one gets a row of ?
#[derive(Parser)]
#[command(name = "contest_transcript_single", version)]
#[command(after_help = "Example: contest_transcript_single . -o transcript.parquet")]
pub(super) struct Arguments {
    /// The folder to search
    dir: Utf8PathBuf,

    /// The file to write: Parquet if it ends in .parquet, else CSV
    #[arg(short, long, value_name = "FILE", default_value = "results.tmp")]
    output: Utf8PathBuf,

    /// Merge runs that were measured with different settings, with a warning
    #[arg(long)]
    allow_mixed: bool,
}

/// Runs with the process's arguments.
pub fn run() -> anyhow::Result<ExitCode> {
    let (arguments, is_named) = parse_with_output::<Arguments>();
    let output = &arguments.output;
    outputs::check_named(output, &[])?;
    if !is_named {
        with_progress(|progress| outputs::prepare_transcript(output, progress))?;
    }
    let dir = &arguments.dir;
    let runs = MergedRuns::merge(dir, std::slice::from_ref(dir), arguments.allow_mixed)?;
    with_progress(|progress| runs.write(output, progress))?;
    let rows = runs.transcript.frame().height();
    say(format_args!("{output}: {rows} rows"));
    Ok(ExitCode::SUCCESS)
}
