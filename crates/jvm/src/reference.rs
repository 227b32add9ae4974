//! The reference engine: the definition of a measurement, done the slow and obvious way.
//!
//! Every run of the tests is a fresh JVM, and every mutant meets every stable test, even a mutant
//! that no test seems to reach. The fast engine is checked against this, and must not call into it.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;

use crate::run::{self, FreshJvm, Runner, StepTimes, TimeLimit, Until};
use crate::target::Version;
use crate::trace::Footprint;
use crate::trial::{self, STABLE_RUNS, Test, Trial};
use crate::{BrokenTest, Error, Isolation, Measurement, MutantResult, Stability, Verdict, repeat};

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
            FreshJvm(trial).passing(&tests, Version::Coverage, "under coverage")
        })?;
        let probes = covering.footprint().probes();
        out.coverage = Some(trial.target.count(trial.measurer, &probes)?);
    }
    if !trial.measurer.settings().skip_mutation {
        let ran = out
            .coverage
            .as_ref()
            .is_some_and(|found| found.instructions_covered > 0);
        let control = out.timed("control", || control(trial, &tests, ran))?;
        let judge = |mutants: &[usize]| judge_all(trial, &tests, &control, mutants);
        out.judgements = Some(out.timed("mutants", || run::confirmed(trial, &tests, judge))?);
    }
    Ok(())
}

/// Judges some mutants, given the stable tests.
pub(crate) fn audit(
    trial: &Trial<'_>,
    tests: &[Test],
    mutants: &[usize],
) -> Result<Vec<MutantResult>, Error> {
    judge_all(trial, tests, &control(trial, tests, false)?, mutants)
}

/// The tests that fail on the trial's classes as they are, and do so again.
pub(crate) fn failing(trial: &Trial<'_>, tests: &[Test]) -> Result<Vec<BrokenTest>, Error> {
    let once = || {
        let faults = FreshJvm(trial).all_faults(tests, Version::Untouched, &[]);
        faults.map(|faults| run::broken(tests, &faults))
    };
    let mut failing = once()?;
    for _ in 0..repeat::times(trial.names_chance) {
        if !failing.is_empty() {
            let again: HashSet<_> = once()?.into_iter().map(|it| it.test).collect();
            failing.retain(|it| again.contains(&it.test));
        }
    }
    Ok(failing)
}

/// What each of the stable tests runs, in its place among the others.
pub(crate) fn footprints(trial: &Trial<'_>, tests: &[Test]) -> Result<Vec<Footprint>, Error> {
    let mut all = vec![Footprint::default(); tests.len()];
    for version in [Version::Coverage, Version::Reach] {
        let run = FreshJvm(trial).passing(tests, version, "under probes")?;
        for (range, footprint) in run.footprints {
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
) -> Result<(Vec<BrokenTest>, Footprint), Error> {
    let (mut failures, mut footprint) = (Vec::new(), Footprint::default());
    for together in tests.chunks(if fork { 1 } else { tests.len().max(1) }) {
        let mut left = together.to_vec();
        while !left.is_empty() {
            let mut run = FreshJvm(trial).run(&left, Version::Coverage, Until::default())?;
            footprint.add(&run.footprint());
            // Each round leaves out some test: those that began, or those whose set-up was fatal.
            match run.fatal().map(|fault| fault.tests.clone()) {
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
        let run = FreshJvm(trial).run(tests, Version::Untouched, Until::default())?;
        passes = if run.faults.is_empty() { passes + 1 } else { 0 };
        stability.execution_ms = run.times.total().as_millis() as u64;
        let broken = run::broken(tests, &run.faults);
        trial::discard(tests, &broken);
        stability.broken.extend(broken);
    }
    Ok(stability)
}

/// What the unmutated class shows, by the path that mutants take.
struct Control {
    times: StepTimes,
    reached: BTreeSet<usize>,
}

/// If the class `ran` under coverage, the tests must meet it here too.
fn control(trial: &Trial<'_>, tests: &[Test], ran: bool) -> Result<Control, Error> {
    let when = "with the unmutated class in a mutant's place";
    let times = FreshJvm(trial)
        .passing(tests, Version::Original, when)?
        .times;
    let reaching = FreshJvm(trial).passing(tests, Version::Reach, "under our probes")?;
    let reached = reaching.footprint().reached;
    if ran && !reached.contains(&trial.target.control_probe()) {
        return Err(run::evasive(trial, tests));
    }
    Ok(Control { times, reached })
}

fn judge_all(
    trial: &Trial<'_>,
    tests: &[Test],
    control: &Control,
    mutants: &[usize],
) -> Result<Vec<MutantResult>, Error> {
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
) -> Result<MutantResult, Error> {
    let settings = trial.measurer.settings();
    let limit = TimeLimit::of_mutants(settings, &control.times);
    let faults = FreshJvm(trial).faults_on(tests, mutant, limit, settings.full_matrix)?;
    let mut judgement = run::judgement(tests, &faults, Isolation::FreshJvm, settings.full_matrix);
    if faults.is_empty() && !control.reached.contains(&mutant) {
        judgement.verdict = Verdict::Uncovered;
    }
    Ok(judgement)
}
