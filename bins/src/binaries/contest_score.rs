//! Scores a transcript, as JUGE's `score.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;

use crate::score::{ScoreOptions, score};

/// Scores a transcript and prints the leaderboard
#[derive(Parser)]
#[command(name = "contest_score", version)]
#[command(after_help = "Example: contest_score results.tmp .")]
pub(super) struct Arguments {
    /// The merged transcript, as CSV or Parquet
    transcript: Utf8PathBuf,

    /// The folder in which to write output/
    out: Utf8PathBuf,

    #[command(flatten)]
    options: ScoreOptions,
}

/// Runs with the process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    crate::exit(score(
        &arguments.transcript,
        &arguments.out,
        &arguments.options,
    ))
}
