//! Choosing which runs of a results folder to measure.

use camino::Utf8Path;
use tiltyard_jvm::{ClassUnderTest, Settings, Suite};
use tiltyard_results::layout::{METRICS, METRICS_RECORD};
use tiltyard_results::metrics::Metrics;
use tiltyard_results::{ResultsDir, RunDir, aside};
use tiltyard_subjects::Benchmarks;

use super::batch::{MeasureTask, measure_all};
use super::setup::{Options, Setup};
use crate::{Error, Event, Progress, Summary};

/// Measures the generated runs of a results folder that have no finished `metrics/`.
///
/// Bad input is refused before any suite runs. A run that Tiltyard then fails to measure gets a
/// row of `?`, and is counted in [`Summary::unmeasured`].
pub fn measure(
    dir: &Utf8Path,
    benchmarks: &Benchmarks,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Summary, Error> {
    let results = ResultsDir::open(dir)?;
    let runs = generated(&results, progress)?;
    measure_runs(&results, runs, benchmarks, options, progress)
}

/// Like [`measure`], for some of the runs of `results`.
pub(crate) fn measure_runs(
    results: &ResultsDir,
    runs: Vec<RunDir>,
    benchmarks: &Benchmarks,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Summary, Error> {
    let total = runs.len();
    let (finished, mut open): (Vec<_>, Vec<_>) = runs.into_iter().partition(RunDir::is_measured);
    let options = &mut options.clone();
    if let Some(run) = finished.first() {
        match_settings(run, options, !open.is_empty(), progress)?;
    }
    if open.is_empty() {
        return Ok(Summary {
            skipped: total,
            ..Summary::default()
        });
    }
    // A folder that gets new measurements must not mix them with those of earlier rules.
    let mut outdated = Vec::new();
    for run in finished {
        if Metrics::is_outdated(&run.dir)? {
            outdated.push(run.dir.join(METRICS));
            open.push(run);
        }
    }
    let setup = Setup::new(results, open, benchmarks, options, progress)?;
    if !outdated.is_empty() {
        aside::set_aside_outdated(&outdated, &results.dir, progress)?;
    }
    // Tiltyard leaves a record even in an unfinished `metrics/`, so one without is not ours.
    let folders = setup.runs.iter().map(|it| it.run.dir.join(METRICS));
    let foreign = Vec::from_iter(folders.filter(|dir| !dir.join(METRICS_RECORD).exists()));
    aside::make_room(&foreign, &results.dir, progress)?;

    let tasks = Vec::from_iter(setup.runs.iter().map(|run| MeasureTask {
        label: run.run.name(),
        measurer: &setup.measurer,
        target: setup.target(run),
        results,
        run,
    }));
    let title = format!("measuring {}", results.tool);
    progress(Event::Stage(&title, tasks.len()));
    let unmeasured = measure_all(&tasks, options.jobs(), progress, &|_, _| Ok(()))?;
    Ok(Summary {
        finished: tasks.len() - unmeasured,
        skipped: total - tasks.len(),
        unmeasured,
    })
}

/// Calls `visit` with each generated run's name, class and suite. `xtask bench` measures those
/// with other programs.
pub fn with_suites<T>(
    dir: &Utf8Path,
    benchmarks: &Benchmarks,
    visit: impl FnOnce(Vec<(String, ClassUnderTest, Suite)>) -> T,
) -> Result<T, Error> {
    let results = ResultsDir::open(dir)?;
    let runs = generated(&results, &|_| ())?;
    let setup = Setup::new(&results, runs, benchmarks, &Options::default(), &|_| ())?;
    let suites = setup.runs.iter().map(|it| {
        let class = benchmarks.get(&it.run.benchmark)?.class_under_test();
        Ok((it.run.name(), class, it.suite.clone()))
    });
    Ok(visit(suites.collect::<Result<_, Error>>()?))
}

fn generated(results: &ResultsDir, progress: Progress<'_>) -> Result<Vec<RunDir>, Error> {
    let (runs, ungenerated): (Vec<_>, Vec<_>) =
        results.runs()?.into_iter().partition(RunDir::is_generated);
    if let Some(run) = ungenerated.first() {
        let count = ungenerated.len();
        progress(Event::Warning(&format!(
            "left out {count} run(s) whose generation did not finish, such as {}",
            run.name()
        )));
    } else if runs.is_empty() {
        let problem = "it holds no run; fill it with contest_generate_tests";
        return Err(Error::input(&results.dir, problem));
    }
    Ok(runs)
}

/// Refuses `adding` runs with other settings than a `finished` one has. If there is nothing to add,
/// warns that the flags change nothing.
fn match_settings(
    finished: &RunDir,
    options: &mut Options,
    adding: bool,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let Some(record) = Metrics::read(&finished.dir)? else {
        return Ok(());
    };
    let wanted = &mut options.settings;
    let is_default = *wanted == Settings::default() && !options.names_mutant_limit;
    if wanted.mutant_limit == Settings::default().mutant_limit && !options.names_mutant_limit {
        wanted.mutant_limit = record.settings.mutant_limit;
    }
    let fix = "pass the same flags, or remove the runs' metrics/ to measure them again";
    match record.settings.difference(wanted) {
        Some(difference) if adding => {
            let problem =
                format!("it was measured with other settings than these ({difference}); {fix}");
            return Err(Error::input(&finished.dir, problem));
        }
        _ if record.settings != *wanted && !is_default => {
            progress(Event::Warning(&format!(
                "finished runs such as {} keep the settings that they were measured with; {fix}",
                finished.name()
            )));
        }
        _ => {}
    }
    Ok(())
}
