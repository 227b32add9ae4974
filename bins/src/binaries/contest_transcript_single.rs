//! Merges the runs' transcripts, as JUGE's `contest_transcript_single.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;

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
pub fn main() -> ExitCode {
    let Arguments {
        dir,
        output,
        allow_mixed,
    } = Arguments::parse();
    crate::exit(
        crate::merge::merge(&[dir], &output, allow_mixed).map(|rows| {
            crate::console::say(format_args!("{output}: {rows} rows"));
            ExitCode::SUCCESS
        }),
    )
}
