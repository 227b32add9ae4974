//! Measuring runs side by side, from any number of results folders.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::parallel;
use tiltyard_files as files;
use tiltyard_jvm::{Measurement, Measurer, Suite, Target};
use tiltyard_results::layout::{MEASURED, METRICS};
use tiltyard_results::metrics::{Added, SuiteReach};
use tiltyard_results::{ResultsDir, StagingDir};

use super::generated_run::GeneratedRun;
use super::warnings::CompiledRun;
use super::{store, warnings};
use crate::{Error, Event, Progress};

/// In a run's folder, the stages that an attempt had finished when it failed.
const CHECKPOINT: &str = ".unfinished-metrics";

/// One run, with all that measuring it needs.
pub(crate) struct MeasureTask<'a> {
    /// What the events call it.
    pub(crate) label: String,
    /// Where its `metrics/` goes. On a cluster that is the node's own disk, and not where `run` is.
    pub(crate) results: &'a ResultsDir,
    pub(crate) run: &'a GeneratedRun,
    pub(crate) measurer: &'a Measurer,
    pub(crate) target: &'a Target,
}

impl MeasureTask<'_> {
    /// The folder that gets its `metrics/`.
    pub(crate) fn output_dir(&self) -> Utf8PathBuf {
        self.results.dir.join(self.run.run.name())
    }
}

/// A task's own suite, or the one that its dynamic tool started from.
struct SuiteOfTask<'a> {
    task: &'a MeasureTask<'a>,
    suite: &'a Suite,
    is_given: bool,
}

/// By the folder of a dynamic tool's run, what the suite that it started from covers and kills.
type GivenReach<'a> = HashMap<&'a Utf8Path, SuiteReach>;

/// Gives each task its `metrics/`, and returns how many could not be measured. `on_stored` is called
/// for each task with the time at which its measurement began.
pub(crate) fn measure_all(
    tasks: &[MeasureTask<'_>],
    jobs: NonZeroUsize,
    progress: Progress<'_>,
    on_stored: &(dyn Fn(&MeasureTask<'_>, Instant) -> Result<(), Error> + Sync),
) -> Result<usize, Error> {
    // A dynamic tool's suite is compared with the one it was given, so that is measured first. It
    // is usually a copy of a static tool's suite in the same round, and then costs nothing.
    let mut first_round = Vec::new();
    let mut second_round = Vec::new();
    for task in tasks {
        let own = SuiteOfTask {
            task,
            suite: &task.run.suite,
            is_given: false,
        };
        match &task.run.given {
            None => first_round.push(own),
            Some((_, suite)) => {
                first_round.push(SuiteOfTask {
                    task,
                    suite,
                    is_given: true,
                });
                second_round.push(own);
            }
        }
    }
    let mut given = GivenReach::new();
    let mut unmeasured = 0;
    let mut compiled = Vec::new();
    for round in [&first_round, &second_round] {
        let groups = group_identical(round);
        let outcomes = parallel::map(&groups, jobs, |group| {
            let measurement = measure_group(group, &given, progress, on_stored)?;
            let has_given = group.iter().any(|it| it.is_given);
            let reach = has_given.then(|| store::reach(group[0].task.target, &measurement));
            let has_failed = measurement.unmeasured.is_some();
            Ok::<_, Error>((has_failed, reach, measurement.compilation))
        })?;
        for (group, (has_failed, reach, compilation)) in groups.iter().zip(outcomes) {
            for SuiteOfTask { task, is_given, .. } in group {
                let run = &task.run.run;
                if *is_given {
                    given.extend(reach.clone().map(|reach| (run.dir.as_path(), reach)));
                } else {
                    let tool = &task.results.tool;
                    unmeasured += usize::from(has_failed);
                    compiled.extend(compilation.clone().map(|compilation| CompiledRun {
                        tool,
                        run,
                        compilation,
                    }));
                }
            }
        }
    }
    warnings::about_dropped_files(&compiled, progress);
    Ok(unmeasured)
}

/// Puts identical suites together, so that each is measured once. The groups with most work come
/// first, so that no core waits for a long one at the end.
fn group_identical<'a, 't>(suites: &'a [SuiteOfTask<'t>]) -> Vec<Vec<&'a SuiteOfTask<'t>>> {
    let mut by_size: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for item in suites {
        // A suite that cannot be read is reported when it is measured.
        let bytes = item.suite.bytes().unwrap_or(0);
        let work = bytes.saturating_mul(item.task.target.mutants().len() as u64 + 1);
        let key = (Reverse(work), &item.task.run.run.benchmark);
        by_size.entry(key).or_default().push(item);
    }
    let mut groups: Vec<Vec<_>> = Vec::new();
    for same_size in by_size.into_values() {
        let mut group_of = HashMap::new();
        for &item in &same_size {
            let measurer = item.task.measurer;
            // Only suites of one size can be identical, so no other needs to be hashed.
            let digest = (same_size.len() > 1).then(|| measurer.digest(item.suite).ok());
            let key = digest.flatten().zip(Some(std::ptr::from_ref(measurer)));
            let group = key.map(|key| *group_of.entry(key).or_insert(groups.len()));
            match group.and_then(|group| groups.get_mut(group)) {
                Some(group) => group.push(item),
                None => groups.push(vec![item]),
            }
        }
    }
    groups
}

/// Measures identical suites once, and stores the result with each task that has it as its own.
fn measure_group(
    group: &[&SuiteOfTask<'_>],
    given: &GivenReach<'_>,
    progress: Progress<'_>,
    on_stored: &dyn Fn(&MeasureTask<'_>, Instant) -> Result<(), Error>,
) -> Result<Measurement, Error> {
    let tasks = Vec::from_iter(group.iter().filter(|it| !it.is_given).map(|it| it.task));
    let Some(&first) = tasks.first() else {
        let SuiteOfTask { task, suite, .. } = group[0];
        return Ok(task.measurer.measure(task.target, suite)?);
    };
    progress(Event::Started(&first.label));
    let began = Instant::now();
    let mut suite = first.run.suite.clone();
    suite.checkpoint = Some(first.output_dir().join(CHECKPOINT));
    let measurement = first.measurer.measure(first.target, &suite)?;

    let failure = measurement.unmeasured.as_ref();
    let failure = failure.map(|reason| format!("not measured: {reason}"));
    let mut remark = failure.or_else(|| warnings::about_refused_paths(&measurement));
    for (index, task) in tasks.into_iter().enumerate() {
        let same_as = (index > 0).then(|| match first.run.run.name() {
            name if task.results.dir == first.results.dir => name,
            name => format!("{}/{name}", first.results.name()),
        });
        publish(task, &measurement, same_as, given)?;
        on_stored(task, began)?;
        progress(Event::Finished(&task.label, remark.take().as_deref()));
    }
    Ok(measurement)
}

fn publish(
    task: &MeasureTask<'_>,
    measurement: &Measurement,
    same_as: Option<String>,
    given: &GivenReach<'_>,
) -> Result<(), Error> {
    let MeasureTask { results, run, .. } = task;
    let target = task.target;
    let staging = StagingDir::new(&results.dir)?;
    let made = staging.dir(METRICS)?;
    if let Some(((from, _), given)) = run.given.as_ref().zip(given.get(run.run.dir.as_path())) {
        Added::new(from, given, &store::reach(target, measurement)).write(&made)?;
    }
    let row = run.fill(results.row(&run.run));
    let fault = run.fault.as_ref();
    store::write(
        &made,
        row,
        fault,
        task.measurer,
        target,
        measurement,
        same_as,
    )?;
    staging.publish(&made, &task.output_dir().join(METRICS), MEASURED)?;
    if measurement.unmeasured.is_none() {
        files::remove(&task.output_dir().join(CHECKPOINT))?;
    }
    Ok(())
}
