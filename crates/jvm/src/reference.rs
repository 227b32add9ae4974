//! The reference engine: the definition of a measurement, done the slow and obvious way.
//!
//! Every run of the tests is a fresh JVM, and every mutant meets every stable test, even a mutant
//! that no test seems to reach. The fast engine is checked against this, and must not call into it.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::probe_hits::ProbeHits;
use crate::run::{self, FreshJvm, RunUntil, StepTimes, TestRunner, TimeLimit};
use crate::setup::TestSetup;
use crate::target::ClassVersion;
use crate::test_method::{self, TestMethod};
use crate::unstable::STABLE_RUNS;
use crate::{BrokenTest, Error, Isolation, Measurement, MutantResult, Stability, Verdict};

/// Does the stages that `out` lacks.
pub(crate) fn measure(
    setup: &TestSetup<'_>,
    mut tests: Vec<TestMethod>,
    out: &mut Measurement,
) -> Result<(), Error> {
    if out.stability.is_none() {
        out.stability = Some(out.timed("stabilise", || stabilise(setup, &mut tests))?);
    }
    if out.coverage.is_none() {
        let covering = out.timed("coverage", || {
            FreshJvm(setup).passing(&tests, ClassVersion::Coverage, "under coverage")
        })?;
        out.cover(setup.context, setup.target, &covering.probe_hits())?;
    }
    if !setup.context.settings.skip_mutation {
        let ran = out.covers_any();
        let control = out.timed("control", || control(setup, &tests, ran))?;
        let judge = |mutants: &[usize]| judge_all(setup, &tests, &control, mutants);
        out.mutant_results = Some(out.timed("mutants", || run::confirmed(setup, &tests, judge))?);
    }
    Ok(())
}

/// Judges some mutants, given the stable tests.
pub(crate) fn audit(
    setup: &TestSetup<'_>,
    tests: &[TestMethod],
    mutants: &[usize],
) -> Result<Vec<MutantResult>, Error> {
    judge_all(setup, tests, &control(setup, tests, false)?, mutants)
}

/// The probes that each test sets in a run of the whole suite.
pub(crate) fn hits_by_test(
    setup: &TestSetup<'_>,
    tests: &[TestMethod],
) -> Result<Vec<ProbeHits>, Error> {
    let mut all = vec![ProbeHits::default(); tests.len()];
    for version in [ClassVersion::Coverage, ClassVersion::Reach] {
        let run = FreshJvm(setup).passing(tests, version, "under probes")?;
        for (range, probe_hits) in run.hits_by_test {
            for test in all.get_mut(range).unwrap_or_default() {
                test.add(&probe_hits);
            }
        }
    }
    Ok(all)
}

/// The failures of one run of each test, and all that ran. With `fork`, each has its own JVM.
pub(crate) fn cover(
    setup: &TestSetup<'_>,
    tests: &[TestMethod],
    fork: bool,
) -> Result<(Vec<BrokenTest>, ProbeHits), Error> {
    let mut failures = Vec::new();
    let mut probe_hits = ProbeHits::default();
    for together in tests.chunks(if fork { 1 } else { tests.len().max(1) }) {
        let mut left = together.to_vec();
        while !left.is_empty() {
            let mut run =
                FreshJvm(setup).run(&left, ClassVersion::Coverage, RunUntil::default())?;
            probe_hits.add(&run.probe_hits());
            // Each round leaves out some test: those that began, or those whose set-up was fatal.
            match run.fatal().map(|failure| failure.tests.clone()) {
                None => run.started.extend(0..left.len()),
                Some(class) if run.started.is_empty() => run.started.extend(class),
                Some(_) => {}
            }
            let mut reasons = Vec::new();
            for failure in &run.failures {
                let begun = failure.tests.clone().filter(|it| run.started.contains(it));
                reasons.extend(begun.map(|test| (test..test + 1, failure.reason.clone())));
            }
            failures.extend(test_method::broken_in(&left, reasons));
            let waiting = (0..left.len()).filter(|test| !run.started.contains(test));
            let waiting = Vec::from_iter(waiting.map(|test| left[test].clone()));
            if waiting.len() == left.len() {
                let reason = "a JVM ended before any of its tests began";
                return Err(Error::Measuring(reason.into()));
            }
            left = waiting;
        }
    }
    Ok((failures, probe_hits))
}

/// Leaves exactly those tests that pass five times in a row.
fn stabilise(setup: &TestSetup<'_>, tests: &mut Vec<TestMethod>) -> Result<Stability, Error> {
    let mut stability = Stability::default();
    let mut passes = 0;
    while passes < STABLE_RUNS {
        let run = FreshJvm(setup).run(tests, ClassVersion::Untouched, RunUntil::default())?;
        passes = if run.failures.is_empty() {
            passes + 1
        } else {
            0
        };
        stability.execution_ms = run.times.total().as_millis() as u64;
        let broken = run::broken(tests, &run.failures);
        test_method::discard(tests, &broken);
        stability.broken.extend(broken);
    }
    Ok(stability)
}

/// What the tests do on the unmutated class, when it is loaded the way that a mutant is.
struct Control {
    times: StepTimes,
    reached: BTreeSet<usize>,
}

/// If the class `ran` under coverage, the tests must run it here too, or they would miss its
/// mutants.
fn control(setup: &TestSetup<'_>, tests: &[TestMethod], ran: bool) -> Result<Control, Error> {
    let when = "with the unmutated class in a mutant's place";
    let original = FreshJvm(setup).passing(tests, ClassVersion::Original, when)?;
    let times = original.times;
    let reaching = FreshJvm(setup).passing(tests, ClassVersion::Reach, "under our probes")?;
    let reached = reaching.probe_hits().reached;
    if ran && !reached.contains(&setup.target.control_probe()) {
        return Err(run::erratic_tests_error(setup, tests));
    }
    Ok(Control { times, reached })
}

fn judge_all(
    setup: &TestSetup<'_>,
    tests: &[TestMethod],
    control: &Control,
    mutants: &[usize],
) -> Result<Vec<MutantResult>, Error> {
    let mutants = mutants.par_iter().with_max_len(1);
    mutants
        .map(|&mutant| judge(setup, tests, control, mutant))
        .collect()
}

fn judge(
    setup: &TestSetup<'_>,
    tests: &[TestMethod],
    control: &Control,
    mutant: usize,
) -> Result<MutantResult, Error> {
    let settings = &setup.context.settings;
    let limit = TimeLimit::of_mutants(settings, &control.times);
    let failures = FreshJvm(setup).failures_on(tests, mutant, limit, settings.full_matrix)?;
    let mut result =
        run::mutant_result(tests, &failures, Isolation::FreshJvm, settings.full_matrix);
    if failures.is_empty() && !control.reached.contains(&mutant) {
        result.verdict = Verdict::Uncovered;
    }
    Ok(result)
}
