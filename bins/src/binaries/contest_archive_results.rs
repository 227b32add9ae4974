//! Packs the transcripts, as JUGE's `taresults.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard_contest::steps::archive::{archive, prepare_archive};
use tiltyard_results::outputs;

use crate::console::{say, with_progress};
use crate::flags::parse_with_output;

/// Packs the transcripts of all runs below a folder
#[derive(Parser)]
#[command(name = "contest_archive_results", version)]
#[command(after_help = "Example: contest_archive_results out -o transcripts.tar.gz")]
pub(super) struct Arguments {
    /// The folder to search
    #[arg(default_value = ".")]
    dir: Utf8PathBuf,

    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "transcripts.tar.gz")]
    output: Utf8PathBuf,
}

/// Runs with the process's arguments.
pub fn run() -> anyhow::Result<ExitCode> {
    let (Arguments { dir, output }, is_named) = parse_with_output::<Arguments>();
    outputs::check_named(&output, &[])?;
    if !is_named {
        with_progress(|progress| prepare_archive(&output, progress))?;
    }
    let count = archive(&dir, &output)?;
    say(format_args!("{output}: {count} transcript(s)"));
    Ok(ExitCode::SUCCESS)
}
