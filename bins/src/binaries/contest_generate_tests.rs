//! Lets a tool generate tests, as JUGE's `contest_generate_tests.sh` does.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, value_parser};
use tiltyard_contest::steps::generate::{Options, generate};
use tiltyard_driver::Settings;
use tiltyard_results::ResultsDir;

use crate::console::with_progress;
use crate::exit;
use crate::flags::{BenchmarkFlags, ConsentFlag, JavaFlag};
use crate::tool_flags::ToolFlags;

/// Lets the runtool in this folder generate tests for every benchmark, into results_TOOL_BUDGET/
#[derive(Parser)]
#[command(name = "contest_generate_tests", version)]
#[command(
    after_help = "Example: contest_generate_tests evosuite 10 1 60 --benchmarks ../benchmarks.list"
)]
pub(super) struct Arguments {
    /// The tool's name in the results
    tool: String,

    /// How many runs to make of each benchmark; finished ones are skipped
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    runs: u32,

    /// The number of the first
    #[arg(value_parser = value_parser!(u32).range(0..=1_000_000_000))]
    first_run: u32,

    /// Seconds per class; the tool is stopped at twice that, but see --late
    #[arg(value_parser = value_parser!(u32).range(1..))]
    budget: u32,

    #[command(flatten)]
    benchmarks: BenchmarkFlags,

    #[command(flatten)]
    java: JavaFlag,

    /// Runs side by side, each on cores of its own
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,

    /// Let runs share cores when there are too few, although that makes their times unfair
    #[arg(long)]
    oversubscribe: bool,

    /// Give one process all the classes of a subject, and restart it only if it fails
    #[arg(long)]
    multi_class: bool,

    /// From which each run's TILTYARD_SEED is made
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// The longest that the tool may take to get ready
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::PREPARATION_SECONDS, value_parser = value_parser!(u32).range(1..))]
    preparation_limit: u32,

    #[command(flatten)]
    tool_flags: ToolFlags,

    #[command(flatten)]
    consent: ConsentFlag,
}

/// Runs with the process's arguments.
pub fn run() -> anyhow::Result<ExitCode> {
    let arguments = Arguments::parse();
    exit::catch_signals()?;
    arguments.consent.apply();
    let runs = arguments.first_run..=arguments.first_run + arguments.runs - 1;
    let mut settings = arguments.tool_flags.settings(arguments.preparation_limit);
    settings.multi_class = arguments.multi_class;
    let options = Options {
        dir: ".".into(),
        tool: arguments.tool,
        runs,
        budget: arguments.budget,
        settings,
        seed: arguments.seed,
        jobs: arguments.jobs,
        oversubscribe: arguments.oversubscribe,
    };
    let benchmarks = arguments.benchmarks.read()?;
    let jdk = arguments.java.jdk()?;
    let summary = with_progress(|progress| generate(&options, &benchmarks, &jdk, progress))?;
    let results = ResultsDir::within(&options.dir, &options.tool, options.budget);
    Ok(exit::print_summary("generated", &results.dir, &summary))
}
