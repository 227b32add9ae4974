//! The order of a measurement's stages, whichever engine does them.

use std::collections::HashSet;

use crate::compile::{compile, unsupported};
use crate::fast::{self, ParentPool};
use crate::run::FreshJvm;
use crate::setup::TestSetup;
use crate::suite_build::SuiteBuild;
use crate::test_method::{self, TestMethod};
use crate::{
    BrokenTest, Engine, Error, Measurement, MutantResult, TestRecord, TestStatus, faults, flaky,
    reference, traces, unstable,
};

/// Compiles the suite, unless a checkpoint has it, and fills in `out` stage by stage.
pub(crate) fn measure(
    build: &SuiteBuild<'_>,
    parents: &ParentPool,
    out: &mut Measurement,
) -> Result<(), Error> {
    out.jdk = Some(build.class_path.jdk.clone());
    let time_zone = build.target.subject.time_zone_option();
    out.jvm_options = crate::jvm_options::pinned_with(time_zone.as_deref());
    let tests = match build.restore_checkpoint(out) {
        Some(tests) => tests,
        None => {
            let (compilation, tests) = out.timed("compile", || compile(build))?;
            out.compilation = Some(compilation);
            tests
        }
    };
    let attempt = |known: &[BrokenTest], out: &mut _| run(build, parents, &tests, known, out);
    let result = unstable::measure_without(unsupported(&tests), out, attempt);
    let result = result.and_then(|()| find_flaky(build, parents, &tests, out));
    if result.is_err() {
        // If the checkpoint cannot be saved, the next attempt only takes longer.
        let _ = build.save_checkpoint(out, tests);
    }
    result
}

/// Compiles the suite and runs it once; see [`fast::preview`].
pub(crate) fn preview(
    build: &SuiteBuild<'_>,
    parents: &ParentPool,
    out: &mut Measurement,
) -> Result<(), Error> {
    let (compilation, mut tests) = compile(build)?;
    out.compilation = Some(compilation);
    let not_run = unsupported(&tests);
    test_method::discard(&mut tests, &not_run);
    out.stability.get_or_insert_default().broken = not_run;
    fast::preview(&TestSetup::new(build)?, parents, tests, out)
}

fn find_flaky(
    build: &SuiteBuild<'_>,
    parents: &ParentPool,
    all: &[TestMethod],
    out: &mut Measurement,
) -> Result<(), Error> {
    let broken = out.stability.clone().unwrap_or_default().broken;
    let setup = &TestSetup::new(build)?;
    let found = out.timed("flaky", || match setup.context.settings.engine {
        Engine::Reference => flaky::among(&broken, all, &mut FreshJvm(setup)),
        Engine::Fast | Engine::Selective => fast::flaky_among(&broken, all, setup, parents),
    })?;
    out.stability.get_or_insert_default().flaky = Some(found);
    Ok(())
}

pub(crate) fn audit(
    build: &SuiteBuild<'_>,
    broken: &[BrokenTest],
    mutants: &[usize],
) -> Result<Vec<MutantResult>, Error> {
    let (_, mut tests) = compile(build)?;
    test_method::discard(&mut tests, broken);
    reference::audit(&TestSetup::new(build)?, &tests, mutants)
}

/// The stages after compiling that `out` lacks, without the tests that are `known` to be broken.
fn run(
    build: &SuiteBuild<'_>,
    parents: &ParentPool,
    all: &[TestMethod],
    known: &[BrokenTest],
    out: &mut Measurement,
) -> Result<(), Error> {
    let setup = &TestSetup::new(build)?;
    let stable = |out: &Measurement| {
        let mut tests = all.to_vec();
        test_method::discard(&mut tests, known);
        if let Some(stability) = &out.stability {
            test_method::discard(&mut tests, &stability.broken);
        }
        tests
    };
    let settings = &setup.context.settings;
    let result = match settings.engine {
        Engine::Fast | Engine::Selective => fast::measure(setup, parents, stable(out), out),
        Engine::Reference => reference::measure(setup, stable(out), out),
    };
    let is_over = matches!(result, Err(Error::Interrupted | Error::Unstable(_)));
    if out.stability.is_some() && out.faults.is_none() && !is_over {
        let mut found = faults::Failures::default();
        if !setup.target.subject.faulty.is_empty() {
            let tests = stable(out);
            let compilation = out.compilation.clone().unwrap_or_default();
            found = out.timed("faults", || faults::find(build, &compilation, &tests))?;
            let broken = out.stability.iter().flat_map(|it| &it.broken).chain(known);
            found
                .incompatible
                .extend(faults::lacking_in_fixed(all, broken));
        }
        out.faults = Some(found.revealing);
        out.incompatible = found.incompatible;
    }
    result?;
    let mut records = records(setup, all, known, out);
    if settings.full_matrix {
        let tests = stable(out);
        let explained = out.timed("traces", || {
            let hits_by_test = reference::hits_by_test(setup, &tests)?;
            traces::explain(setup.context, setup.target, &hits_by_test)
        });
        match explained {
            Ok(found) => traces::attach(found, &mut records),
            Err(error @ (Error::Interrupted | Error::Unstable(_))) => return Err(error),
            // No count depends on the traces, so the verdicts are worth keeping without them.
            Err(failure) => drop(out.fallbacks.insert(format!("no traces: {failure}"), 1)),
        }
    }
    out.tests = Some(records);
    Ok(())
}

fn records(
    setup: &TestSetup<'_>,
    all: &[TestMethod],
    known: &[BrokenTest],
    out: &Measurement,
) -> Vec<TestRecord> {
    let broken = out.stability.iter().flat_map(|found| &found.broken);
    let broken: HashSet<_> = broken.chain(known).map(|broken| &broken.test).collect();
    let failing: HashSet<_> = out.faults.iter().flatten().map(|it| &it.test).collect();
    let incompatible: HashSet<_> = out.incompatible.iter().map(|it| &it.test).collect();
    let record = |test: &TestMethod| {
        let by = |names: &HashSet<&String>| match names.contains(&test.declared()) {
            true => TestStatus::Fails,
            false => TestStatus::Passes,
        };
        let mut record = TestRecord::new(test.name(), by(&broken));
        let tried =
            record.standing == TestStatus::Passes && !setup.target.subject.faulty.is_empty();
        record.on_faulty = tried.then(|| match incompatible.contains(&test.declared()) {
            true => TestStatus::Undecided,
            false => by(&failing),
        });
        record
    };
    all.iter().map(record).collect()
}
