//! `tiltyard pbt` and `tiltyard init pbt`.

mod analyse;
mod mutation;
mod run;

use std::process::ExitCode;

use camino::Utf8PathBuf;
use tiltyard_pbt::Format;

use crate::console::say;

/// The arguments of `pbt`.
#[derive(Debug, clap::Args)]
pub(crate) struct Pbt {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Makes the trials of a test that the store lacks, in a copy of the workloads
    #[command(after_help = "Example: tiltyard pbt run bst --short-circuit")]
    Run(run::RunArgs),
    /// Lists the bugs in a workload's source, and switches them on and off in place
    #[command(
        subcommand,
        after_help = "Example: tiltyard pbt mutation list --path workloads/Rust/bst"
    )]
    Mutation(mutation::Mutation),
    /// Says which tasks each strategy solved, how soon, and which strategy beats which
    #[command(
        alias = "analyze",
        after_help = "Example: tiltyard pbt analyse store.jsonl -o report.html"
    )]
    Analyse(analyse::Analyse),
    /// Prints the JSON Schema of a format
    #[command(after_help = "Example: tiltyard pbt schema steps > steps.schema.json")]
    Schema { format: FormatName },
    /// Prints an example of a format
    #[command(after_help = "Example: tiltyard pbt template test > tests/mine.json")]
    Template { format: FormatName },
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum FormatName {
    /// tests/NAME.json: what to run
    Test,
    /// steps.json: how to build and run a workload
    Steps,
    /// What a trial prints
    Result,
}

impl From<FormatName> for Format {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Test => Self::Test,
            FormatName::Steps => Self::Steps,
            FormatName::Result => Self::Result,
        }
    }
}

impl Pbt {
    /// Runs the command.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Run(run) => return run.run(),
            Command::Mutation(mutation) => mutation.run()?,
            Command::Analyse(analyse) => analyse.run()?,
            Command::Schema { format } => say(Format::from(format).schema()),
            Command::Template { format } => say(Format::from(format).template().trim_end()),
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The arguments of `init pbt`.
#[derive(Debug, clap::Args)]
pub(crate) struct InitPbt {
    /// The experiment's folder
    #[arg(default_value = ".")]
    dir: Utf8PathBuf,
}

impl InitPbt {
    /// Writes the experiment, and says what to do next.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        tiltyard_pbt::init(&self.dir)?;
        say(format_args!(
            "wrote {} and {}; in that folder, with Cargo, Maven and a JDK:\n  \
             tiltyard pbt run correct\n  \
             tiltyard pbt run bst --short-circuit\n  \
             tiltyard pbt analyse -o report.html",
            self.dir.join("workloads"),
            self.dir.join("tests")
        ));
        Ok(ExitCode::SUCCESS)
    }
}
