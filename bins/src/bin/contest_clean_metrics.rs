//! Removes measurements, as JUGE's `clean4metrics.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard::console::say;
use tiltyard_contest::chores::clean;

/// Removes the metrics/ of all runs below a folder, and nothing else
#[derive(Parser)]
#[command(name = "contest_clean_metrics", version)]
struct Arguments {
    /// The folder to search
    #[arg(default_value = ".")]
    dir: Utf8PathBuf,
}

fn main() -> ExitCode {
    tiltyard::exit(run(Arguments::parse()))
}

fn run(Arguments { dir }: Arguments) -> anyhow::Result<ExitCode> {
    say(format_args!(
        "{dir}: removed the metrics of {} run(s)",
        clean(&dir)?
    ));
    Ok(ExitCode::SUCCESS)
}
