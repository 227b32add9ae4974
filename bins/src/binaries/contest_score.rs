//! Scores a transcript, as JUGE's `score.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard_contest::outputs;

use crate::console::with_progress;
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
    crate::exit(run(&Arguments::parse()))
}

fn run(
    Arguments {
        transcript,
        out,
        options,
    }: &Arguments,
) -> anyhow::Result<ExitCode> {
    with_progress(|progress| outputs::prepare_scores(&out.join("output"), transcript, progress))?;
    score(transcript, out, options)
}
