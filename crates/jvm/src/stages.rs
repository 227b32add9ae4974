//! The order of a measurement's stages, whichever engine does them.

use std::collections::HashSet;

use camino_tempfile::Utf8TempDir;

use crate::checkpoint::Checkpoint;
use crate::compile::{compile, unsupported};
use crate::faulty::Faulty;
use crate::suite::Sources;
use crate::surroundings::Surroundings;
use crate::trial::{self, Test, Trial};
use crate::{
    BrokenTest, Compilation, Engine, Error, Measurement, Measurer, MutantResult, Suite, Target,
    TestRecord, TestStatus, fast, reference, trace, unstable,
};

/// A suite's sources, with all that they are compiled and run with.
struct Workbench<'a> {
    measurer: &'a Measurer,
    target: &'a Target,
    suite: &'a Suite,
    sources: Sources,
    around: Surroundings<'a>,
    classes: Utf8TempDir,
}

impl<'a> Workbench<'a> {
    fn new(measurer: &'a Measurer, target: &'a Target, suite: &'a Suite) -> Result<Self, Error> {
        let sources = Sources::read(suite)?;
        let around = Surroundings::of(measurer, target, suite, &sources)?;
        Ok(Self {
            measurer,
            target,
            suite,
            sources,
            around,
            classes: measurer.scratch()?,
        })
    }

    fn compile(&self) -> Result<(Compilation, Vec<Test>), Error> {
        let (class, out) = (&self.target.subject.class, self.classes.path());
        compile(self.measurer, &self.around, &self.sources, class, out)
    }

    fn trial(&self) -> Result<Trial<'a>, Error> {
        let Surroundings {
            jdk,
            resources,
            subject,
            libraries,
        } = &self.around;
        let own = [&[self.classes.path().to_owned()], &resources[..], subject].concat();
        let mut trial = Trial::new(self.measurer, jdk, self.target, self.suite, &own, libraries)?;
        trial.frameworks = self.sources.frameworks();
        let in_tests = self.sources.files.values().any(|file| file.names_chance);
        // EvoSuite's runtime replaces the generators and the clocks.
        let is_mocked = trial.frameworks.contains(&"evosuite");
        trial.names_chance = !is_mocked && (in_tests || self.target.names_chance());
        Ok(trial)
    }
}

pub(crate) fn measure(
    measurer: &Measurer,
    target: &Target,
    suite: &Suite,
    out: &mut Measurement,
) -> Result<(), Error> {
    let bench = Workbench::new(measurer, target, suite)?;
    (out.jdk, out.jvm_options) = (Some(bench.around.jdk.clone()), &crate::settings::PINNED);
    let checkpoint = Checkpoint {
        measurer,
        jdk: bench.around.jdk,
        target,
        suite,
        classes: bench.classes.path(),
    };
    let tests = match checkpoint.restore(out) {
        Some(tests) => tests,
        None => {
            let (compilation, tests) = out.timed("compile", || bench.compile())?;
            out.compilation = Some(compilation);
            tests
        }
    };
    let result = bench.trial().and_then(|trial| {
        let attempt = |known: &[BrokenTest], out: &mut _| run(&trial, &tests, known, out);
        unstable::measure_without(unsupported(&tests), out, attempt)
    });
    if result.is_err() {
        // Without it, the next call only does more.
        let _ = checkpoint.save(out, tests);
    }
    result
}

pub(crate) fn audit(
    measurer: &Measurer,
    target: &Target,
    suite: &Suite,
    broken: &[BrokenTest],
    mutants: &[usize],
) -> Result<Vec<MutantResult>, Error> {
    let bench = Workbench::new(measurer, target, suite)?;
    let (_, mut tests) = bench.compile()?;
    trial::discard(&mut tests, broken);
    reference::audit(&bench.trial()?, &tests, mutants)
}

/// Each engine does the stages that `out` lacks.
fn run(
    trial: &Trial<'_>,
    all: &[Test],
    known: &[BrokenTest],
    out: &mut Measurement,
) -> Result<(), Error> {
    let stable = |out: &Measurement| {
        let mut tests = all.to_vec();
        trial::discard(&mut tests, known);
        trial::discard(
            &mut tests,
            out.stability.as_ref().map_or(&[], |found| &found.broken),
        );
        tests
    };
    let settings = trial.measurer.settings();
    let result = match settings.engine {
        Engine::Fast => fast::measure(trial, stable(out), out),
        Engine::Reference => reference::measure(trial, stable(out), out),
    };
    let is_over = matches!(result, Err(Error::Interrupted | Error::Unstable(_)));
    if out.stability.is_some() && out.faults.is_none() && !is_over {
        let tests = stable(out);
        out.faults = Some(match trial.target.subject.faulty.is_empty() {
            true => Vec::new(),
            false => out.timed("faults", || {
                let faulty = Faulty::of(trial.measurer, trial.target)?;
                reference::failing(&trial.with(&faulty.classpath)?, &tests)
            })?,
        });
    }
    result?;
    let mut records = records(trial, all, known, out);
    if settings.full_matrix {
        let tests = stable(out);
        let traces = out.timed("traces", || {
            let footprints = reference::footprints(trial, &tests)?;
            trace::explain(trial.measurer, trial.target, &footprints)
        });
        match traces {
            Ok(traces) => trace::attach(traces, &mut records),
            Err(error @ (Error::Interrupted | Error::Unstable(_))) => return Err(error),
            // No count depends on them, and the verdicts were dear.
            Err(failure) => drop(out.fallbacks.insert(format!("no traces: {failure}"), 1)),
        }
    }
    out.tests = Some(records);
    Ok(())
}

fn records(
    trial: &Trial<'_>,
    all: &[Test],
    known: &[BrokenTest],
    out: &Measurement,
) -> Vec<TestRecord> {
    let broken = out.stability.iter().flat_map(|found| &found.broken);
    let broken: HashSet<_> = broken.chain(known).map(|broken| &broken.test).collect();
    let failing: HashSet<_> = out.faults.iter().flatten().map(|it| &it.test).collect();
    let record = |test: &Test| {
        let by = |names: &HashSet<&String>| match names.contains(&test.declared()) {
            true => TestStatus::Fails,
            false => TestStatus::Passes,
        };
        let mut record = TestRecord::new(test.name(), by(&broken));
        let tried =
            record.standing == TestStatus::Passes && !trial.target.subject.faulty.is_empty();
        record.on_faulty = tried.then(|| by(&failing));
        record
    };
    all.iter().map(record).collect()
}
