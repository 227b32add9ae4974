//! The order of a measurement's stages, whichever engine does them.

use camino::{Utf8Path, Utf8PathBuf};

use crate::checkpoint::Checkpoint;
use crate::compile::compile;
use crate::suite::Sources;
use crate::trial::{self, Test, Trial};
use crate::{
    Broken, Engine, Error, Jdk, Judgement, Lab, Measurement, Suite, Target, fast, reference,
};

pub(crate) fn measure(
    lab: &Lab,
    target: &Target,
    suite: &Suite,
    out: &mut Measurement,
) -> Result<(), Error> {
    let sources = Sources::read(suite)?;
    let (jdk, classpath) = surroundings(lab, target, suite, &sources)?;
    (out.jdk, out.jvm_options) = (Some(jdk.clone()), &crate::settings::PINNED);
    let classes = lab.scratch()?;
    let checkpoint = Checkpoint {
        lab,
        jdk,
        target,
        suite,
        classes: classes.path(),
    };
    let tests = match checkpoint.restore(out) {
        Some(tests) => tests,
        None => {
            let (compilation, tests) = out.timed("compile", || {
                compile(
                    lab,
                    jdk,
                    &sources,
                    &target.subject.class,
                    &classpath,
                    classes.path(),
                )
            })?;
            out.compilation = Some(compilation);
            tests
        }
    };
    let result = trial(lab, jdk, target, suite, classes.path(), classpath)
        .and_then(|trial| run(&trial, &tests, out));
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
    let sources = Sources::read(suite)?;
    let (jdk, classpath) = surroundings(lab, target, suite, &sources)?;
    let classes = lab.scratch()?;
    let (_, mut tests) = compile(
        lab,
        jdk,
        &sources,
        &target.subject.class,
        &classpath,
        classes.path(),
    )?;
    trial::discard(&mut tests, broken);
    reference::audit(
        &trial(lab, jdk, target, suite, classes.path(), classpath)?,
        &tests,
        mutants,
    )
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
    if settings.full_matrix && result.is_ok() {
        out.stable_tests = Some(stable(out).iter().map(Test::name).collect());
    }
    result
}

fn trial<'a>(
    lab: &'a Lab,
    jdk: &'a Jdk,
    target: &'a Target,
    suite: &'a Suite,
    classes: &Utf8Path,
    mut classpath: Vec<Utf8PathBuf>,
) -> Result<Trial<'a>, Error> {
    classpath.insert(0, classes.to_owned());
    Trial::new(lab, jdk, target, suite, classpath)
}

/// The JDK, and the class path in its order: the subject, JUnit, the tool's entries.
fn surroundings<'a>(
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
