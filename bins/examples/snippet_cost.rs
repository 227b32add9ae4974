//! Measures what the harness adds to the baseline's own time on each snippet of the catalogue.
//!
//! An argument is a filter. One job runs at a time, so that nothing hides behind another.
#![expect(clippy::print_stdout, reason = "a benchmark's figures are its output")]

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tiltyard_driver::{Event, Generation, Settings};
use tiltyard_snippets::{Plan, run};

fn main() -> Result<()> {
    let out = camino_tempfile::tempdir()?;
    let mut plan = Plan::new("baseline", out.path(), Settings::from_env()?);
    (plan.budget, plan.oversubscribe) = (2, true);
    plan.options.jobs = Some(NonZeroUsize::MIN);
    plan.options.filter = std::env::args().nth(1);

    let marks = Mutex::new(vec![("compiling the catalogue".to_owned(), Instant::now())]);
    let outcome = run(&plan, &|event| {
        if let (Event::Stage(name, _), Ok(mut marks)) = (event, marks.lock()) {
            marks.push((name.into(), Instant::now()));
        }
    })?;
    let (end, marks) = (Instant::now(), marks.into_inner()?);
    ensure!(outcome.summary.unmeasured == 0, "a run was not measured");

    let (count, mut own) = (outcome.summary.finished as u32, Duration::ZERO);
    let mut own_cpu = Duration::ZERO;
    let runs = out.path().join("catalogue___baseline___run-01-2sec");
    for run in runs.read_dir_utf8()? {
        let run = run?.into_path();
        if run.is_dir()
            && let Some(record) = Generation::read(&run)?
        {
            own += Duration::from_millis((record.preparation_ms + record.generation_ms) as u64);
            own_cpu += Duration::from_millis(record.cpu_ms.context("no CPU time on record")?);
        }
    }
    let each = |all: Duration| (all / count).as_millis();
    println!(
        "{count} snippets; for each, the tool took {} ms, and the harness:",
        each(own)
    );
    let ends = marks.iter().skip(1).map(|(_, start)| *start).chain([end]);
    for ((stage, start), end) in marks.iter().zip(ends) {
        let tools = if stage.starts_with("generating") {
            own
        } else {
            Duration::ZERO
        };
        println!("  {stage}: {} ms", each(end - *start - tools));
    }
    let added = end - marks[0].1 - own;
    let share = 100.0 * added.div_duration_f64(own);
    println!(
        "  in all: {} ms, which is {share:.0}% of the tool's time",
        each(added)
    );
    println!("  CPU time: {} ms", each(cpu()?.saturating_sub(own_cpu)));
    Ok(())
}

/// Of this process and all that it has waited for. Other jobs change it less than the clock's time.
fn cpu() -> Result<Duration> {
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    let fields = stat.rsplit(')').next().unwrap_or_default().split(' ');
    let ticks = fields.skip(12).take(4).map(str::parse::<u64>);
    let ticks: u64 = ticks.sum::<Result<_, _>>()?;
    let per_second = rustix::param::clock_ticks_per_second();
    Ok(Duration::from_millis(ticks * 1000 / per_second))
}
