//! Measuring tests that are not JUnit's, through their driver's [`Executor`].
//!
//! The stages and verdicts are those of a JUnit suite, but every test is executed on its own.

mod batch;
mod court;
mod executor;

use std::collections::HashSet;
use std::time::Duration;

use self::batch::{Batch, Execution};
use self::court::Court;
pub use self::executor::{Build, Executed, Executor};
use crate::target::Version;
use crate::trace::{self, Footprint};
use crate::trial::STABLE_RUNS;
use crate::{
    Broken, Compilation, Engine, Error, Judgement, Lab, Measurement, Stability, Standing, Suite,
    Target, TestRecord,
};

pub(crate) fn measure(
    lab: &Lab,
    target: &Target,
    suite: &Suite,
    executor: &dyn Executor,
    out: &mut Measurement,
) -> Result<(), Error> {
    out.jdk = Some(lab.jdk().clone());
    let (plain, settings) = (plain(lab, target, suite, executor), lab.settings());
    let names = names(executor)?;
    out.compilation = Some(counted(&names));
    let passing = |name: &String| TestRecord::new(name.clone(), Standing::Passes);
    let mut records = Vec::from_iter(names.iter().map(passing));
    let stability = out.timed("stabilise", || stabilise(plain, &mut records))?;
    let tests = stable(&names, &stability.broken);
    out.stability = Some(stability);

    let mut footprints = out.timed("coverage", || probe(plain, &tests, Version::Coverage))?;
    out.coverage = Some(target.count(lab, &Footprint::of_all(&footprints).probes())?);
    let mut stable_records =
        Vec::from_iter((records.iter_mut()).filter(|record| record.standing == Standing::Passes));
    out.faults = Some(out.timed("faults", || faults(plain, &tests, &mut stable_records))?);
    if !settings.skip_mutation {
        let court = out.timed("control", || Court::open(plain, &tests, settings.engine))?;
        for (all, reach) in footprints.iter_mut().zip(&court.footprints) {
            all.add(reach);
        }
        let mut judgements = Vec::new();
        for (place, mutant) in target.mutants().iter().enumerate() {
            let (judgement, undecided) = out.timed("mutants", || court.judge(place))?;
            judgements.push(judgement);
            for test in undecided {
                stable_records[test].undecided.push(mutant.id);
            }
        }
        out.judgements = Some(judgements);
    }
    trace::attach(trace::explain(lab, target, &footprints)?, &mut records);
    out.tests = Some(records);
    Ok(())
}

pub(crate) fn audit(
    lab: &Lab,
    target: &Target,
    suite: &Suite,
    executor: &dyn Executor,
    broken: &[Broken],
    mutants: &[usize],
) -> Result<Vec<Judgement>, Error> {
    let names = names(executor)?;
    let (plain, tests) = (plain(lab, target, suite, executor), stable(&names, broken));
    let court = Court::open(plain, &tests, Engine::Reference)?;
    let judge = |&mutant: &usize| Ok(court.judge(mutant)?.0);
    mutants.iter().map(judge).collect()
}

/// One execution of each test under coverage, unless the tests are only counted.
pub(crate) fn cover(
    lab: &Lab,
    target: &Target,
    suite: &Suite,
    executor: &dyn Executor,
    dry: bool,
) -> Result<(Compilation, (Vec<Broken>, Footprint)), Error> {
    let (names, version) = (names(executor)?, Version::Coverage);
    let batch = Batch {
        version,
        ..plain(lab, target, suite, executor)
    };
    let tests = if dry { Vec::new() } else { stable(&names, &[]) };
    let executions = batch.run(&tests)?;
    check_met(&executions)?;
    let (mut failures, mut footprint) = (Vec::new(), Footprint::default());
    for (test, execution) in names.iter().cloned().zip(executions) {
        footprint.add(&execution.footprint.unwrap_or_default());
        let (standing, reason) = standing(execution.outcome, batch.limit);
        failures.extend((standing != Standing::Passes).then_some(Broken { test, reason }));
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
    lab: &'a Lab,
    target: &'a Target,
    suite: &'a Suite,
    executor: &'a dyn Executor,
) -> Batch<'a> {
    Batch {
        lab,
        target,
        suite,
        executor,
        version: Version::Untouched,
        first: &[],
        limit: lab.settings().test_limit,
        stop_at_failure: false,
    }
}

fn names(executor: &dyn Executor) -> Result<Vec<String>, Error> {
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

fn stable<'a>(names: &'a [String], broken: &[Broken]) -> Vec<&'a str> {
    let broken: HashSet<_> = broken.iter().map(|broken| &broken.test).collect();
    let left = names.iter().filter(|name| !broken.contains(name));
    left.map(String::as_str).collect()
}

/// How a test fared, and why unless it passed.
fn standing(outcome: Executed, limit: Duration) -> (Standing, String) {
    match outcome {
        Executed::Passed => (Standing::Passes, String::new()),
        Executed::Failed(how) => (Standing::Fails, how),
        Executed::TimedOut => (Standing::Fails, format!("it had not ended after {limit:?}")),
        Executed::Uncertain => (Standing::Undecided, "it gave no verdict".into()),
        Executed::Error(how) => (Standing::Undecided, format!("it was not executed: {how}")),
    }
}

/// Leaves as passing exactly those tests that pass five times in a row.
fn stabilise(plain: Batch<'_>, records: &mut [TestRecord]) -> Result<Stability, Error> {
    let (mut stability, mut passes) = (Stability::default(), 0);
    while passes < STABLE_RUNS {
        let left = (records.iter_mut()).filter(|record| record.standing == Standing::Passes);
        let left: Vec<_> = left.collect();
        let executions = plain.run(&Vec::from_iter(left.iter().map(|it| it.name.as_str())))?;
        let took: Duration = executions.iter().map(|execution| execution.took).sum();
        stability.execution_ms = took.as_millis() as u64;
        passes += 1;
        for (record, execution) in left.into_iter().zip(executions) {
            let reason;
            (record.standing, reason) = standing(execution.outcome, plain.limit);
            if record.standing != Standing::Passes {
                let test = record.name.clone();
                stability.broken.push(Broken { test, reason });
                passes = 0;
            }
        }
    }
    Ok(stability)
}

/// A batch in which a failure is ours.
fn passing(plain: Batch<'_>, tests: &[&str], version: Version) -> Result<Vec<Execution>, Error> {
    let executions = Batch { version, ..plain }.run(tests)?;
    let mut named = tests.iter().zip(&executions);
    match named.find(|(_, execution)| execution.outcome != Executed::Passed) {
        Some((test, execution)) => Err(Error::Measuring(format!(
            "the stable test {test} does not pass on an unmutated copy of the class: {}",
            standing(execution.outcome.clone(), plain.limit).1
        ))),
        None => Ok(executions),
    }
}

/// Tests that pass and leave no note may well have run the class, from a class path of their own.
fn check_met(executions: &[Execution]) -> Result<(), Error> {
    let passed = executions.iter().any(|it| it.outcome == Executed::Passed);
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
) -> Result<Vec<Broken>, Error> {
    let (first, mut faults) = (&plain.target.subject.faulty, Vec::new());
    let tests = if first.is_empty() { &[] } else { tests };
    for (record, execution) in records.iter_mut().zip(Batch { first, ..plain }.run(tests)?) {
        let (standing, reason) = standing(execution.outcome, plain.limit);
        record.on_faulty = Some(standing);
        if standing == Standing::Fails {
            let test = record.name.clone();
            faults.push(Broken { test, reason });
        }
    }
    Ok(faults)
}
