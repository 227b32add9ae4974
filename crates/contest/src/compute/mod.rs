//! The measuring step: every generated run gets its `metrics/`.

mod metrics;
mod origin;

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jvm::{Jdk, Lab, Settings, Subject, Toolkit};

use self::origin::Origin;
use crate::benchmarks::{Benchmark, Benchmarks};
use crate::error::At;
use crate::generate::{ask_classpath, check_runtool};
use crate::progress::each;
use crate::results::{COMPUTED, METRICS, Results, Run};
use crate::staging::Staging;
use crate::{Error, Event, Progress, Summary};

/// How to measure.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The JDK that compiles and runs the tests; see [`Lab::open`].
    pub jdk: Option<Jdk>,
    /// The engine and its limits.
    pub settings: Settings,
    /// Runs side by side; by default one for each core.
    pub jobs: NonZeroUsize,
}

impl Default for Options {
    fn default() -> Self {
        let jobs = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Self {
            jdk: None,
            settings: Settings::default(),
            jobs,
        }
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
            dir,
            "it holds no run; fill it with contest_generate_tests",
        ));
    }
    let (finished, runs): (Vec<_>, Vec<_>) = runs.into_iter().partition(Run::is_computed);
    if runs.is_empty() {
        return Ok(Summary {
            skipped: finished.len(),
            ..Summary::default()
        });
    }
    let with_origin = |run: Run| Ok((Origin::of(&run, benchmarks.get(&run.benchmark)?)?, run));
    let runs = runs
        .into_iter()
        .map(with_origin)
        .collect::<Result<Vec<_>, Error>>()?;
    let ids: BTreeSet<_> = runs.iter().map(|(_, run)| run.benchmark.as_str()).collect();
    let needed = ids
        .into_iter()
        .map(|id| benchmarks.get(id))
        .collect::<Result<Vec<_>, _>>()?;
    let to_ask: BTreeSet<_> = runs
        .iter()
        .filter(|(origin, _)| origin.is_juges())
        .map(|(_, run)| &run.benchmark)
        .collect();
    let tool = if to_ask.is_empty() {
        None
    } else {
        Some(tool_folder(&results)?)
    };

    let jdk = options.jdk.clone().map_or_else(|| Jdk::choose(None), Ok)?;
    let lab = Lab::open(
        toolkit(&jdk, progress)?,
        options.jdk.clone(),
        options.settings.clone(),
    )?;
    Staging::sweep(&results.dir)?;
    let asked = Staging::new(&results.dir)?;
    let prepare = |benchmark: &&Benchmark| {
        let extra = match tool.as_ref().filter(|_| to_ask.contains(&benchmark.id)) {
            Some(tool) => ask_classpath(tool, benchmark, &jdk, &asked)?,
            None => Vec::new(),
        };
        let target = lab.prepare(&Subject::new(&benchmark.class, benchmark.full_classpath()))?;
        Ok(((benchmark.id.clone(), (target, extra)), None))
    };
    let prepared = each(
        "making mutants",
        &needed,
        options.jobs,
        progress,
        |benchmark| benchmark.id.clone(),
        prepare,
    )?;
    let prepared: HashMap<_, _> = prepared.into_iter().collect();

    let measure = |(origin, run): &(Origin, Run)| {
        let (target, extra) = &prepared[&run.benchmark];
        let measurement = lab.measure(target, &origin.suite(run, extra))?;
        let staging = Staging::new(&results.dir)?;
        let made = staging.dir(METRICS)?;
        metrics::write(
            &made,
            origin.row(results.row(run)),
            &lab,
            target,
            &measurement,
        )?;
        staging.publish(&made, &run.dir.join(METRICS), COMPUTED)?;
        Ok((
            measurement.unmeasured.is_some(),
            measurement
                .unmeasured
                .map(|reason| format!("not measured: {reason}")),
        ))
    };
    let stage = format!("measuring {}", results.tool);
    let failed = each(
        &stage,
        &runs,
        options.jobs,
        progress,
        |(_, run)| run.name(),
        measure,
    )?;
    let unmeasured = failed.into_iter().filter(|&failed| failed).count();
    Ok(Summary {
        finished: runs.len() - unmeasured,
        skipped: finished.len(),
        unmeasured,
    })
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

/// JUGE keeps no record of a tool's class path, so its `runtool` must be asked.
fn tool_folder(results: &Results) -> Result<Utf8PathBuf, Error> {
    let here = Utf8Path::new(".").canonicalize_utf8().at(".")?;
    let candidates = [results.dir.parent().map(Utf8Path::to_owned), Some(here)];
    let Some(dir) = candidates
        .into_iter()
        .flatten()
        .find(|dir| dir.join("runtool").exists())
    else {
        let problem = "JUGE made these runs, so the tool must be asked for their class path, and there is no \
            `runtool` beside them or here; run this in the tool's folder";
        return Err(Error::input(&results.dir, problem));
    };
    check_runtool(&dir)?;
    Ok(dir)
}
