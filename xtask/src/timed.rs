//! Tiltyard's measuring step in a process of its own, with nothing cached about the classes.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use tiltyard_contest::benchmarks::Benchmarks;
use tiltyard_contest::compute::{self, compute};
use tiltyard_jvm::{Compilation, Jdk, TestRecord, Toolkit};
use tiltyard_supervisor::Command;

use crate::tools::{kept, remove, succeed};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    benchmarks: Option<Utf8PathBuf>,
    results: Option<Utf8PathBuf>,
    #[arg(long)]
    java: Option<Utf8PathBuf>,
    #[arg(long)]
    jobs: Option<NonZeroUsize>,
}

pub(crate) struct Timed {
    pub(crate) wall: Duration,
    /// Of the harness's own process.
    pub(crate) peak_mib: f64,
}

/// The parts of a run's `metrics.json` that the tasks show.
#[derive(Deserialize)]
pub(crate) struct Metrics {
    pub(crate) stage_ms: BTreeMap<String, u64>,
    pub(crate) jdk: JdkUsed,
    pub(crate) compilation: Compilation,
    /// From `tests.json`, as `class#method`.
    #[serde(skip)]
    pub(crate) tests: Vec<String>,
}

#[derive(Deserialize)]
struct Tests {
    tests: Vec<TestRecord>,
}

#[derive(Deserialize)]
pub(crate) struct JdkUsed {
    pub(crate) home: Utf8PathBuf,
}

impl Metrics {
    pub(crate) fn read(run: &Utf8Path) -> anyhow::Result<Self> {
        let read = |name| {
            let path = run.join("metrics").join(name);
            fs::read(&path).with_context(|| path.to_string())
        };
        let Tests { tests } = serde_json::from_slice(&read("tests.json")?)?;
        Ok(Self {
            tests: tests.into_iter().map(|test| test.name).collect(),
            ..serde_json::from_slice(&read("metrics.json")?)?
        })
    }

    pub(crate) fn seconds(&self, stages: &[&str]) -> f64 {
        stages
            .iter()
            .filter_map(|stage| self.stage_ms.get(*stage))
            .sum::<u64>() as f64
            / 1000.0
    }
}

/// Builds the Java part if need be, and forgets all classes.
pub(crate) fn start_cold() -> anyhow::Result<()> {
    succeed(&child()?)?;
    remove(&kept("cache/tiltyard/classes"))
}

/// Measures a results folder from a tool's folder, with flags such as `--jobs`.
pub(crate) fn measure(
    benchmarks: &Utf8Path,
    results: &Utf8Path,
    tool: &Utf8Path,
    flags: &[String],
) -> anyhow::Result<Timed> {
    let start = Instant::now();
    let said = succeed(&child()?.args([benchmarks, results]).args(flags).dir(tool))?;
    let peak_kib: f64 = said.trim().parse().with_context(|| said.clone())?;
    Ok(Timed {
        wall: start.elapsed(),
        peak_mib: peak_kib / 1024.0,
    })
}

/// Times the `tiltyard` beside this program, from a campaign file to its report.
pub(crate) fn run_campaign(
    file: &Utf8Path,
    out: &Utf8Path,
    flags: &[String],
) -> anyhow::Result<Duration> {
    let tiltyard = Utf8PathBuf::try_from(std::env::current_exe()?)?.with_file_name("tiltyard");
    ensure!(
        tiltyard.exists(),
        "there is no {tiltyard}; run `cargo build` first"
    );
    let tiltyard = Command::new(tiltyard)
        .env("XDG_CACHE_HOME", kept("cache"))
        .inherit_env();
    // This fetches the libraries, which is not timed for the stock pipeline either.
    succeed(&tiltyard.clone().args(["check", file.as_str()]))?;
    start_cold()?;
    let run = tiltyard
        .args(["run", file.as_str(), "--out", out.as_str()])
        .args(flags);
    let start = Instant::now();
    succeed(&run)?;
    Ok(start.elapsed())
}

fn child() -> anyhow::Result<Command> {
    let own = Utf8PathBuf::try_from(std::env::current_exe()?)?;
    Ok(Command::new(own)
        .arg("measure")
        .env("XDG_CACHE_HOME", kept("cache"))
        .inherit_env())
}

/// What `contest_compute_metrics` does, without building polars for it.
pub(crate) fn serve(arguments: &Arguments) -> anyhow::Result<()> {
    let (Some(benchmarks), Some(results)) = (&arguments.benchmarks, &arguments.results) else {
        return Ok(Toolkit::obtain(None, || ()).map(drop)?);
    };
    let mut options = compute::Options::default();
    options.jdk = arguments.java.as_deref().map(Jdk::at).transpose()?;
    options.jobs = arguments.jobs;
    let summary = compute(
        results,
        &Benchmarks::read(benchmarks, None)?,
        &options,
        &|_| (),
    )?;
    ensure!(
        summary.unmeasured == 0,
        "{} run(s) could not be measured",
        summary.unmeasured
    );
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    println!("{}", peak.context("the kernel gives no peak memory")?);
    Ok(())
}
