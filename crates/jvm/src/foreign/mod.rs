//! Measuring tests that are not JUnit's, through their driver's [`TestExecutor`].
//!
//! The stages and verdicts are those of a JUnit suite, but every test is executed on its own.

mod batch;
mod court;
mod executor;

use std::collections::HashSet;
use std::time::Duration;

use self::batch::{Batch, Execution};
use self::court::Court;
pub use self::executor::{TestEnvironment, TestExecutor, TestOutcome};
use crate::faulty::Faulty;
use crate::target::Version;
use crate::trace::{self, Footprint};
use crate::trial::STABLE_RUNS;
use crate::{
    BrokenTest, Compilation, Engine, Error, Measurement, Measurer, MutantResult, Stability, Suite,
    Target, TestRecord, TestStatus, repeat, unstable,
};

pub(crate) fn measure(
    measurer: &Measurer,
    target: &Target,
    suite: &Suite,
    executor: &dyn TestExecutor,
    out: &mut Measurement,
) -> Result<(), Error> {
    out.jdk = Some(measurer.jdk().clone());
    let plain = plain(measurer, target, suite, executor);
    let names = names(executor)?;
    out.compilation = Some(counted(&names));
    unstable::measure_without(Vec::new(), out, |known, out| run(plain, &names, known, out))
}

/// All stages, without the tests that are `known` to be broken.
fn run(
    plain: Batch<'_>,
    names: &[String],
    known: &[BrokenTest],
    out: &mut Measurement,
) -> Result<(), Error> {
    let Batch {
        measurer, target, ..
    } = plain;
    let settings = measurer.settings();
    let record = |name: &String| match known.iter().any(|it| it.test == *name) {
        true => TestRecord::new(name.clone(), TestStatus::Fails),
        false => TestRecord::new(name.clone(), TestStatus::Passes),
    };
    let mut records = Vec::from_iter(names.iter().map(record));
    let stability = out.timed("stabilise", || stabilise(plain, &mut records))?;
    let tests = stable(names, &[known, &stability.broken].concat());
    out.stability = Some(stability);

    let mut footprints = out.timed("coverage", || probe(plain, &tests, Version::Coverage))?;
    out.coverage = Some(target.count(measurer, &Footprint::of_all(&footprints).probes())?);
    let mut stable_records =
        Vec::from_iter((records.iter_mut()).filter(|record| record.standing == TestStatus::Passes));
    out.faults = Some(out.timed("faults", || faults(plain, &tests, &mut stable_records))?);
    if !settings.skip_mutation {
        let court = out.timed("control", || Court::open(plain, &tests, settings.engine))?;
        for (all, reach) in footprints.iter_mut().zip(&court.footprints) {
            all.add(reach);
        }
        let mut judge = |place: usize| {
            let (judgement, undecided) = court.judge(place)?;
            let id = target.mutants()[place].id;
            for test in undecided {
                if !stable_records[test].undecided.contains(&id) {
                    stable_records[test].undecided.push(id);
                }
            }
            Ok(judgement)
        };
        let judge = |places: &[usize]| places.iter().map(|&place| judge(place)).collect();
        let control = || passing(plain, &tests, Version::Original).map(drop);
        let mutants = target.mutants().len();
        let confirm = || repeat::confirmed(mutants, target.names_chance(), judge, control);
        out.judgements = Some(out.timed("mutants", confirm)?);
    }
    trace::attach(trace::explain(measurer, target, &footprints)?, &mut records);
    out.tests = Some(records);
    Ok(())
}

pub(crate) fn audit(
    measurer: &Measurer,
    target: &Target,
    suite: &Suite,
    executor: &dyn TestExecutor,
    broken: &[BrokenTest],
    mutants: &[usize],
) -> Result<Vec<MutantResult>, Error> {
    let names = names(executor)?;
    let (plain, tests) = (
        plain(measurer, target, suite, executor),
        stable(&names, broken),
    );
    let court = Court::open(plain, &tests, Engine::Reference)?;
    let judge = |&mutant: &usize| Ok(court.judge(mutant)?.0);
    mutants.iter().map(judge).collect()
}

/// One execution of each test under coverage, unless the tests are only counted.
pub(crate) fn cover(
    measurer: &Measurer,
    target: &Target,
    suite: &Suite,
    executor: &dyn TestExecutor,
    dry: bool,
) -> Result<(Compilation, (Vec<BrokenTest>, Footprint)), Error> {
    let (names, version) = (names(executor)?, Version::Coverage);
    let batch = Batch {
        version,
        ..plain(measurer, target, suite, executor)
    };
    let tests = if dry { Vec::new() } else { stable(&names, &[]) };
    let executions = batch.run(&tests)?;
    check_met(&executions)?;
    let (mut failures, mut footprint) = (Vec::new(), Footprint::default());
    for (test, execution) in names.iter().cloned().zip(executions) {
        footprint.add(&execution.footprint.unwrap_or_default());
        let (standing, reason) = standing(execution.outcome, batch.limit);
        failures.extend((standing != TestStatus::Passes).then_some(BrokenTest { test, reason }));
    }
    Ok((counted(&names), (failures, footprint)))
}

fn counted(names: &[String]) -> Compilation {
    Compilation {
        tests: names.len(),
        test_classes: names.len().min(1),
        ..Compilation::default()
    }
}

/// On the subject as it is.
fn plain<'a>(
    measurer: &'a Measurer,
    target: &'a Target,
    suite: &'a Suite,
    executor: &'a dyn TestExecutor,
) -> Batch<'a> {
    Batch {
        measurer,
        target,
        suite,
        executor,
        version: Version::Untouched,
        first: &[],
        limit: measurer.settings().test_limit,
        stop_at_failure: false,
    }
}

fn names(executor: &dyn TestExecutor) -> Result<Vec<String>, Error> {
    let mut names = executor.tests()?;
    names.sort();
    match names.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(Error::Measuring(format!(
            "the driver lists the test {:?} twice; give each test a name of its own",
            pair[0]
        ))),
        None => Ok(names),
    }
}

fn stable<'a>(names: &'a [String], broken: &[BrokenTest]) -> Vec<&'a str> {
    let broken: HashSet<_> = broken.iter().map(|broken| &broken.test).collect();
    let left = names.iter().filter(|name| !broken.contains(name));
    left.map(String::as_str).collect()
}

/// How a test fared, and why unless it passed.
fn standing(outcome: TestOutcome, limit: Duration) -> (TestStatus, String) {
    match outcome {
        TestOutcome::Passed => (TestStatus::Passes, String::new()),
        TestOutcome::Failed(how) => (TestStatus::Fails, how),
        TestOutcome::TimedOut => (
            TestStatus::Fails,
            format!("it had not ended after {limit:?}"),
        ),
        TestOutcome::Uncertain => (TestStatus::Undecided, "it gave no verdict".into()),
        TestOutcome::Error(how) => (TestStatus::Undecided, format!("it was not executed: {how}")),
    }
}

/// Leaves as passing exactly those tests that pass five times in a row.
fn stabilise(plain: Batch<'_>, records: &mut [TestRecord]) -> Result<Stability, Error> {
    let (mut stability, mut passes) = (Stability::default(), 0);
    while passes < STABLE_RUNS {
        let left = (records.iter_mut()).filter(|record| record.standing == TestStatus::Passes);
        let left: Vec<_> = left.collect();
        let executions = plain.run(&Vec::from_iter(left.iter().map(|it| it.name.as_str())))?;
        let took: Duration = executions.iter().map(|execution| execution.took).sum();
        stability.execution_ms = took.as_millis() as u64;
        passes += 1;
        for (record, execution) in left.into_iter().zip(executions) {
            let reason;
            (record.standing, reason) = standing(execution.outcome, plain.limit);
            if record.standing != TestStatus::Passes {
                let test = record.name.clone();
                stability.broken.push(BrokenTest { test, reason });
                passes = 0;
            }
        }
    }
    Ok(stability)
}

/// A batch of stable tests without a mutant, in which a failure is [`Error::Unstable`].
fn passing(plain: Batch<'_>, tests: &[&str], version: Version) -> Result<Vec<Execution>, Error> {
    let executions = Batch { version, ..plain }.run(tests)?;
    let named = tests.iter().zip(&executions);
    let failed = named.filter(|(_, execution)| execution.outcome != TestOutcome::Passed);
    let broken = Vec::from_iter(failed.map(|(&test, execution)| BrokenTest {
        test: test.into(),
        reason: standing(execution.outcome.clone(), plain.limit).1,
    }));
    // If none passes, it is more likely that the driver cannot run our copies.
    match &broken[..] {
        [] => Ok(executions),
        [first, ..] if broken.len() == tests.len() && tests.len() > 1 => {
            Err(Error::Measuring(format!(
                "no stable test passes on an unmutated copy of the class; {}: {}",
                first.test, first.reason
            )))
        }
        _ => Err(unstable::error(broken, "on an unmutated copy of the class")),
    }
}

/// Tests that pass and leave no note may well have run the class, from a class path of their own.
fn check_met(executions: &[Execution]) -> Result<(), Error> {
    let passed = executions
        .iter()
        .any(|it| it.outcome == TestOutcome::Passed);
    if passed && executions.iter().all(|it| it.footprint.is_none()) {
        return Err(Error::Measuring(
            "no test runs the class under test from the class path that `execute` is given".into(),
        ));
    }
    Ok(())
}

fn probe(plain: Batch<'_>, tests: &[&str], version: Version) -> Result<Vec<Footprint>, Error> {
    let executions = passing(plain, tests, version)?;
    check_met(&executions)?;
    let footprints = executions.into_iter().map(|it| it.footprint);
    Ok(footprints.map(Option::unwrap_or_default).collect())
}

fn faults(
    plain: Batch<'_>,
    tests: &[&str],
    records: &mut [&mut TestRecord],
) -> Result<Vec<BrokenTest>, Error> {
    let faulty = Faulty::of(plain.measurer, plain.target)?;
    let first = &faulty.classpath;
    let mut faults = Vec::new();
    let tests = if first.is_empty() { &[] } else { tests };
    let batch = Batch { first, ..plain };
    for (record, mut execution) in records.iter_mut().zip(batch.run(tests)?) {
        if execution.failed() {
            // Only a failure that repeats counts.
            execution = batch.run(&[&record.name])?.pop().unwrap_or(execution);
        }
        let (standing, reason) = standing(execution.outcome, plain.limit);
        record.on_faulty = Some(standing);
        if standing == TestStatus::Fails {
            let test = record.name.clone();
            faults.push(BrokenTest { test, reason });
        }
    }
    Ok(faults)
}
