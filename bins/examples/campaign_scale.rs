//! Times `status`, and a resume up to its first run, on a campaign with 100,000 finished runs.
//! The folder is made under `TMPDIR`.
#![expect(clippy::print_stdout, reason = "a benchmark's figures are its output")]

#[path = "common/subject.rs"]
mod subject;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use tiltyard_contest::campaign::{self, Options};
use tiltyard_contest::{Error, Event};

const TOOLS: usize = 5;
const BUDGETS: [u32; 2] = [30, 120];
const CLASSES: usize = 100;
const RUNS: usize = 100;
const RUNTOOL: &str = "#!/bin/sh\nsleep 60\n";

fn main() -> Result<()> {
    let scratch = camino_tempfile::tempdir()?;
    let (file, out) = (
        scratch.path().join(campaign::FILE),
        scratch.path().join("out"),
    );
    plan(scratch.path())?;
    println!(
        "a first start, which loads every class: {:.2?}",
        start(&file, &out)?
    );
    fill(&out)?;
    for _ in 0..3 {
        let began = Instant::now();
        let status = campaign::status(&out)?;
        let (took, done) = (began.elapsed(), status.counts.done);
        ensure!(
            done == TOOLS * BUDGETS.len() * CLASSES * RUNS,
            "{done} runs are done"
        );
        println!(
            "{done} runs: status {took:.2?}, resume {:.2?}",
            start(&file, &out)?
        );
    }
    Ok(())
}

/// The time until `run` begins its first run, where it is interrupted.
fn start(file: &Utf8Path, out: &Utf8Path) -> Result<Duration> {
    let (flag, took, began) = (
        tiltyard_supervisor::interrupt_flag(),
        OnceLock::new(),
        Instant::now(),
    );
    let mut options = Options::default();
    options.oversubscribe = true;
    let ended = campaign::run(file, out, &options, &|event| {
        if matches!(event, Event::Started(name) if name.starts_with("generating")) {
            took.get_or_init(|| began.elapsed());
            flag.store(true, Ordering::SeqCst);
        }
    });
    flag.store(false, Ordering::SeqCst);
    match ended {
        Err(Error::Interrupted) | Ok(_) => took.into_inner().context("no run began"),
        Err(error) => Err(error.into()),
    }
}

/// Writes a campaign with one run number more than [`fill`] finishes.
fn plan(dir: &Utf8Path) -> Result<()> {
    let names = Vec::from_iter((1..=CLASSES).map(|number| format!("C{number}")));
    subject::compile(dir, &names)?;
    fs::create_dir(dir.join("tool"))?;
    fs::write(dir.join("tool/runtool"), RUNTOOL)?;
    fs::set_permissions(dir.join("tool/runtool"), fs::Permissions::from_mode(0o755))?;
    let mut text = format!(
        "runs = {}\nbudgets = {BUDGETS:?}\n[[subject]]\nid = 'S'\nbin = 'classes'\nclasses = {names:?}\n",
        RUNS + 1
    );
    text.extend((0..TOOLS).map(|tool| format!("[[tool]]\nname = 't{tool}'\ndir = 'tool'\n")));
    Ok(fs::write(dir.join(campaign::FILE), text)?)
}

/// Writes the markers of finished runs, one in twenty of them a crash. Nothing else of them is read.
fn fill(out: &Utf8Path) -> Result<()> {
    for (tool, budget) in (0..TOOLS).flat_map(|tool| BUDGETS.map(|budget| (tool, budget))) {
        for (class, run) in (1..=CLASSES).flat_map(|class| (1..=RUNS).map(move |run| (class, run)))
        {
            let dir = out.join(format!("results_t{tool}_{budget}/S-{class}_{run}"));
            fs::create_dir_all(dir.join("metrics"))?;
            fs::write(
                dir.join("GENERATION_FINISHED.txt"),
                if run % 20 == 0 { "crash" } else { "" },
            )?;
            fs::write(dir.join("metrics/COMPUTATION_FINISHED.txt"), "")?;
        }
    }
    Ok(())
}
