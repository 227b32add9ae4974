//! Measures what the harness adds to the baseline's own time on each snippet of the catalogue.
//!
//! An argument is a filter. One job runs at a time, so that nothing hides behind another.
#![expect(clippy::print_stdout, reason = "a benchmark's figures are its output")]

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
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
    let runs = out.path().join("catalogue___baseline___run-01-2sec");
    for run in runs.read_dir_utf8()? {
        let run = run?.into_path();
        if run.is_dir()
            && let Some(record) = Generation::read(&run)?
        {
            own += Duration::from_millis((record.preparation_ms + record.generation_ms) as u64);
        }
    }
    println!(
        "{count} snippets; for each, the tool took {:.0?}, and the harness:",
        own / count
    );
    let ends = marks.iter().skip(1).map(|(_, start)| *start).chain([end]);
    for ((stage, start), end) in marks.iter().zip(ends) {
        let tools = if stage.starts_with("generating") {
            own
        } else {
            Duration::ZERO
        };
        println!("  {stage}: {:.0?}", (end - *start - tools) / count);
    }
    let added = end - marks[0].1 - own;
    let share = 100.0 * added.div_duration_f64(own);
    println!(
        "  in all: {:.0?}, which is {share:.0}% of the tool's time",
        added / count
    );
    Ok(())
}
