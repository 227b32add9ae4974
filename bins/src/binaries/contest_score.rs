//! Scores a transcript, as JUGE's `score.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard_analysis::score_transcript;

use crate::console::print_warning;
use crate::exit;
use crate::score::{ScoreOptions, print_leaderboard};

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
    exit::status_of(run(&Arguments::parse()))
}

fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let options = arguments.options.resolve();
    let scores = score_transcript(
        &arguments.transcript,
        &arguments.out,
        &options,
        &print_warning,
    )?;
    Ok(print_leaderboard(&scores))
}
