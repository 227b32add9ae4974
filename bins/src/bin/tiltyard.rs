//! The commands that JUGE lacks.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::{Parser, Subcommand};
use tiltyard::check::CheckTool;
use tiltyard::console::{note, with_progress};
use tiltyard::flags::MeasureFlags;
use tiltyard::init::InitTool;
use tiltyard::score::{ScoreOptions, score};
use tiltyard_contest::demo;

/// Runs contests between test generators
#[derive(Parser)]
#[command(name = "tiltyard", version)]
enum Command {
    /// Runs a small contest on real libraries, and prints the leaderboard
    Demo {
        /// The folder for its subjects, tools and results
        #[arg(long, value_name = "DIR", default_value = "tiltyard-demo")]
        out: Utf8PathBuf,

        #[command(flatten)]
        measure: MeasureFlags,
    },
    /// Writes something to start from
    #[command(subcommand)]
    Init(Init),
    /// Tries a tool on a built-in class, and says what to mend; exits with 1 if it is not fit to enter
    #[command(after_help = "Example: tiltyard check --tool tools/mine")]
    Check(CheckTool),
}

#[derive(Subcommand)]
enum Init {
    /// Writes a tool's folder: a built-in entrant, or a small one to build on
    #[command(
        after_help = "Examples:\n  tiltyard init tool tools/evosuite --builtin evosuite\n  tiltyard init tool tools/mine --language python"
    )]
    Tool(InitTool),
}

fn main() -> ExitCode {
    tiltyard::exit(run(Command::parse()))
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    tiltyard::catch_signals()?;
    match command {
        Command::Demo { out, measure } => {
            let options = measure.options()?;
            with_progress(|progress| demo::run(&out, &options, progress))?;
            let transcript = out.join("transcript.csv");
            tiltyard::merge::merge(&out.join("tools"), &transcript, false)?;
            note(format_args!(
                "the tests, transcript and scores are in {out}\n"
            ));
            score(&transcript, &out, &ScoreOptions::default())
        }
        Command::Init(Init::Tool(init)) => init.run(),
        Command::Check(check) => check.run(),
    }
}
