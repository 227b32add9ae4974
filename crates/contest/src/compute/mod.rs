//! The measuring step: every generated run gets its `metrics/`.

mod added;
mod audit;
mod batch;
mod metrics;
mod origin;
pub(crate) mod record;
mod schedule;
mod setup;
mod warnings;

use std::num::NonZeroUsize;

use camino::Utf8Path;
use tiltyard_jvm::{ClassUnderTest, Jdk, Settings, Suite, Toolkit};

pub use self::audit::{Audit, Difference, audit};
pub(crate) use self::batch::{Piece, measure_all};
pub(crate) use self::origin::{JUGES_DUMMY, Origin, timing};
pub(crate) use self::record::Record;
pub use self::schedule::jobs as jobs_that_fit;
pub(crate) use self::setup::Entry;
use tiltyard_files::At;

use self::setup::Setup;
use crate::benchmarks::Benchmarks;
use crate::results::{METRICS, Results, Run};
use crate::{Error, Event, Progress, Summary, aside};

/// How to measure.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The JDK that compiles and runs the tests; see [`tiltyard_jvm::Measurer::open`].
    pub jdk: Option<Jdk>,
    /// The engine, the mutants and the limits.
    pub settings: Settings,
    /// Whether the default limit for mutants was asked for. If not, a folder's finished runs pass
    /// theirs on to the rest.
    pub names_mutant_limit: bool,
    /// JVMs side by side; by default one for each core, as far as the memory allows.
    pub jobs: Option<NonZeroUsize>,
    /// The calling program's own drivers, for tests that one of them must run.
    pub drivers: tiltyard_driver::Drivers,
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
    runs(
        &results,
        generated(&results, progress)?,
        benchmarks,
        options,
        progress,
    )
}

/// Measures those of some runs of one tool and budget that have no finished `metrics/`.
pub(crate) fn runs(
    results: &Results,
    runs: Vec<Run>,
    benchmarks: &Benchmarks,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Summary, Error> {
    let (finished, mut runs): (Vec<_>, Vec<_>) = runs.into_iter().partition(Run::is_computed);
    let options = &mut options.clone();
    if let Some(run) = finished.first() {
        match_settings(run, options, !runs.is_empty(), progress)?;
    }
    let mut summary = Summary {
        skipped: finished.len(),
        ..Summary::default()
    };
    if runs.is_empty() {
        return Ok(summary);
    }
    let mut outdated = Vec::new();
    for run in finished {
        if Record::is_outdated(&run.dir)? {
            outdated.push(run.dir.join(METRICS));
            runs.push(run);
        }
    }
    let entries = Entry::all(results, runs, benchmarks, options)?;
    let setup = Setup::new(results, &entries, benchmarks, options, progress)?;
    if !outdated.is_empty() {
        let folder = aside::set_aside(&outdated, &results.dir)?;
        progress(Event::Warning(&aside::measured_again(
            outdated.len(),
            &folder,
        )));
        summary.skipped -= outdated.len();
    }
    // We would leave a record even in one that is unfinished.
    let folders = entries.iter().map(|entry| entry.run.dir.join(METRICS));
    let foreign = Vec::from_iter(folders.filter(|dir| !dir.join(record::RECORD).exists()));
    aside::make_room(&foreign, &results.dir, progress)?;
    let pieces = Vec::from_iter(entries.iter().map(|entry| Piece {
        label: entry.run.name(),
        lab: &setup.lab,
        target: setup.target(entry),
        suite: setup.suite(entry),
        is_given: false,
        results,
        entry,
    }));
    progress(Event::Stage(
        &format!("measuring {}", results.tool),
        pieces.len(),
    ));
    summary.unmeasured = measure_all(&pieces, options.jobs(), progress)?;
    summary.finished = entries.len() - summary.unmeasured;
    Ok(summary)
}

/// Lends out each generated run's name, subject and suite, for benchmarks against other pipelines.
#[doc(hidden)]
pub fn with_suites<T>(
    dir: &Utf8Path,
    benchmarks: &Benchmarks,
    visit: impl FnOnce(Vec<(String, ClassUnderTest, Suite)>) -> T,
) -> Result<T, Error> {
    let results = open(dir)?;
    let quiet = &|_: Event<'_>| ();
    let entries = Entry::all(
        &results,
        generated(&results, quiet)?,
        benchmarks,
        &Options::default(),
    )?;
    let setup = Setup::new(&results, &entries, benchmarks, &Options::default(), quiet)?;
    let suites = entries.iter().map(|entry| {
        let subject = benchmarks.get(&entry.run.benchmark)?.subject();
        Ok((entry.run.name(), subject, setup.suite(entry)))
    });
    Ok(visit(suites.collect::<Result<_, Error>>()?))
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
fn match_settings(
    finished: &Run,
    options: &mut Options,
    adding: bool,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let Some(record) = Record::read(&finished.dir)? else {
        return Ok(());
    };
    let wanted = &mut options.settings;
    let is_default = *wanted == Settings::default() && !options.names_mutant_limit;
    if wanted.mutant_limit == Settings::default().mutant_limit && !options.names_mutant_limit {
        wanted.mutant_limit = record.settings.mutant_limit;
    }
    let mend = "pass the same flags, or remove the runs' metrics/ to measure them again";
    match record.settings.difference(wanted) {
        Some(difference) if adding => {
            let problem =
                format!("it was measured with other settings than these ({difference}); {mend}");
            return Err(Error::input(&finished.dir, problem));
        }
        _ if record.settings != *wanted && !is_default => {
            progress(Event::Warning(&format!(
                "finished runs such as {} keep the settings that they were measured with; {mend}",
                finished.name()
            )));
        }
        _ => {}
    }
    Ok(())
}

/// Our Java, built on first use.
pub fn toolkit(jdk: &Jdk, progress: Progress<'_>) -> Result<Toolkit, Error> {
    let building = || progress(Event::Waiting("building the Java part with Maven, once"));
    Ok(Toolkit::obtain(Some(jdk), building)?)
}

pub(crate) fn open(dir: &Utf8Path) -> Result<Results, Error> {
    let real = dir.canonicalize_utf8().at(dir)?;
    // A link's own name counts, and `.` has its folder's.
    let named = Results::at(dir).or_else(|| Results::at(&real));
    let problem = "a results folder's name gives its tool and budget; call it results_TOOL_BUDGET, as in results_randoop_60";
    Ok(Results {
        dir: real,
        ..named.ok_or_else(|| Error::input(dir, problem))?
    })
}
