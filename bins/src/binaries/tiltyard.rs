//! The commands that JUGE lacks.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::audit::AuditCampaign;
use crate::campaign::{MachineFlags, Run};
use crate::check::Check;
use crate::exit;
use crate::export::Export;
use crate::flags::ConsentFlag;
use crate::init::{InitCampaign, InitTool};
use crate::matrix::Matrix;
use crate::measure::Measure;
use crate::pbt::{InitPbt, Pbt};
use crate::report::Report;
use crate::slurm::Job;
use crate::snippets::Snippets;

/// Runs contests between test generators
#[derive(Parser)]
#[command(name = "tiltyard", version)]
#[command(after_help = "Example: tiltyard demo")]
struct Command {
    #[command(subcommand)]
    action: Action,

    #[command(flatten)]
    consent: ConsentFlag,
}

#[derive(Subcommand)]
enum Action {
    /// Runs a small contest on real libraries, and prints the leaderboard
    #[command(after_help = "Example: tiltyard demo --out demo")]
    Demo {
        /// The folder for its campaign file and results
        #[arg(long, value_name = "DIR", default_value = "tiltyard-demo")]
        out: Utf8PathBuf,

        #[command(flatten)]
        machine: MachineFlags,
    },
    /// Measures tests against a class, a package or a whole project, without a contest
    #[command(
        after_help = "Examples:\n  tiltyard measure\n  tiltyard measure --maven org.apache.commons:commons-csv:1.10.0 --class CSVParser --tests llm-tests"
    )]
    Measure(Measure),
    /// Writes something to start from
    #[command(subcommand)]
    #[command(after_help = "Example: tiltyard init tool tools/mine --language python")]
    Init(Init),
    /// Tries a campaign or one tool, and says what to fix; exits with 1 if anything would fail
    #[command(after_help = "Examples:\n  tiltyard check\n  tiltyard check --tool tools/mine")]
    Check(Check),
    /// Generates, measures and scores a campaign, and goes on where it was stopped
    #[command(after_help = "Examples:\n  tiltyard run --out out\n  tiltyard run --out out --slurm")]
    Run(Run),
    /// Says what of a campaign is done, running, failed and left
    #[command(after_help = "Example: tiltyard status out")]
    Status {
        /// The campaign's --out
        dir: Utf8PathBuf,

        /// Print it as JSON
        #[arg(long)]
        json: bool,
    },
    /// Ends a campaign's jobs on Slurm, and no others
    #[command(after_help = "Example: tiltyard cancel out")]
    Cancel {
        /// The campaign's --out
        dir: Utf8PathBuf,
    },
    /// Does one task of `run --slurm`
    #[command(hide = true)]
    Job(Job),
    /// Writes one page that says who won, how surely, and why
    Report(Report),
    /// Judges a sample of a campaign's verdicts again with the reference engine; exits with 1 on any difference
    #[command(after_help = "Example: tiltyard audit out --sample 5")]
    Audit(AuditCampaign),
    /// Writes measurements as JaCoCo's XML, PIT's XML or Stryker's JSON
    #[command(
        after_help = "Example: tiltyard export target/tiltyard --format pit -o mutations.xml"
    )]
    Export(Export),
    /// Writes Muteria's matrices of tests against lines, methods and mutants
    #[command(after_help = "Example: tiltyard matrix out --budget 60 --run 1")]
    Matrix(Matrix),
    /// Finds the language features that a generator cannot handle
    Snippets(Snippets),
    /// Runs and analyses experiments on property-based testing
    #[command(after_help = "Example: tiltyard pbt run bst")]
    Pbt(Pbt),
    /// Says what this machine has and lacks; exits with 1 if no contest can run on it
    #[command(after_help = "Example: tiltyard doctor")]
    Doctor {
        /// Print it as JSON
        #[arg(long)]
        json: bool,
    },
    /// Prints a script that completes the arguments of every binary
    #[command(after_help = "Example: tiltyard completions bash > ~/.tiltyard-completions")]
    Completions {
        /// The shell that is to source it
        shell: clap_complete::Shell,
    },
    /// Writes the man pages
    #[command(after_help = "Example: tiltyard man ~/.local/share/man")]
    Man {
        /// The pages go to man1/ in this folder
        dir: Utf8PathBuf,
    },
    /// Makes the names of JUGE's scripts point at the step binaries
    #[command(after_help = "Example: tiltyard link-scripts ~/juge-scripts")]
    LinkScripts {
        /// The folder for the links
        dir: Utf8PathBuf,
    },
}

#[derive(Subcommand)]
enum Init {
    /// Writes a campaign file, with classes chosen from libraries or projects
    #[command(
        after_help = "Example: tiltyard init campaign --maven com.google.code.gson:gson:2.10.1"
    )]
    Campaign(InitCampaign),
    /// Writes a tool's folder: a built-in tool, or a small one to build on
    #[command(
        after_help = "Examples:\n  tiltyard init tool tools/evosuite --builtin evosuite\n  tiltyard init tool tools/mine --language python"
    )]
    Tool(InitTool),
    /// Writes an experiment on property-based testing: a search tree with injected bugs
    #[command(after_help = "Example: tiltyard init pbt trees")]
    Pbt(InitPbt),
}

/// Runs with the process's arguments.
pub fn run() -> anyhow::Result<ExitCode> {
    let matches = Command::command().get_matches();
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let given = matches.subcommand().map_or(&matches, |(_, own)| own);
    exit::catch_signals()?;
    command.consent.apply();
    match command.action {
        Action::Demo { out, machine } => machine.demo(&out),
        Action::Init(Init::Campaign(init)) => init.run(),
        Action::Init(Init::Tool(init)) => init.run(),
        Action::Init(Init::Pbt(init)) => init.run(),
        Action::Measure(measure) => measure.run(),
        Action::Check(check) => check.run(given),
        Action::Run(run) if run.slurm => crate::slurm::submit(&run),
        Action::Run(run) => run.run(),
        Action::Status { dir, json } => crate::status::show(&dir, json),
        Action::Cancel { dir } => crate::slurm::cancel(&dir),
        Action::Job(job) => job.run(),
        Action::Report(report) => report.run(),
        Action::Audit(audit) => audit.run(),
        Action::Export(export) => export.run(),
        Action::Matrix(matrix) => matrix.run(),
        Action::Snippets(snippets) => snippets.run(given),
        Action::Pbt(pbt) => pbt.run(),
        Action::Doctor { json } => crate::doctor::show(json),
        Action::Completions { shell } => crate::shell::completions(all_commands(), shell),
        Action::Man { dir } => crate::shell::man(all_commands(), &dir),
        Action::LinkScripts { dir } => crate::scripts::link(&dir),
    }
}

/// Every binary's command line.
pub fn all_commands() -> Vec<clap::Command> {
    vec![
        Command::command(),
        super::contest_archive_results::Arguments::command(),
        super::contest_clean_metrics::Arguments::command(),
        super::contest_combine::Arguments::command(),
        super::contest_compute_metrics::Arguments::command(),
        super::contest_generate_tests::Arguments::command(),
        super::contest_run_benchmark_tool::Arguments::command(),
        super::contest_score::Arguments::command(),
        super::contest_switch_run::Arguments::command(),
        super::contest_transcript_single::Arguments::command(),
    ]
}
