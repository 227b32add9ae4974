//! The measuring step: every generated run gets its `metrics/`.

mod audit;
mod metrics;
mod origin;
mod record;
mod schedule;
mod setup;

use std::num::NonZeroUsize;

use camino::Utf8Path;
use tiltyard_jvm::{Jdk, Settings, Subject, Suite, Toolkit};

pub use self::audit::{Audit, Difference, audit};
pub(crate) use self::record::Record;
use self::setup::{Entry, Setup};
use crate::benchmarks::Benchmarks;
use crate::error::At;
use crate::progress::each;
use crate::results::{COMPUTED, METRICS, Results, Run};
use crate::staging::Staging;
use crate::{Error, Event, Progress, Summary, files};

/// In a run's folder, the stages that an attempt had finished when it failed.
const CHECKPOINT: &str = ".unfinished-metrics";

/// How to measure.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The JDK that compiles and runs the tests; see [`tiltyard_jvm::Lab::open`].
    pub jdk: Option<Jdk>,
    /// The engine, the mutants and the limits.
    pub settings: Settings,
    /// JVMs side by side; by default one for each core, as far as the memory allows.
    pub jobs: Option<NonZeroUsize>,
}

impl Options {
    /// How many JVMs will run side by side.
    pub fn jobs(&self) -> NonZeroUsize {
        self.jobs
            .unwrap_or_else(|| schedule::jobs(self.settings.bytes_per_job()))
    }
}

/// Measures the generated runs of a results folder that have no finished `metrics/`.
///
/// Bad input is refused before any suite runs. A run that the harness then fails to measure gets a
/// row of `?`, and is counted in [`Summary::unmeasured`].
pub fn compute(
    dir: &Utf8Path,
    benchmarks: &Benchmarks,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Summary, Error> {
    let results = open(dir)?;
    let (finished, runs): (Vec<_>, Vec<_>) = generated(&results, progress)?
        .into_iter()
        .partition(Run::is_computed);
    if let Some(run) = finished.first() {
        check_settings(run, &options.settings, !runs.is_empty(), progress)?;
    }
    let mut summary = Summary {
        skipped: finished.len(),
        ..Summary::default()
    };
    if runs.is_empty() {
        return Ok(summary);
    }
    let entries = Entry::all(runs, benchmarks)?;
    let setup = Setup::new(&results, &entries, benchmarks, options, progress)?;
    let failed = each(
        &format!("measuring {}", results.tool),
        &schedule::groups(&setup, &entries),
        options.jobs(),
        progress,
        |group| group[0].run.name(),
        |group| {
            let failure = measure(&setup, &results, group)?;
            let failed = if failure.is_some() { group.len() } else { 0 };
            Ok((
                failed,
                failure.map(|reason| format!("not measured: {reason}")),
            ))
        },
    )?;
    summary.unmeasured = failed.into_iter().sum();
    summary.finished = entries.len() - summary.unmeasured;
    Ok(summary)
}

/// Lends out each generated run's name, subject and suite, for benchmarks against other pipelines.
#[doc(hidden)]
pub fn with_suites<T>(
    dir: &Utf8Path,
    benchmarks: &Benchmarks,
    visit: impl FnOnce(Vec<(String, Subject, Suite)>) -> T,
) -> Result<T, Error> {
    let (results, quiet) = (open(dir)?, &|_: Event<'_>| ());
    let entries = Entry::all(generated(&results, quiet)?, benchmarks)?;
    let setup = Setup::new(&results, &entries, benchmarks, &Options::default(), quiet)?;
    let suites = entries.iter().map(|entry| {
        let subject = benchmarks.get(&entry.run.benchmark)?.subject();
        Ok((entry.run.name(), subject, setup.suite(entry)))
    });
    Ok(visit(suites.collect::<Result<_, Error>>()?))
}

/// Measures the first of some runs with identical suites, for them all. Returns why not, if not.
fn measure(setup: &Setup, results: &Results, group: &[&Entry]) -> Result<Option<String>, Error> {
    let (first, target) = (group[0], setup.target(group[0]));
    let mut suite = setup.suite(first);
    suite.checkpoint = Some(first.run.dir.join(CHECKPOINT));
    let measurement = setup.lab.measure(target, &suite)?;
    for (number, Entry { run, origin }) in group.iter().enumerate() {
        let staging = Staging::new(&results.dir)?;
        let made = staging.dir(METRICS)?;
        let same_as = (number > 0).then(|| first.run.name());
        metrics::write(
            &made,
            origin.row(results.row(run)),
            &setup.lab,
            target,
            &measurement,
            same_as,
        )?;
        staging.publish(&made, &run.dir.join(METRICS), COMPUTED)?;
        if measurement.unmeasured.is_none() {
            files::remove(&run.dir.join(CHECKPOINT))?;
        }
    }
    Ok(measurement.unmeasured)
}

fn generated(results: &Results, progress: Progress<'_>) -> Result<Vec<Run>, Error> {
    let (runs, ungenerated): (Vec<_>, Vec<_>) =
        results.runs()?.into_iter().partition(Run::is_generated);
    if let Some(run) = ungenerated.first() {
        let count = ungenerated.len();
        progress(Event::Warning(&format!(
            "left out {count} run(s) whose generation did not finish, such as {}",
            run.name()
        )));
    } else if runs.is_empty() {
        return Err(Error::input(
            &results.dir,
            "it holds no run; fill it with contest_generate_tests",
        ));
    }
    Ok(runs)
}

/// A folder's runs must be comparable, and a flag that changes nothing must not pass unnoticed.
fn check_settings(
    finished: &Run,
    wanted: &Settings,
    adding: bool,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let Some(record) = Record::read(&finished.dir)? else {
        return Ok(());
    };
    let mend = "pass the same flags, or remove the runs' metrics/ to measure them again";
    match record.settings.difference(wanted) {
        Some(difference) if adding => {
            let problem =
                format!("it was measured with other settings than these ({difference}); {mend}");
            return Err(Error::input(&finished.dir, problem));
        }
        _ if record.settings != *wanted && *wanted != Settings::default() => {
            progress(Event::Warning(&format!(
                "finished runs such as {} keep the settings that they were measured with; {mend}",
                finished.name()
            )));
        }
        _ => {}
    }
    Ok(())
}

pub(crate) fn toolkit(jdk: &Jdk, progress: Progress<'_>) -> Result<Toolkit, Error> {
    let building = || progress(Event::Waiting("building the Java part with Maven, once"));
    Ok(Toolkit::obtain(Some(jdk), building)?)
}

fn open(dir: &Utf8Path) -> Result<Results, Error> {
    let real = dir.canonicalize_utf8().at(dir)?;
    // A link's own name counts, and `.` has its folder's.
    let named = Results::at(dir).or_else(|| Results::at(&real));
    let problem = "a results folder's name gives its tool and budget; call it results_TOOL_BUDGET, as in results_randoop_60";
    Ok(Results {
        dir: real,
        ..named.ok_or_else(|| Error::input(dir, problem))?
    })
}
