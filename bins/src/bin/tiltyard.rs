//! The commands that JUGE lacks.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use tiltyard::console::{note, say, with_progress};
use tiltyard::flags::{JavaFlag, MeasureFlags};
use tiltyard::score::{ScoreOptions, score};
use tiltyard_contest::demo;
use tiltyard_contest::entrants::{self, Builtin};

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
}

#[derive(Subcommand)]
enum Init {
    /// Writes the folder of a built-in entrant
    #[command(after_help = "Example: tiltyard init tool tools/evosuite --builtin evosuite")]
    Tool {
        /// The folder to write
        dir: Utf8PathBuf,

        /// The entrant
        #[arg(long, value_name = "NAME")]
        builtin: Name,

        /// For baseline: make the same calls, but assert nothing
        #[arg(long)]
        no_assertions: bool,

        /// For evosuite: use this jar, not 1.0.6 from Maven
        #[arg(long, value_name = "JAR")]
        jar: Option<Utf8PathBuf>,

        #[command(flatten)]
        java: JavaFlag,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    /// Feedback-directed random generation, on any JDK
    Baseline,
    /// EvoSuite; 1.0.6 needs JDK 8
    Evosuite,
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
            tiltyard::merge::merge(&out.join("tools"), &transcript)?;
            note(format_args!(
                "the tests, transcript and scores are in {out}\n"
            ));
            score(&transcript, &out, &ScoreOptions::default())
        }
        Command::Init(Init::Tool {
            dir,
            builtin,
            no_assertions,
            jar,
            java,
        }) => {
            let builtin = match (builtin, no_assertions, jar) {
                (Name::Baseline, false, None) => Builtin::Baseline,
                (Name::Baseline, true, None) => Builtin::BaselineWithoutAssertions,
                (Name::Evosuite, false, jar) => jar.map_or(Builtin::EvoSuite, Builtin::EvoSuiteJar),
                _ => Command::command()
                    .error(
                        ErrorKind::ArgumentConflict,
                        "--no-assertions is for baseline, and --jar for evosuite",
                    )
                    .exit(),
            };
            let jdk = java.named()?;
            with_progress(|progress| entrants::init(&dir, &builtin, jdk.as_ref(), progress))?;
            say(format_args!(
                "{dir} is ready; in it, run contest_generate_tests NAME RUNS FIRST_RUN BUDGET"
            ));
            Ok(ExitCode::SUCCESS)
        }
    }
}
