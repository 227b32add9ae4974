//! Times Tiltyard and then the stock pipeline on the same suites and cores.

mod metrics;
mod stock;
mod table;

use std::fs;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use tiltyard_contest::campaign::resolve::{is_campaign_file, read_benchmarks};
use tiltyard_contest::steps::measure::with_suites;
use tiltyard_subjects::{Benchmarks, read_list};

use self::metrics::Metrics;
use self::stock::StockPipeline;
use self::table::{SuiteTimes, Table};
use crate::binaries::{command, start_cold, time};
use crate::files::write;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Campaign files whose tools are suites that exist, or results_TOOL_BUDGET folders; none is changed
    #[arg(required = true)]
    inputs: Vec<Utf8PathBuf>,
    /// The benchmarks.list of the folders
    #[arg(long, value_name = "FILE", env = "TILTYARD_BENCHMARKS")]
    benchmarks: Option<Utf8PathBuf>,
    /// The JDK [default: as contest_compute_metrics chooses]
    #[arg(long, value_name = "HOME")]
    java: Option<Utf8PathBuf>,
    /// Suites side by side [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Time Tiltyard only
    #[arg(long)]
    alone: bool,
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let jobs = arguments
        .jobs
        .map_or_else(std::thread::available_parallelism, Ok)?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.get())
        .build_global()?;
    let mut flags = vec![format!("--jobs={jobs}")];
    if let Some(home) = &arguments.java {
        flags.push(format!("--java={}", camino::absolute_utf8(home)?));
    }
    let mut table = Table::default();
    // Paths are made absolute first, because the working directory changes below.
    let locate = |path: &Utf8PathBuf| path.canonicalize_utf8().with_context(|| path.to_string());
    let list = arguments.benchmarks.as_ref().map(locate).transpose()?;
    let inputs: anyhow::Result<Vec<_>> = arguments.inputs.iter().map(locate).collect();
    for input in inputs? {
        let scratch = camino_tempfile::tempdir()?;
        let out = scratch.path().join("out");
        let (ours, benchmarks) = if is_campaign_file(&input) {
            // `check` fetches the libraries, which is not timed for the stock pipeline either.
            time(command(scratch.path(), "tiltyard check")?.arg(&input))?;
            start_cold()?;
            let mut run = command(scratch.path(), "tiltyard run --out out")?;
            let ours = time(run.arg(&input).args(&flags))?.wall;

            (ours, read_benchmarks(&input, None, &|_| ())?)
        } else {
            let list = list
                .as_ref()
                .context("a results folder needs --benchmarks")?;
            let copy = out.join(input.file_name().unwrap_or_default());
            copy_unmeasured(&input, &copy)?;
            let tool = input.with_file_name("");
            // A folder of JUGE's is measured from its tool's folder.
            if tool.join("runtool").exists() {
                std::env::set_current_dir(&tool)?;
            }
            start_cold()?;
            let mut measure = command(&tool, "contest_compute_metrics --benchmarks")?;
            let ours = time(measure.args([list, &copy]).args(&flags))?.wall;
            (ours, read_list(list, None)?)
        };
        compare(&out, &benchmarks, ours, arguments.alone, &mut table)?;
    }
    table.print(!arguments.alone);
    Ok(())
}

/// Adds the runs that Tiltyard has measured below `out`, with the stock pipeline's times for them.
fn compare(
    out: &Utf8Path,
    benchmarks: &Benchmarks,
    ours: Duration,
    alone: bool,
    table: &mut Table,
) -> anyhow::Result<()> {
    let mut rows = Vec::new();
    let mut stocks = Vec::new();
    for entry in out.read_dir_utf8()? {
        let entry = entry?;
        if !entry.file_name().starts_with("results_") {
            continue;
        }
        with_suites(entry.path(), benchmarks, |suites| -> anyhow::Result<()> {
            for (run, subject, suite) in suites {
                let metrics = Metrics::read(&entry.path().join(&run))?;
                let name = format!("{}/{run}", entry.file_name());
                if !alone {
                    let dir = out.with_file_name("stock").join(&name);
                    stocks.push(StockPipeline::new(&metrics, subject, &suite, dir)?);
                }
                rows.push(SuiteTimes::new(name, &metrics));
            }
            Ok(())
        })??;
    }
    // The stock pipeline is told which suites are long, so that it too keeps every core busy.
    let mut order = Vec::from_iter(0..stocks.len());
    order.sort_by(|&a, &b| rows[b].ours().total_cmp(&rows[a].ours()));
    let start = Instant::now();
    let time_stock = |&suite: &usize| {
        let start = Instant::now();
        stocks[suite].run().map(|()| (suite, start.elapsed()))
    };
    let times: anyhow::Result<Vec<_>> = order.iter().par_bridge().map(time_stock).collect();
    for (suite, took) in times? {
        rows[suite].stock = took.as_secs_f64();
    }
    table.add(rows, ours.as_secs_f64(), start.elapsed().as_secs_f64());
    Ok(())
}

fn copy_unmeasured(results: &Utf8Path, to: &Utf8Path) -> anyhow::Result<()> {
    for file in tiltyard_files::plain_files(results)? {
        if !matches!(file.iter().nth(1), Some("metrics" | ".unfinished-metrics")) {
            write(&to.join(&file), fs::read(results.join(&file))?)?;
        }
    }
    Ok(())
}
