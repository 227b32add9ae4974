//! The reference engine: the definition of a measurement, done the slow and obvious way.
//!
//! Every run of the tests is a fresh JVM, and every mutant meets every stable test, even a mutant
//! that no test seems to reach. The fast engine is checked against this, and must not call into it.

mod run;

use std::collections::BTreeSet;
use std::time::Duration;

use rayon::prelude::*;

use self::run::{Fault, Run, Until, run};
use crate::target::Version;
use crate::trace::Footprint;
use crate::trial::{self, STABLE_RUNS, Test, Trial};
use crate::{Broken, Error, Isolation, Judgement, Measurement, Stability, Verdict};

/// Does the stages that `out` lacks.
pub(crate) fn measure(
    trial: &Trial<'_>,
    mut tests: Vec<Test>,
    out: &mut Measurement,
) -> Result<(), Error> {
    if out.stability.is_none() {
        out.stability = Some(out.timed("stabilise", || stabilise(trial, &mut tests))?);
    }
    if out.coverage.is_none() {
        let covering = out.timed("coverage", || {
            passing(trial, &tests, Version::Coverage, "under coverage")
        })?;
        let probes = Footprint::of_all(covering.footprints.values()).probes();
        out.coverage = Some(trial.target.count(trial.lab, &probes)?);
    }
    if !trial.lab.settings().skip_mutation {
        let ran = out
            .coverage
            .as_ref()
            .is_some_and(|found| found.instructions_covered > 0);
        let control = out.timed("control", || control(trial, &tests, ran))?;
        let mutants: Vec<_> = (0..trial.target.mutants().len()).collect();
        out.judgements =
            Some(out.timed("mutants", || judge_all(trial, &tests, &control, &mutants))?);
    }
    Ok(())
}

/// Judges some mutants, given the stable tests.
pub(crate) fn audit(
    trial: &Trial<'_>,
    tests: &[Test],
    mutants: &[usize],
) -> Result<Vec<Judgement>, Error> {
    judge_all(trial, tests, &control(trial, tests, false)?, mutants)
}

/// The tests that fail on the trial's classes as they are.
pub(crate) fn failing(trial: &Trial<'_>, tests: &[Test]) -> Result<Vec<Broken>, Error> {
    let faults = all_faults(trial, tests, Version::Untouched, None)?;
    Ok(trial::blame(
        tests,
        faults.into_iter().map(|fault| (fault.tests, fault.reason)),
    ))
}

/// What each of the stable tests runs, in its place among the others.
pub(crate) fn footprints(trial: &Trial<'_>, tests: &[Test]) -> Result<Vec<Footprint>, Error> {
    let mut all = vec![Footprint::default(); tests.len()];
    for version in [Version::Coverage, Version::Reach] {
        for (range, footprint) in passing(trial, tests, version, "under probes")?.footprints {
            for test in all.get_mut(range).unwrap_or_default() {
                test.add(&footprint);
            }
        }
    }
    Ok(all)
}

/// The failures of one run of each test, and all that ran. With `fork`, each has its own JVM.
pub(crate) fn cover(
    trial: &Trial<'_>,
    tests: &[Test],
    fork: bool,
) -> Result<(Vec<Broken>, Footprint), Error> {
    let (mut failures, mut footprint) = (Vec::new(), Footprint::default());
    for together in tests.chunks(if fork { 1 } else { tests.len().max(1) }) {
        let mut left = together.to_vec();
        while !left.is_empty() {
            let mut run = run(trial, &left, Version::Coverage, Until::default())?;
            footprint.add(&Footprint::of_all(run.footprints.values()));
            // Each round leaves out some test: those that began, or those whose set-up was fatal.
            let fatal = run.faults.last().filter(|_| run.cut_short);
            match fatal.map(|fault| fault.tests.clone()) {
                None => run.started.extend(0..left.len()),
                Some(class) if run.started.is_empty() => run.started.extend(class),
                Some(_) => {}
            }
            let faults = run
                .faults
                .into_iter()
                .map(|fault| (fault.tests, fault.reason));
            let own = faults.flat_map(|(tests, reason)| {
                tests.map(move |test| (test..test + 1, reason.clone()))
            });
            failures.extend(trial::blame(
                &left,
                own.filter(|(test, _)| run.started.contains(&test.start)),
            ));
            let (before, mut place) = (left.len(), 0..);
            left.retain(|_| {
                place
                    .next()
                    .is_some_and(|test| !run.started.contains(&test))
            });
            if left.len() == before {
                return Err(Error::Measuring(
                    "a JVM ended before any of its tests began".into(),
                ));
            }
        }
    }
    Ok((failures, footprint))
}

/// Leaves exactly those tests that pass five times in a row.
fn stabilise(trial: &Trial<'_>, tests: &mut Vec<Test>) -> Result<Stability, Error> {
    let (mut stability, mut passes) = (Stability::default(), 0);
    while passes < STABLE_RUNS {
        let run = run(trial, tests, Version::Untouched, Until::default())?;
        passes = if run.faults.is_empty() { passes + 1 } else { 0 };
        stability.execution_ms = run.took.as_millis() as u64;
        let broken = trial::blame(tests, run.faults.into_iter().map(|f| (f.tests, f.reason)));
        trial::discard(tests, &broken);
        stability.broken.extend(broken);
    }
    Ok(stability)
}

/// What the unmutated class shows, by the path that mutants take.
struct Control {
    limit: Duration,
    reached: BTreeSet<usize>,
}

/// If the class `ran` under coverage, the tests must meet it here too.
fn control(trial: &Trial<'_>, tests: &[Test], ran: bool) -> Result<Control, Error> {
    let when = "with the unmutated class in a mutant's place";
    let took = passing(trial, tests, Version::Original, when)?.took;
    let reaching = passing(trial, tests, Version::Reach, "under our probes")?;
    let reached = Footprint::of_all(reaching.footprints.values()).reached;
    if ran && !reached.contains(&trial.target.control_probe()) {
        return Err(Error::Measuring(
            "the tests do not meet the class that is put in a mutant's place".into(),
        ));
    }
    let limit = trial.lab.settings().limit_for_mutant(took);
    Ok(Control { limit, reached })
}

fn judge_all(
    trial: &Trial<'_>,
    tests: &[Test],
    control: &Control,
    mutants: &[usize],
) -> Result<Vec<Judgement>, Error> {
    let mutants = mutants.par_iter().with_max_len(1);
    mutants
        .map(|&mutant| judge(trial, tests, control, mutant))
        .collect()
}

fn judge(
    trial: &Trial<'_>,
    tests: &[Test],
    control: &Control,
    mutant: usize,
) -> Result<Judgement, Error> {
    let (version, limit) = (Version::Mutant(mutant), Some(control.limit));
    let full_matrix = trial.lab.settings().full_matrix;
    let faults = if full_matrix {
        all_faults(trial, tests, version, limit)?
    } else {
        run(
            trial,
            tests,
            version,
            Until {
                limit,
                first_fault: true,
            },
        )?
        .faults
    };
    let verdict = match faults.first() {
        Some(fault) => fault.verdict,
        None if control.reached.contains(&mutant) => Verdict::Survived,
        None => Verdict::Uncovered,
    };
    let mut judgement = Judgement::bare(verdict, Some(Isolation::FreshJvm));
    judgement.killed_by = faults
        .first()
        .and_then(|fault| trial::name(tests, &fault.tests));
    if full_matrix {
        let killers = faults.into_iter().flat_map(|fault| fault.tests);
        judgement.killers = killers
            .filter_map(|test| tests.get(test))
            .map(Test::name)
            .collect();
        judgement.killers.sort();
        judgement.killers.dedup();
    }
    Ok(judgement)
}

/// Every fault, in the order met. After one that ends the JVM, the others run again without it.
fn all_faults(
    trial: &Trial<'_>,
    tests: &[Test],
    version: Version,
    limit: Option<Duration>,
) -> Result<Vec<Fault>, Error> {
    let (mut faults, mut left) = (Vec::new(), Vec::from_iter(0..tests.len()));
    loop {
        let subset: Vec<_> = left.iter().map(|&test| tests[test].clone()).collect();
        let run = run(
            trial,
            &subset,
            version,
            Until {
                limit,
                first_fault: false,
            },
        )?;
        let fatal = run
            .faults
            .last()
            .filter(|_| run.cut_short)
            .map(|fault| fault.tests.clone());
        for fault in run.faults {
            if let Some(numbers @ [first, ..]) = left.get(fault.tests.clone()) {
                let tests = *first..numbers[numbers.len() - 1] + 1;
                faults.push(Fault { tests, ..fault });
            }
        }
        match fatal.filter(|fatal| !fatal.is_empty() && fatal.end <= left.len()) {
            Some(fatal) => drop(left.drain(fatal)),
            None => return Ok(faults),
        }
    }
}

/// A run in which a failure is ours.
fn passing(trial: &Trial<'_>, tests: &[Test], version: Version, when: &str) -> Result<Run, Error> {
    let run = run(trial, tests, version, Until::default())?;
    let Some(fault) = run.faults.first() else {
        return Ok(run);
    };
    let test = trial::name(tests, &fault.tests).unwrap_or_default();
    Err(Error::Measuring(format!(
        "the stable test {test} fails {when}: {}",
        fault.reason
    )))
}
