//! Measuring tests that are not JUnit's, through their driver's [`TestExecutor`].
//!
//! The stages and verdicts are those of a JUnit suite, but every test is executed on its own.

mod batch;
mod judge;

use std::collections::HashSet;
use std::time::Duration;

pub(crate) use self::batch::Batch;
use self::batch::{check_class_ran, passing, probe, status_of};
use self::judge::BatchJudge;
use crate::faults::{self, Failures};
use crate::incompatible::lacks_something;
use crate::probe_hits::ProbeHits;
use crate::target::ClassVersion;
use crate::traces;
use crate::unstable::{self, STABLE_RUNS};
use crate::version_copy::VersionCopy;
use crate::{
    BrokenTest, Compilation, Engine, Error, Measurement, MutantResult, Stability, TestExecutor,
    TestRecord, TestStatus, repeat,
};

pub(crate) fn measure(base: Batch<'_>, out: &mut Measurement) -> Result<(), Error> {
    out.jdk = Some(base.context.jdk.clone());
    let names = names(base.executor)?;
    out.compilation = Some(compilation_of(&names));
    unstable::measure_without(Vec::new(), out, |known, out| run(base, &names, known, out))
}

/// All stages, without the tests that are `known` to be broken.
fn run(
    base: Batch<'_>,
    names: &[String],
    known: &[BrokenTest],
    out: &mut Measurement,
) -> Result<(), Error> {
    let context = base.context;
    let target = base.target;
    let settings = &context.settings;
    let record = |name: &String| match known.iter().any(|it| it.test == *name) {
        true => TestRecord::new(name.clone(), TestStatus::Fails),
        false => TestRecord::new(name.clone(), TestStatus::Passes),
    };
    let mut records = Vec::from_iter(names.iter().map(record));
    let stability = out.timed("stabilise", || stabilise(base, &mut records))?;
    let tests = stable(names, &[known, &stability.broken].concat());
    out.stability = Some(stability);

    let mut hits_by_test = out.timed("coverage", || probe(base, &tests, ClassVersion::Coverage))?;
    out.cover(context, target, &ProbeHits::of_all(&hits_by_test))?;
    let mut stable_records =
        Vec::from_iter((records.iter_mut()).filter(|record| record.standing == TestStatus::Passes));
    let failures = out.timed("faults", || on_faulty(base, &mut stable_records))?;
    out.faults = Some(failures.revealing);
    out.incompatible = failures.incompatible;
    if !settings.skip_mutation {
        let batch_judge =
            out.timed("control", || BatchJudge::new(base, &tests, settings.engine))?;
        for (all, reach) in hits_by_test.iter_mut().zip(&batch_judge.hits_by_test) {
            all.add(reach);
        }
        let mut judge = |index: usize| {
            let (result, undecided) = batch_judge.judge(index)?;
            let id = target.mutants()[index].id;
            for test in undecided {
                if !stable_records[test].undecided.contains(&id) {
                    stable_records[test].undecided.push(id);
                }
            }
            Ok(result)
        };
        let judge = |indices: &[usize]| indices.iter().map(|&index| judge(index)).collect();
        let control = || passing(base, &tests, ClassVersion::Original).map(drop);
        let mutants = target.mutants().len();
        let is_random = !target.random_owners().is_empty();
        let confirm = || repeat::confirmed(mutants, |_, _| is_random, judge, control);
        out.mutant_results = Some(out.timed("mutants", confirm)?);
    }
    let traces = traces::explain(context, target, &hits_by_test)?;
    traces::attach(traces, &mut records);
    out.tests = Some(records);
    Ok(())
}

pub(crate) fn audit(
    base: Batch<'_>,
    broken: &[BrokenTest],
    mutants: &[usize],
) -> Result<Vec<MutantResult>, Error> {
    let names = names(base.executor)?;
    let tests = stable(&names, broken);
    let batch_judge = BatchJudge::new(base, &tests, Engine::Reference)?;
    let judge = |&mutant: &usize| Ok(batch_judge.judge(mutant)?.0);
    mutants.iter().map(judge).collect()
}

/// One execution of each test under coverage, unless the tests are only counted.
pub(crate) fn cover(
    base: Batch<'_>,
    dry: bool,
) -> Result<(Compilation, Vec<BrokenTest>, ProbeHits), Error> {
    let names = names(base.executor)?;
    let tests = if dry { Vec::new() } else { stable(&names, &[]) };
    let executions = base.on(ClassVersion::Coverage).run(&tests)?;
    check_class_ran(&executions)?;
    let mut failures = Vec::new();
    let mut probe_hits = ProbeHits::default();
    for (test, execution) in names.iter().cloned().zip(executions) {
        probe_hits.add(&execution.probe_hits.unwrap_or_default());
        let (status, reason) = status_of(execution.outcome, base.limit);
        failures.extend((status != TestStatus::Passes).then_some(BrokenTest { test, reason }));
    }
    Ok((compilation_of(&names), failures, probe_hits))
}

fn compilation_of(names: &[String]) -> Compilation {
    Compilation {
        tests: names.len(),
        test_classes: names.len().min(1),
        ..Compilation::empty()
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

/// Leaves as passing exactly those tests that pass five times in a row.
fn stabilise(base: Batch<'_>, records: &mut [TestRecord]) -> Result<Stability, Error> {
    let mut stability = Stability::default();
    let mut passes = 0;
    while passes < STABLE_RUNS {
        let left = (records.iter_mut()).filter(|record| record.standing == TestStatus::Passes);
        let left: Vec<_> = left.collect();
        let executions = base.run(&Vec::from_iter(left.iter().map(|it| it.name.as_str())))?;
        let took: Duration = executions.iter().map(|execution| execution.took).sum();
        stability.execution_ms = took.as_millis() as u64;
        passes += 1;
        for (record, execution) in left.into_iter().zip(executions) {
            let (status, reason) = status_of(execution.outcome, base.limit);
            record.standing = status;
            if record.standing != TestStatus::Passes {
                let test = record.name.clone();
                stability.broken.push(BrokenTest { test, reason });
                passes = 0;
            }
        }
    }
    Ok(stability)
}

/// Runs the stable tests on the faulty version, if there is one.
fn on_faulty(base: Batch<'_>, records: &mut [&mut TestRecord]) -> Result<Failures, Error> {
    let class = &base.target.subject;
    let mut found = Failures::default();
    if class.faulty.is_empty() {
        return Ok(found);
    }
    let faulty = VersionCopy::of_faulty(base.context, class)?;
    let moved = VersionCopy::of_fixed(base.context, class)?;
    let run_on = |version: &VersionCopy, tests: &[&str]| {
        let subject = &version.classpath;
        Batch { subject, ..base }.run(tests)
    };
    let executions = run_on(&faulty, &Vec::from_iter(records.iter().map(|it| &*it.name)))?;
    for (record, mut execution) in records.iter_mut().zip(executions) {
        let test = record.name.clone();
        for _ in 0..faults::repeats(class, false) {
            if execution.failed() {
                execution = run_on(&faulty, &[&test])?.pop().unwrap_or(execution);
            }
        }
        let (mut status, reason) = status_of(execution.outcome, base.limit);
        if let Some(moved) = moved.as_ref().filter(|_| status == TestStatus::Fails)
            && run_on(moved, &[&test])?.iter().any(|it| it.failed())
        {
            status = TestStatus::Undecided;
        }
        if status == TestStatus::Fails && lacks_something(&reason, |_| false) {
            status = TestStatus::Undecided;
            found.incompatible.push(BrokenTest { test, reason });
        } else if status == TestStatus::Fails {
            found.revealing.push(BrokenTest { test, reason });
        }
        record.on_faulty = Some(status);
    }
    Ok(found)
}
