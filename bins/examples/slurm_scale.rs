//! Times planning and submitting 100,000 runs to a real Slurm cluster of its own, whose arrays hold
//! 1,001 tasks. It needs what `cargo xtask slurm` needs. No job begins.
#![expect(clippy::print_stdout, reason = "a benchmark's figures are its output")]

#[path = "../../xtask/src/slurm/cluster.rs"]
mod cluster;

#[path = "common/subject.rs"]
mod subject;

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use camino::Utf8Path;
use tiltyard_contest::campaign::slurm::{self, Handover, Request};
use tiltyard_contest::campaign::{self, Options};

use self::cluster::Cluster;

const TOOLS: usize = 5;
const CLASSES: usize = 100;
const RUNS: usize = 100_000;
const ARRAY: usize = 1001;

fn main() -> Result<()> {
    if let Some(dir) = std::env::args().nth(1) {
        return measure(dir.as_str().into());
    }
    if let Some(obstacle) = Cluster::obstacle() {
        bail!("a cluster needs {obstacle}");
    }
    let scratch = camino_tempfile::tempdir()?;
    plan(scratch.path())?;
    for _ in 0..3 {
        let cluster = Cluster::start(&[format!("MaxArraySize={ARRAY}")], &[])?;
        let mut again = Command::new(std::env::current_exe()?);
        let status = again
            .arg(scratch.path())
            .env("PATH", cluster.path())
            .status()?;
        ensure!(status.success(), "it ended with {status}");
        fs::remove_dir_all(scratch.path().join("out"))?;
    }
    Ok(())
}

fn measure(dir: &Utf8Path) -> Result<()> {
    let (file, out) = (dir.join(campaign::FILE), dir.join("out"));
    let submit = || {
        let (request, began) = (Request::new("/bin/true".into()), Instant::now());
        let handover = slurm::submit(&file, &out, &Options::default(), &request, &|_| ())?;
        anyhow::Ok((handover, began.elapsed()))
    };
    let (Handover::Submitted(submitted), took) = submit()? else {
        bail!("nothing was submitted");
    };
    let runs: usize = submitted.jobs.iter().map(|job| job.runs).sum();
    ensure!(runs == 2 * RUNS, "the jobs have {runs} pieces of work");

    // By Slurm's own account.
    let listing = Command::new("squeue")
        .args(["-h", "-r", "-o", "%F"])
        .output()?
        .stdout;
    let mut arrays = BTreeMap::<_, usize>::new();
    for id in str::from_utf8(&listing)?.lines() {
        *arrays.entry(id).or_default() += 1;
    }
    let (largest, tasks) = (
        *arrays.values().max().context("no job is queued")?,
        arrays.values().sum::<usize>(),
    );
    ensure!(largest <= ARRAY, "an array has {largest} tasks");

    let (Handover::Queued(_), again) = submit()? else {
        bail!("a second call submitted more");
    };
    let began = Instant::now();
    campaign::status(&out)?;
    let status = began.elapsed();
    ensure!(slurm::cancel(&out)? == tasks, "cancel missed some tasks");
    println!(
        "{RUNS} runs in {} jobs, {tasks} tasks, at most {largest} in one: submit {took:.2?}, again {again:.2?}, status {status:.2?}, cancel {:.2?}",
        arrays.len(),
        began.elapsed() - status
    );
    Ok(())
}

fn plan(dir: &Utf8Path) -> Result<()> {
    let names = Vec::from_iter((1..=CLASSES).map(|number| format!("C{number}")));
    subject::compile(dir, &names)?;
    let mut text = format!(
        "runs = {}\nbudgets = [30, 120]\nslurm.options = '--begin=now+1day'\n\
         [[subject]]\nid = 'S'\nbin = 'classes'\nclasses = {names:?}\n",
        RUNS / (2 * TOOLS * CLASSES)
    );
    text.extend((0..TOOLS).map(|tool| format!("[[tool]]\nname = 't{tool}'\ngenerate = 'true'\n")));
    Ok(fs::write(dir.join(campaign::FILE), text)?)
}
