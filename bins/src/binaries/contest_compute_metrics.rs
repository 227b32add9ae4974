//! Measures generated suites, as JUGE's `contest_compute_metrics.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Parser;
use tiltyard_contest::steps::measure::{audit, measure};

use crate::audit::print_audit;
use crate::console::{say, with_progress};
use crate::exit;
use crate::flags::{BenchmarkFlags, ConsentFlag, MeasureFlags};

/// Compiles, stabilises, covers and mutates each run that has no finished metrics/
#[derive(Parser)]
#[command(name = "contest_compute_metrics", version)]
#[command(
    after_help = "Example: contest_compute_metrics results_evosuite_60 --benchmarks ../benchmarks.list"
)]
pub(super) struct Arguments {
    /// A results_TOOL_BUDGET folder, made by Tiltyard or by JUGE
    results: Utf8PathBuf,

    #[command(flatten)]
    benchmarks: BenchmarkFlags,

    #[command(flatten)]
    measure: MeasureFlags,

    /// Then judge N verdicts of each finished run again with the reference engine; exit 1 on any difference
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    audit: Option<u32>,

    #[command(flatten)]
    consent: ConsentFlag,
}

/// Runs with the process's arguments.
pub fn run() -> anyhow::Result<ExitCode> {
    let arguments = Arguments::parse();
    exit::catch_signals()?;
    arguments.consent.apply();
    let benchmarks = arguments.benchmarks.read()?;
    let options = arguments.measure.options()?;
    let summary =
        with_progress(|progress| measure(&arguments.results, &benchmarks, &options, progress))?;
    let status = exit::print_summary("measured", &arguments.results, &summary);
    let Some(sample) = arguments.audit.map(|size| arguments.measure.sample(size)) else {
        return Ok(status);
    };
    let found = with_progress(|progress| {
        audit(&arguments.results, &benchmarks, &options, sample, progress)
    })?;
    let audited = print_audit(&found, say);
    Ok(if audited == ExitCode::SUCCESS {
        status
    } else {
        audited
    })
}
