//! Scores a transcript, as JUGE's `score.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard_analysis::score_transcript;

use crate::console::with_progress;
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
pub fn run() -> anyhow::Result<ExitCode> {
    let arguments = Arguments::parse();
    let options = arguments.options.resolve();
    let Arguments {
        transcript, out, ..
    } = &arguments;
    let scores = with_progress(|progress| score_transcript(transcript, out, &options, progress))?;
    Ok(print_leaderboard(&scores))
}
