//! Scores a transcript, as JUGE's `score.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard::score::{ScoreOptions, score};

/// Scores a transcript and prints the leaderboard
#[derive(Parser)]
#[command(name = "contest_score", version)]
struct Arguments {
    /// The merged transcript, as CSV or Parquet
    transcript: Utf8PathBuf,

    /// The folder in which to write output/
    out: Utf8PathBuf,

    #[command(flatten)]
    options: ScoreOptions,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    tiltyard::exit(score(
        &arguments.transcript,
        &arguments.out,
        &arguments.options,
    ))
}
