//! Measures generated suites, as JUGE's `contest_compute_metrics.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard::console::with_progress;
use tiltyard::flags::{BenchmarkFlags, MeasureFlags};
use tiltyard_contest::compute::compute;

/// Compiles, stabilises, covers and mutates each run that has no finished metrics/
#[derive(Parser)]
#[command(name = "contest_compute_metrics", version)]
#[command(
    after_help = "Example: contest_compute_metrics results_evosuite_60 --benchmarks ../benchmarks.list"
)]
struct Arguments {
    /// A results_TOOL_BUDGET folder, made by Tiltyard or by JUGE
    results: Utf8PathBuf,

    #[command(flatten)]
    benchmarks: BenchmarkFlags,

    #[command(flatten)]
    measure: MeasureFlags,
}

fn main() -> ExitCode {
    tiltyard::exit(run(&Arguments::parse()))
}

fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    tiltyard::catch_signals()?;
    let (benchmarks, options) = (arguments.benchmarks.read()?, arguments.measure.options()?);
    let summary =
        with_progress(|progress| compute(&arguments.results, &benchmarks, &options, progress))?;
    Ok(tiltyard::conclude("measured", &arguments.results, &summary))
}
