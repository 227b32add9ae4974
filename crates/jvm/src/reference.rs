//! The reference engine: the definition of a measurement, done the slow and obvious way.
//!
//! Every run of the tests is a fresh JVM, and every mutant meets every stable test, even a mutant
//! that no test seems to reach. The fast engine is checked against this, and must not call into it.

use std::ops::Range;
use std::time::Duration;

use rayon::prelude::*;

use crate::arena::Arena;
use crate::link::{Heard, Link, START_LIMIT, garbled, number, numbers};
use crate::target::Version;
use crate::trial::{self, STABLE_RUNS, Test, Trial};
use crate::{Error, Isolation, Judgement, Measurement, Stability, Verdict};

/// One run of the tests.
#[derive(Default)]
struct Run {
    faults: Vec<Fault>,
    took: Duration,
    coverage: Vec<usize>,
    reached: Vec<usize>,
    /// A test's own time limit ran out, and the machine's load may be why.
    doubtful: bool,
}

struct Fault {
    tests: Range<usize>,
    verdict: Verdict,
    reason: String,
}

pub(crate) fn measure(
    trial: &Trial<'_>,
    mut tests: Vec<Test>,
    out: &mut Measurement,
) -> Result<(), Error> {
    let (stability, took) = out.timed("stabilise", || stabilise(trial, &mut tests))?;
    out.stability = Some(stability);

    let covering = out.timed("coverage", || {
        passing(trial, &tests, Version::Coverage, "under coverage")
    })?;
    out.coverage = Some(trial.target.count(trial.lab, &covering.coverage)?);

    let limit = trial.lab.settings().limit_for_mutant(took);
    let reached = out.timed("control", || {
        if let Some(fault) = run(trial, &tests, Version::Original, Some(limit))?
            .faults
            .first()
        {
            return Err(ours(
                &tests,
                fault,
                "with the unmutated class in a mutant's place",
            ));
        }
        let reached = passing(trial, &tests, Version::Reach, "under our probes")?.reached;
        if covering.coverage.is_empty() || reached.contains(&trial.target.control_probe()) {
            return Ok(reached);
        }
        Err(Error::Measuring(
            "the tests do not meet the class that is put in a mutant's place".into(),
        ))
    })?;

    let judge = |mutant| {
        let fault = run(trial, &tests, Version::Mutant(mutant), Some(limit))?
            .faults
            .into_iter()
            .next();
        let alive = if reached.contains(&mutant) {
            Verdict::Survived
        } else {
            Verdict::Uncovered
        };
        Ok(Judgement {
            verdict: fault.as_ref().map_or(alive, |fault| fault.verdict),
            killed_by: fault.and_then(|fault| trial::name(&tests, &fault.tests)),
            isolation: Some(Isolation::FreshJvm),
        })
    };
    let mutants = (0..trial.target.mutants().len())
        .into_par_iter()
        .with_max_len(1);
    out.judgements = Some(out.timed("mutants", || {
        mutants.map(judge).collect::<Result<_, Error>>()
    })?);
    Ok(())
}

/// Leaves exactly those tests that pass five times in a row.
fn stabilise(trial: &Trial<'_>, tests: &mut Vec<Test>) -> Result<(Stability, Duration), Error> {
    let (mut broken, mut passes, mut took) = (Vec::new(), 0, Duration::ZERO);
    while passes < STABLE_RUNS {
        let run = run(trial, tests, Version::Untouched, None)?;
        (passes, took) = (if run.faults.is_empty() { passes + 1 } else { 0 }, run.took);
        broken.extend(trial::discard(
            tests,
            run.faults.into_iter().map(|f| (f.tests, f.reason)),
        ));
    }
    Ok((
        Stability {
            broken,
            execution_ms: took.as_millis() as u64,
        },
        took,
    ))
}

fn passing(trial: &Trial<'_>, tests: &[Test], version: Version, when: &str) -> Result<Run, Error> {
    let run = run(trial, tests, version, None)?;
    match run.faults.first() {
        Some(fault) => Err(ours(tests, fault, when)),
        None => Ok(run),
    }
}

fn ours(tests: &[Test], fault: &Fault, when: &str) -> Error {
    let test = trial::name(tests, &fault.tests).unwrap_or_default();
    Error::Measuring(format!(
        "the stable test {test} fails {when}: {}",
        fault.reason
    ))
}

/// With a limit, this is a mutant's run, which ends at its first fault.
fn run(
    trial: &Trial<'_>,
    tests: &[Test],
    version: Version,
    limit: Option<Duration>,
) -> Result<Run, Error> {
    if tests.is_empty() {
        return Ok(Run::default());
    }
    trial.lab.despite_load(
        || run_once(trial, tests, version, limit),
        |run| run.doubtful,
    )
}

fn run_once(
    trial: &Trial<'_>,
    tests: &[Test],
    version: Version,
    limit: Option<Duration>,
) -> Result<Run, Error> {
    let settings = trial.lab.settings();
    let arena = Arena::new(trial, tests)?;
    arena.reset(version)?;
    let mut jvm = Link::start(&arena.command(&[], "tiltyard.reference.Main")?)?;
    let mut run = Run::default();
    // What is running, since when and for how long at most; and when the first class began.
    let (mut running, mut since, mut allowed) = (None, jvm.mark(), START_LIMIT);
    let mut begun = None;
    let (verdict, reason) = loop {
        let heard = match (begun, limit) {
            (Some(begun), Some(limit)) => jvm.listen(begun, limit)?,
            _ => jvm.listen(since, allowed)?,
        };
        let line = match heard {
            Heard::Line(line) => line,
            Heard::Silence => {
                break (
                    Verdict::Timeout,
                    format!("it had not ended after {allowed:?}"),
                );
            }
            Heard::Gone(how) => break (Verdict::Exit, how),
        };
        match *line.split('\t').collect::<Vec<_>>() {
            [what @ ("class" | "test"), first, end] => {
                (running, since) = (Some(number(first)?..number(end)?), jvm.mark());
                allowed = if what == "test" {
                    settings.test_limit
                } else {
                    settings.class_limit()
                };
                begun = begun.or(Some(since));
            }
            ["fail", first, end, kind, reason] => {
                run.doubtful |= kind == "clock" && !jvm.was_unhindered(since);
                let verdict = if kind == "memory" {
                    Verdict::Memory
                } else {
                    Verdict::Killed
                };
                run.faults.push(Fault {
                    tests: number(first)?..number(end)?,
                    verdict,
                    reason: reason.into(),
                });
                if limit.is_some() {
                    return Ok(run);
                }
            }
            ["down", reason] => break (Verdict::Exit, reason.into()),
            ["done", nanos, coverage, reached] => {
                let took = Duration::from_nanos(number(nanos)?);
                return Ok(Run {
                    took,
                    coverage: numbers(coverage)?,
                    reached: numbers(reached)?,
                    ..run
                });
            }
            _ => return Err(garbled(&line)),
        }
    };
    let tests =
        running.ok_or_else(|| Error::Measuring(format!("a JVM did not start: {reason}")))?;
    run.faults.push(Fault {
        tests,
        verdict,
        reason,
    });
    Ok(run)
}
