//! The order of a measurement's stages, whichever engine does them.

use std::collections::HashSet;

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;

use crate::checkpoint::Checkpoint;
use crate::compile::compile;
use crate::suite::Sources;
use crate::trial::{self, Test, Trial};
use crate::{
    Broken, Compilation, Engine, Error, Jdk, Judgement, Lab, Measurement, Standing, Suite, Target,
    TestRecord, fast, reference, trace,
};

/// A suite's sources, with all that they are compiled and run with.
struct Workbench<'a> {
    lab: &'a Lab,
    target: &'a Target,
    suite: &'a Suite,
    jdk: &'a Jdk,
    sources: Sources,
    classpath: Vec<Utf8PathBuf>,
    classes: Utf8TempDir,
}

impl<'a> Workbench<'a> {
    fn new(lab: &'a Lab, target: &'a Target, suite: &'a Suite) -> Result<Self, Error> {
        let sources = Sources::read(suite)?;
        let (jdk, classpath) = surroundings(lab, target, suite, &sources)?;
        Ok(Self {
            lab,
            target,
            suite,
            jdk,
            sources,
            classpath,
            classes: lab.scratch()?,
        })
    }

    fn compile(&self) -> Result<(Compilation, Vec<Test>), Error> {
        let (class, out) = (&self.target.subject.class, self.classes.path());
        compile(
            self.lab,
            self.jdk,
            &self.sources,
            class,
            &self.classpath,
            out,
        )
    }

    fn trial(&self) -> Result<Trial<'a>, Error> {
        let entries = [&[self.classes.path().to_owned()], &self.classpath[..]].concat();
        let mut trial = Trial::new(self.lab, self.jdk, self.target, self.suite, entries)?;
        let sources = || self.sources.files.values();
        let uses_jupiter = sources().any(|file| file.names_jupiter);
        trial.frameworks.push(if uses_jupiter { "5" } else { "4" });
        if sources().any(|file| file.names_mockito) {
            trial.frameworks.push("mockito");
        }
        if sources().any(|file| file.names_evosuite) {
            trial.frameworks.push("evosuite");
        }
        Ok(trial)
    }
}

pub(crate) fn measure(
    lab: &Lab,
    target: &Target,
    suite: &Suite,
    out: &mut Measurement,
) -> Result<(), Error> {
    let bench = Workbench::new(lab, target, suite)?;
    (out.jdk, out.jvm_options) = (Some(bench.jdk.clone()), &crate::settings::PINNED);
    let checkpoint = Checkpoint {
        lab,
        jdk: bench.jdk,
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
    let result = bench.trial().and_then(|trial| run(&trial, &tests, out));
    if result.is_err() {
        // Without it, the next call only does more.
        let _ = checkpoint.save(out, tests);
    }
    result
}

pub(crate) fn audit(
    lab: &Lab,
    target: &Target,
    suite: &Suite,
    broken: &[Broken],
    mutants: &[usize],
) -> Result<Vec<Judgement>, Error> {
    let bench = Workbench::new(lab, target, suite)?;
    let (_, mut tests) = bench.compile()?;
    trial::discard(&mut tests, broken);
    reference::audit(&bench.trial()?, &tests, mutants)
}

/// Each engine does the stages that `out` lacks.
fn run(trial: &Trial<'_>, all: &[Test], out: &mut Measurement) -> Result<(), Error> {
    let stable = |out: &Measurement| {
        let mut tests = all.to_vec();
        trial::discard(
            &mut tests,
            out.stability.as_ref().map_or(&[], |found| &found.broken),
        );
        tests
    };
    let settings = trial.lab.settings();
    let mut result = Ok(());
    if settings.engine == Engine::Fast {
        match fast::measure(trial, stable(out), out) {
            Ok(fast::Finish::ControlFailed(reason)) => {
                out.fallbacks.insert(reason, 1);
                out.engine = Engine::Reference;
            }
            other => result = other.map(drop),
        }
    }
    if out.engine == Engine::Reference {
        result = reference::measure(trial, stable(out), out);
    }
    if out.stability.is_some() && out.faults.is_none() && !matches!(result, Err(Error::Interrupted))
    {
        let (tests, faulty) = (stable(out), &trial.target.subject.faulty);
        out.faults = Some(match faulty.is_empty() {
            true => Vec::new(),
            false => out.timed("faults", || {
                reference::failing(&trial.with(faulty)?, &tests)
            })?,
        });
    }
    result?;
    let mut records = records(trial, all, out);
    if settings.full_matrix {
        let tests = stable(out);
        let traces = out.timed("traces", || {
            let footprints = reference::footprints(trial, &tests)?;
            trace::explain(trial.lab, trial.target, &footprints)
        });
        match traces {
            Ok(traces) => trace::attach(traces, &mut records),
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            // No count depends on them, and the verdicts were dear.
            Err(failure) => drop(out.fallbacks.insert(format!("no traces: {failure}"), 1)),
        }
    }
    out.tests = Some(records);
    Ok(())
}

fn records(trial: &Trial<'_>, all: &[Test], out: &Measurement) -> Vec<TestRecord> {
    let broken = out.stability.iter().flat_map(|found| &found.broken);
    let broken: HashSet<_> = broken.map(|broken| &broken.test).collect();
    let failing: HashSet<_> = out.faults.iter().flatten().map(|it| &it.test).collect();
    let record = |test: &Test| {
        let by = |names: &HashSet<&String>| match names.contains(&test.declared()) {
            true => Standing::Fails,
            false => Standing::Passes,
        };
        let mut record = TestRecord::new(test.name(), by(&broken));
        let tried = record.standing == Standing::Passes && !trial.target.subject.faulty.is_empty();
        record.on_faulty = tried.then(|| by(&failing));
        record
    };
    all.iter().map(record).collect()
}

/// The JDK, and the class path in its order: the subject, JUnit, the tool's entries.
pub(crate) fn surroundings<'a>(
    lab: &'a Lab,
    target: &Target,
    suite: &Suite,
    sources: &Sources,
) -> Result<(&'a Jdk, Vec<Utf8PathBuf>), Error> {
    let extra = if sources.files.is_empty() {
        &[][..]
    } else {
        &suite.classpath
    };
    if let Some(entry) = extra.iter().find(|entry| !entry.exists()) {
        return Err(Error::Measuring(format!(
            "the tool's class path entry {entry} is gone; put it back"
        )));
    }
    let newer_junit = lab.locate(extra, "org/junit/function/ThrowingRunnable.class")?;
    let (junit, others) = extra
        .iter()
        .partition::<Vec<_>, _>(|entry| newer_junit.contains_key(*entry));
    let uses_jupiter = sources.files.values().any(|file| file.names_jupiter);
    let classpath = (target.subject.classpath.iter())
        .chain(junit)
        .chain(&lab.toolkit().junit)
        .chain(lab.toolkit().jupiter.iter().filter(|_| uses_jupiter))
        .chain(others);
    Ok((lab.jdk_for(extra)?, classpath.cloned().collect()))
}
