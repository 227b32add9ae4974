//! Unites the suites of several tools, as JUGE's `combined_analysis.sh` does.

use std::process::ExitCode;

use clap::Parser;
use tiltyard_contest::steps::combine::combine;

use crate::console::with_progress;
use crate::exit;
use crate::flags::{BenchmarkFlags, ConsentFlag, JavaFlag};

/// Writes the union of some tools' suites to results_combined_BUDGET/, to be measured like any other
#[derive(Parser)]
#[command(name = "contest_combine", version)]
#[command(after_help = "Example: contest_combine 60 evosuite randoop")]
pub(super) struct Arguments {
    /// The budget of the runs
    budget: u32,

    /// The tools, whose results folders are in this folder or in one of its folders
    #[arg(required = true, value_name = "TOOL")]
    tools: Vec<String>,

    #[command(flatten)]
    benchmarks: BenchmarkFlags,

    #[command(flatten)]
    java: JavaFlag,

    #[command(flatten)]
    consent: ConsentFlag,
}

/// Runs with the process's arguments.
pub fn run() -> anyhow::Result<ExitCode> {
    let arguments = Arguments::parse();
    exit::catch_signals()?;
    arguments.consent.apply();
    let load_for_juge = || Ok((arguments.benchmarks.read()?, arguments.java.jdk()?));
    let Arguments { budget, tools, .. } = &arguments;
    let (results, summary) =
        with_progress(|progress| combine(".".into(), *budget, tools, load_for_juge, progress))?;
    Ok(exit::print_summary("combined", &results, &summary))
}
