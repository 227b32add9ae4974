//! Times the bookkeeping of a campaign of 100,000 runs.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use serde_json::Value;

use crate::binaries::{self, command, start_cold, time};
use crate::files::{cache_dir, write};
use crate::process::find_running;
use crate::slurm::cluster::Cluster;
use crate::synthetic::{BUDGETS, Campaign};

const LARGE: Campaign = Campaign {
    tools: 5,
    classes: 100,
    runs: 100,
};
const ALL_RUNS: usize = LARGE.tools * BUDGETS.len() * LARGE.classes * LARGE.runs;
const MAX_ARRAY_SIZE: usize = 1001;
/// After submitting, `run --slurm` waits this long for its first job, which never begins here.
const WAIT_FOR_FIRST_JOB: Duration = Duration::from_secs(20);

pub(super) fn resume(dir: &Utf8Path) -> Result<()> {
    start_cold()?;
    // No other process has this on its command line, so it shows that a run has begun.
    let seconds = format!("3600.{}", std::process::id());
    let one_run_more = Campaign {
        runs: LARGE.runs + 1,
        ..LARGE
    };
    one_run_more.write(dir, &format!("sleep {seconds}"))?;
    let first = time_to_first_run(dir, &seconds)?;
    println!("a first start, which loads every class: {first:.2?}");
    for tool in 1..=LARGE.tools {
        for budget in BUDGETS {
            mark_finished(&dir.join(format!("out/results_t{tool}_{budget}")))?;
        }
    }
    for _ in 0..3 {
        let status = time(&mut command(dir, "tiltyard status out --json")?)?;
        let counts: Value = serde_json::from_str(&status.output)?;
        ensure!(
            counts["done"] == ALL_RUNS,
            "{} runs are done",
            counts["done"]
        );
        let resume = time_to_first_run(dir, &seconds)?;
        println!(
            "{ALL_RUNS} runs: status {:.2?}, resume {resume:.2?}",
            status.wall
        );
    }
    Ok(())
}

/// Starts the campaign, and kills it as soon as a process has `word` on its command line.
fn time_to_first_run(dir: &Utf8Path, word: &str) -> Result<Duration> {
    let start = Instant::now();
    let mut campaign = tiltyard_supervisor::Command::new(binaries::path("tiltyard")?)
        .args(["run", "--out", "out", "--oversubscribe"])
        .env("XDG_CACHE_HOME", cache_dir("cache"))
        .inherit_env()
        .dir(dir)
        .launch()?;
    while find_running(word)?.is_none() {
        let has_ended = campaign.await_end(Instant::now() + Duration::from_millis(10))?;
        ensure!(!has_ended, "the campaign ended before its first run");
    }
    Ok(start.elapsed())
}

/// Writes the markers of finished runs, one in twenty of them a crash. Only markers are read.
fn mark_finished(results: &Utf8Path) -> Result<()> {
    for class in 1..=LARGE.classes {
        for run in 1..=LARGE.runs {
            let dir = results.join(format!("S-{class}_{run}"));
            let ending = if run % 20 == 0 { "crash" } else { "" };
            write(&dir.join("GENERATION_FINISHED.txt"), ending)?;
            write(&dir.join("metrics/COMPUTATION_FINISHED.txt"), "")?;
        }
    }
    Ok(())
}

/// The first round also loads the classes.
pub(super) fn submit(dir: &Utf8Path) -> Result<()> {
    start_cold()?;
    LARGE.write(dir, "true")?;
    for _ in 0..3 {
        let cluster = Cluster::start(&[format!("MaxArraySize={MAX_ARRAY_SIZE}")], &[])?;
        let time_line = |line| time(command(dir, line)?.env("PATH", cluster.path()));
        let queue = || {
            let mut squeue = Command::new("squeue");
            squeue.args(["--noheader", "--array", "--format=%F"]);
            time(squeue.env("PATH", cluster.path())).map(|timing| timing.output)
        };
        let submit = time_line("tiltyard run --out out --slurm")?.wall;
        let tasks = queue()?;
        let mut arrays = BTreeMap::<&str, usize>::new();
        for id in tasks.lines() {
            *arrays.entry(id).or_default() += 1;
        }
        let largest = *arrays.values().max().context("no job is queued")?;
        ensure!(largest <= MAX_ARRAY_SIZE, "an array has {largest} tasks");
        let again = time_line("tiltyard run --out out --slurm")?.wall;
        ensure!(queue()? == tasks, "a second call submitted more");
        let status = time_line("tiltyard status out")?.wall;
        let cancel = time_line("tiltyard cancel out")?.wall;
        ensure!(queue()?.is_empty(), "cancel missed some tasks");
        println!(
            "{ALL_RUNS} runs in {} jobs, {} tasks, at most {largest} in one: submit {:.2?}, again {again:.2?}, status {status:.2?}, cancel {cancel:.2?}",
            arrays.len(),
            tasks.lines().count(),
            submit.saturating_sub(WAIT_FOR_FIRST_JOB),
        );
        tiltyard_files::remove(&dir.join("out"))?;
    }
    Ok(())
}
