//! Tiltyard against the stock pipeline and a plain run, in turn, on the same cores.

mod stock;
mod table;

use std::fs;
use std::num::NonZeroUsize;
use std::time::Instant;

use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use tiltyard_contest::benchmarks::Benchmarks;
use tiltyard_contest::compute;
use tiltyard_jvm::Jdk;

use self::stock::Stock;
use self::table::{Line, Table};
use crate::timed::{self, Metrics};
use crate::tools::files;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// results_TOOL_BUDGET folders, which are not changed
    #[arg(required = true)]
    results: Vec<Utf8PathBuf>,
    /// Their benchmarks.list
    #[arg(long, value_name = "FILE", env = "TILTYARD_BENCHMARKS")]
    benchmarks: Utf8PathBuf,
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
    let list = camino::absolute_utf8(&arguments.benchmarks)?;
    let mut flags = vec![format!("--jobs={jobs}")];
    if let Some(home) = &arguments.java {
        flags.push(format!("--java={}", camino::absolute_utf8(home)?));
    }
    let mut table = Table::default();
    for results in &arguments.results {
        let results = results
            .canonicalize_utf8()
            .with_context(|| results.to_string())?;
        let scratch = camino_tempfile::tempdir()?;
        let copy = scratch.path().join(results.file_name().unwrap_or_default());
        copy_unmeasured(&results, &copy)?;
        timed::start_cold()?;
        let ours = timed::measure(&list, &copy, &results.with_file_name(""), &flags)?.wall;

        let benchmarks = Benchmarks::read(&list, None)?;
        compute::with_suites(&results, &benchmarks, |suites| -> anyhow::Result<()> {
            let (mut lines, mut stocks) = (Vec::new(), Vec::new());
            for (name, subject, suite) in suites {
                let metrics = Metrics::read(&copy.join(&name))?;
                if !arguments.alone {
                    let dir = scratch.path().join("stock").join(&name);
                    stocks.push(Stock::new(
                        Jdk::at(&metrics.jdk.home)?,
                        subject,
                        &suite,
                        dir,
                    )?);
                }
                lines.push(Line::new(
                    format!("{}/{name}", copy.file_name().unwrap_or_default()),
                    &metrics,
                ));
            }
            // The stock pipeline is told which suites are long, so that it too keeps every core busy.
            let mut order = Vec::from_iter(0..stocks.len());
            order.sort_by(|&a, &b| lines[b].staged().total_cmp(&lines[a].staged()));
            let (plain_wall, plain) = side_by_side(&order, |suite| stocks[suite].plain())?;
            let (stock_wall, stock) = side_by_side(&order, |suite| stocks[suite].full())?;
            for ((suite, plain), (_, stock)) in plain.into_iter().zip(stock) {
                (lines[suite].plain, lines[suite].stock) = (plain, stock);
            }
            table.add(
                lines,
                jobs.get(),
                [ours.as_secs_f64(), plain_wall, stock_wall],
            );
            Ok(())
        })??;
    }
    table.print(arguments.alone);
    Ok(())
}

/// The seconds for all, and for each suite by its number.
fn side_by_side(
    order: &[usize],
    work: impl Fn(usize) -> anyhow::Result<()> + Sync,
) -> anyhow::Result<(f64, Vec<(usize, f64)>)> {
    let start = Instant::now();
    let time = |&suite: &usize| {
        let start = Instant::now();
        work(suite).map(|()| (suite, start.elapsed().as_secs_f64()))
    };
    let mut times = order
        .iter()
        .par_bridge()
        .map(time)
        .collect::<anyhow::Result<Vec<_>>>()?;
    times.sort_by_key(|(suite, _)| *suite);
    Ok((start.elapsed().as_secs_f64(), times))
}

fn copy_unmeasured(results: &Utf8Path, to: &Utf8Path) -> anyhow::Result<()> {
    for file in files(results) {
        if !matches!(file.iter().nth(1), Some("metrics" | ".unfinished-metrics")) {
            fs::create_dir_all(to.join(&file).with_file_name(""))?;
            fs::copy(results.join(&file), to.join(&file))?;
        }
    }
    Ok(())
}
