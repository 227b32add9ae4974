//! The generation step: a tool meets every benchmark, once per run.

mod assembly;
mod identity;
mod seeds;
pub(crate) mod warnings;

use std::fs;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::layout::{ERRORS, TESTS};
pub(crate) use tiltyard_driver::{Ending, Generation, check_runtool};
use tiltyard_driver::{Entrant, Seating, Task, Tool, Turn};
pub use tiltyard_driver::{Late, Settings, Viewing};
use tiltyard_jvm::Jdk;

pub(crate) use self::assembly::{Assembly, Sources, sources};
pub(crate) use self::identity::{FILE as IDENTITY, Identity};
pub use self::seeds::seed;
pub(crate) use self::seeds::{Seeds, recorded_seed};
pub use self::warnings::{about_load, about_machine};
use tiltyard_files::At;

use crate::Staging;
use crate::benchmarks::{Benchmark, Benchmarks, is_safe_id};
use crate::campaign::fingerprint::Fingerprints;
use crate::progress::admit;
use crate::results::{Results, Run};
use crate::{Error, Event, Progress, Summary, aside};

/// What to generate.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Plan {
    /// The folder that holds `runtool`, and gets the results folder.
    pub dir: Utf8PathBuf,
    /// The tool's name in the results.
    pub tool: String,
    /// The numbers of the runs.
    pub runs: RangeInclusive<u32>,
    /// Seconds per class.
    pub budget: u32,
    /// The terms on which the tool runs.
    pub settings: Settings,
    /// From which, with the benchmark and the run's number, each run's seed is made.
    pub seed: u64,
    /// Runs side by side.
    pub jobs: NonZeroUsize,
    /// Whether runs may share cores when there are too few.
    pub oversubscribe: bool,
}

impl Plan {
    /// One run at a time, with seed 1.
    pub fn new(
        dir: impl Into<Utf8PathBuf>,
        tool: impl Into<String>,
        runs: RangeInclusive<u32>,
        budget: u32,
        settings: Settings,
    ) -> Self {
        Self {
            dir: dir.into(),
            tool: tool.into(),
            runs,
            budget,
            settings,
            seed: 1,
            jobs: NonZeroUsize::MIN,
            oversubscribe: false,
        }
    }

    /// The folder that the step fills.
    pub fn results(&self) -> Utf8PathBuf {
        Results::within(&self.dir, &self.tool, self.budget).dir
    }
}

/// Makes the runs that are not finished: run 1 of every benchmark, then run 2.
pub fn generate(
    plan: &Plan,
    benchmarks: &Benchmarks,
    jdk: &Jdk,
    progress: Progress<'_>,
) -> Result<Summary, Error> {
    if !is_safe_id(&plan.tool) {
        return Err(Error::ToolName(plan.tool.clone()));
    }
    let dir = plan.dir.canonicalize_utf8().at(&plan.dir)?;
    let settings = &plan.settings;
    let mut tool = Tool::runtool(&dir, jdk, settings)?;
    tool.name.clone_from(&plan.tool);
    if settings.view == Viewing::InPlace && plan.jobs.get() > 1 {
        return Err(Error::input(
            dir,
            "runs in place go one at a time; leave out --jobs or --in-place",
        ));
    }
    let seating = Seating::new(plan.jobs, settings.cores, plan.oversubscribe)?;
    benchmarks.iter().try_for_each(check_paths)?;
    let results = Results::within(&dir, &plan.tool, plan.budget);
    let planned = plan.runs.clone().flat_map(|number| {
        let results = &results;
        benchmarks
            .iter()
            .map(move |benchmark| (benchmark, results.run(&benchmark.id, number)))
    });
    let (finished, open): (Vec<_>, Vec<_>) = planned.partition(|(_, run)| run.is_generated());
    let summary = Summary {
        finished: open.len(),
        skipped: finished.len(),
        ..Summary::default()
    };
    fs::create_dir_all(&results.dir).at(&results.dir)?;
    Staging::sweep(&results.dir)?;
    if open.is_empty() {
        return Ok(summary);
    }
    let mut prints = Fingerprints::without(&[benchmarks.file()]);
    let identity = Identity::of(&tool, &mut prints)?;
    identity.refuse_others(&results)?;
    warnings::about_benchmarks(benchmarks.iter(), progress);
    warnings::about_machine(settings, plan.jobs.get(), &results.dir, progress);
    let entrant = Entrant::open(&tool, &results.dir, progress)?;
    let places = Vec::from_iter(open.iter().map(|(_, run)| run));
    aside::make_room(&places, &results.dir, progress)?;

    let seeds = Seeds::new(plan.seed);
    let batches: Vec<_> = open
        .chunk_by(|a, b| settings.multi_class && can_share_a_process(a, b))
        .collect();
    let work = |batch: &&[(&Benchmark, Run)], gpus: &[String]| {
        let name = match batch.len() - 1 {
            0 => batch[0].1.name(),
            more => format!("{} and {more} more", batch[0].1.name()),
        };
        progress(Event::Started(&name));
        let tasks =
            Vec::from_iter(batch.iter().map(|(benchmark, run)| {
                Task::new(benchmark.for_tool(), &run.dir, seeds.unused(run))
            }));
        let cores = seating.seat(progress)?;
        let mut turn = Turn::new(plan.budget, &cores);
        turn.gpus = gpus;
        turn.progress = progress;
        let made = entrant.run(&tasks, turn);
        // A process that was stopped may have finished some of its runs.
        let recorded = batch.iter().try_for_each(|(_, run)| identity.record(run));
        let records = made?.into_iter().zip(&tasks);
        recorded?;
        let surprises =
            Vec::from_iter(records.filter_map(|(record, task)| surprise(&record, &task.run)));
        progress(Event::Finished(
            &name,
            (!surprises.is_empty())
                .then(|| surprises.join("\n"))
                .as_deref(),
        ));
        Ok(())
    };
    progress(Event::Stage(
        &format!("generating with {}", plan.tool),
        batches.len(),
    ));
    admit(&batches, plan.jobs, |_| (&plan.tool, settings), work)?;
    identity.refuse_drift(&tool, &mut prints)?;
    Ok(summary)
}

/// Asks a tool, with no class to follow, what its tests need. The entries live as long as `staging`.
pub(crate) fn ask_classpath(
    tool: &Utf8Path,
    benchmark: &Benchmark,
    jdk: &Jdk,
    staging: &Staging,
) -> Result<Vec<Utf8PathBuf>, Error> {
    let tool = Tool::runtool(tool, jdk, &Settings::from_env()?)?;
    let entrant = Entrant::open(&tool, &staging.dir(".views")?, &|_| ())?;
    Ok(entrant.ask_classpath(benchmark.for_tool(), &staging.dir(&benchmark.id)?)?)
}

fn can_share_a_process((one, a): &(&Benchmark, Run), (other, b): &(&Benchmark, Run)) -> bool {
    a.number == b.number
        && (&one.src, &one.bin, &one.classpath) == (&other.src, &other.bin, &other.classpath)
}

pub(crate) fn surprise(record: &Generation, run: &Utf8Path) -> Option<String> {
    let detail = record
        .detail
        .as_ref()
        .filter(|_| record.ending != Ending::Ok);
    let ending =
        detail.map(|detail| format!("{}: {detail}; see {run}/{ERRORS}", record.ending.name()));
    let test = record.masked.iter().find(|file| file.starts_with(TESTS));
    let masked = test.map(|file| format!("{file} held a secret, and is measured with that masked"));
    let refused = (record.refused.first())
        .map(|path| format!("it is not let read {path}; if it may, name that in its `mounts`"));
    let all = Vec::from_iter(
        [ending, refused, masked, record.usage_problem.clone()]
            .into_iter()
            .flatten(),
    );
    (!all.is_empty()).then(|| all.join("\n"))
}

/// Real adapters stop at a path that does not exist, and the fault would not be theirs.
pub(crate) fn check_paths(benchmark: &Benchmark) -> Result<(), Error> {
    match [&benchmark.src, &benchmark.bin]
        .into_iter()
        .chain(&benchmark.classpath)
        .find(|path| !path.exists())
    {
        Some(missing) => Err(Error::input(
            missing,
            format!(
                "benchmark {} needs it, and it does not exist; mend the list, or pass --benchmarks-root",
                benchmark.id
            ),
        )),
        None => Ok(()),
    }
}
