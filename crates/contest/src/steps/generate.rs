//! The generation step: one tool generates tests for every benchmark, once per run.

use std::fs;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use camino::Utf8PathBuf;
use tiltyard_driver::{RunResources, RunScheduler, Runtool, Settings, Subject, Task, ToolRunner};
use tiltyard_files::At;
use tiltyard_jdk::Jdk;
use tiltyard_results::layout::is_safe_id;
use tiltyard_results::{Fingerprints, ResultsDir, RunDir, StagingDir, ViewKind, aside};
use tiltyard_subjects::{Benchmark, Benchmarks};

use super::seeds::Seeds;
use super::{tool_identity, warnings};
use crate::{Error, Event, Progress, Summary};

/// What to generate.
#[derive(Debug, Clone)]
pub struct Options {
    /// The folder that holds `runtool`, and gets the results folder.
    pub dir: Utf8PathBuf,
    /// The tool's name in the results.
    pub tool: String,
    /// The numbers of the runs.
    pub runs: RangeInclusive<u32>,
    /// Seconds per class.
    pub budget: u32,
    /// What the tool may use.
    pub settings: Settings,
    /// Each run's seed is made from this, the benchmark and the run's number.
    pub seed: u64,
    /// Runs side by side.
    pub jobs: NonZeroUsize,
    /// Whether runs may share cores when there are too few.
    pub oversubscribe: bool,
}

/// Makes the runs that are not finished: run 1 of every benchmark, then run 2.
pub fn generate(
    options: &Options,
    benchmarks: &Benchmarks,
    jdk: &Jdk,
    progress: Progress<'_>,
) -> Result<Summary, Error> {
    let settings = &options.settings;
    let jobs = options.jobs;
    if !is_safe_id(&options.tool) {
        return Err(Error::tool_name(&options.tool));
    }
    let dir = options.dir.canonicalize_utf8().at(&options.dir)?;
    let mut tool = Runtool::tool(&dir, jdk, settings)?;
    tool.name.clone_from(&options.tool);
    if settings.view == ViewKind::InPlace && jobs.get() > 1 {
        let problem = "runs in place go one at a time; leave out --jobs or --in-place";
        return Err(Error::input(dir, problem));
    }
    let scheduler = RunScheduler::new(jobs, settings.cores, options.oversubscribe, progress)?;
    let all = &benchmarks.all;
    all.iter().try_for_each(Benchmark::require_paths)?;

    let results = &ResultsDir::within(&dir, &tool.name, options.budget);
    let planned = options.runs.clone().flat_map(|number| {
        all.iter()
            .map(move |benchmark| (benchmark, results.run(&benchmark.id, number)))
    });
    let (finished, open): (Vec<_>, Vec<_>) = planned.partition(|(_, run)| run.is_generated());
    let summary = Summary {
        finished: open.len(),
        skipped: finished.len(),
        unmeasured: 0,
    };
    fs::create_dir_all(&results.dir).at(&results.dir)?;
    StagingDir::sweep(&results.dir)?;
    if open.is_empty() {
        return Ok(summary);
    }

    let mut prints = Fingerprints::without(&[&benchmarks.file]);
    let identity = tool_identity::of(&tool, &mut prints)?;
    tool_identity::refuse_other_versions(&identity, results)?;
    warnings::about_benchmarks(all.iter(), progress);
    warnings::about_machine(settings, jobs.get(), &results.dir, progress);
    let runner = ToolRunner::open(&tool, &results.dir, progress)?;
    let places = Vec::from_iter(open.iter().map(|(_, run)| run));
    aside::make_room(&places, &results.dir, progress)?;

    let seeds = Seeds::new(options.seed);
    // The runs that one process of the tool makes.
    let groups = Vec::from_iter(open.chunk_by(|(one, a), (other, b)| {
        settings.multi_class && a.number == b.number && one.has_subject_of(other)
    }));
    let make = |group: &&[(&Benchmark, RunDir)], resources: &RunResources| {
        let name = match group.len() - 1 {
            0 => group[0].1.name(),
            more => format!("{} and {more} more", group[0].1.name()),
        };
        progress(Event::Started(&name));
        let tasks = Vec::from_iter(group.iter().map(|(benchmark, run)| {
            let seed = seeds.unused(run);
            Task::new(Subject::of(benchmark), &run.dir, options.budget, seed)
        }));
        let records = runner.run(&tasks, resources);
        // Before the failure is passed on, since a stopped process may have finished some runs.
        for (_, run) in group.iter().filter(|(_, run)| run.is_generated()) {
            identity.write(&run.dir)?;
        }
        let made = records?.into_iter().zip(&tasks);
        let remarks = made.filter_map(|(record, task)| warnings::about_run(&record, &task.run));
        let remark = remarks.reduce(|all, next| format!("{all}\n{next}"));
        progress(Event::Finished(&name, remark.as_deref()));
        Ok::<_, Error>(())
    };
    let title = format!("generating with {}", tool.name);
    progress(Event::Stage(&title, groups.len()));
    scheduler.run_all(&groups, |_| (&tool.name, settings), make)?;
    tool_identity::refuse_change(&identity, &tool, &mut prints)?;
    Ok(summary)
}
