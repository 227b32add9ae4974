//! The stage that runs the stable tests on the subject's faulty version.

use std::collections::HashSet;

use crate::class_path::class_file;
use crate::incompatible::lacks_something;
use crate::run::{self, FreshJvm, TestRunner};
use crate::salvage::salvage;
use crate::setup::TestSetup;
use crate::suite_build::SuiteBuild;
use crate::target::ClassVersion;
use crate::test_method::TestMethod;
use crate::unstable::STABLE_RUNS;
use crate::version_copy::VersionCopy;
use crate::{BrokenTest, ClassUnderTest, Compilation, CompilerOutput, Error, repeat};

/// The stable tests that fail on the faulty version.
#[derive(Default)]
pub(crate) struct Failures {
    pub(crate) revealing: Vec<BrokenTest>,
    /// Those that need something which only the fixed version has.
    pub(crate) incompatible: Vec<BrokenTest>,
}

/// How often a failure on the faulty version must repeat.
pub(crate) fn repeats(subject: &ClassUnderTest, uses_randomness: bool) -> usize {
    match subject.is_reproduction {
        true => STABLE_RUNS - 1,
        false => repeat::times(uses_randomness),
    }
}

/// `build` has the stable `tests`, compiled against the fixed version as `compilation` says.
pub(crate) fn find(
    build: &SuiteBuild<'_>,
    compilation: &Compilation,
    tests: &[TestMethod],
) -> Result<Failures, Error> {
    if tests.is_empty() {
        return Ok(Failures::default());
    }
    let subject = &build.target.subject;
    let faulty = VersionCopy::of_faulty(build.context, subject)?;
    let mut on_faulty = build.against(&faulty.classpath)?;
    let mut compiled = recompile(&mut on_faulty, build, compilation)?;
    let setup = TestSetup::new(&on_faulty)?;
    let mut failing = failures(&setup, tests)?;
    for _ in 0..repeats(subject, setup.uses_randomness()) {
        if !failing.is_empty() {
            let again = names(failures(&setup, tests)?);
            failing.retain(|it| again.contains(&it.test));
        }
    }
    if failing.is_empty() {
        return Ok(Failures::default());
    }

    if let Some(fixed) = VersionCopy::of_fixed(build.context, subject)? {
        let moved = build.against(&fixed.classpath)?;
        tiltyard_files::copy(build.classes.path(), moved.classes.path())?;
        let noticing = names(failures(&TestSetup::new(&moved)?, tests)?);
        failing.retain(|it| !noticing.contains(&it.test));
    }
    let is_of_suite = |class: &str| build.classes.path().join(class_file(class)).is_file();
    let (mut incompatible, mut revealing): (Vec<_>, Vec<_>) =
        (failing.into_iter()).partition(|it| lacks_something(&it.reason, is_of_suite));
    incompatible.extend(take_uncompilable(
        &mut revealing,
        &on_faulty,
        &mut compiled,
    )?);
    incompatible.sort_by(|a, b| a.test.cmp(&b.test));
    Ok(Failures {
        revealing,
        incompatible,
    })
}

/// Those of the `broken` tests that were written for the faulty version, and use something that the
/// fix has removed.
pub(crate) fn lacking_in_fixed<'b>(
    all: &[TestMethod],
    broken: impl Iterator<Item = &'b BrokenTest>,
) -> Vec<BrokenTest> {
    let suspects = all.iter().filter(|test| test.compiles_only_on_faulty);
    let suspects: HashSet<_> = suspects.map(TestMethod::declared).collect();
    let lacks = |it: &&BrokenTest| lacks_something(&it.reason, |_| false);
    let broken = broken.filter(|it| suspects.contains(&it.test));
    broken.filter(lacks).cloned().collect()
}

/// Compiles the suite again, since javac copies constants into the tests and chooses among
/// overloads. A file that does not compile now, or was repaired, keeps the classes of `original`.
fn recompile(
    on_faulty: &mut SuiteBuild<'_>,
    original: &SuiteBuild<'_>,
    compilation: &Compilation,
) -> Result<CompilerOutput, Error> {
    let dropped = compilation.dropped.iter().map(|it| &it.file);
    let repaired = compilation.repairs.iter().map(|it| &it.file);
    let not_whole: HashSet<_> = dropped.chain(repaired).collect();
    let sources = &original.sources;
    let mut files = Vec::from_iter(sources.files.keys());
    files.retain(|file| !not_whole.contains(&sources.name(file)));
    // With these in sight, a file is not dropped just because a helper of it is.
    let earlier = original.classes.path();
    on_faulty.class_path.resources.push(earlier.to_owned());
    let compiled = on_faulty.compile(&files, original.suite.encoding.as_deref())?;
    on_faulty.class_path.resources.pop();
    tiltyard_files::copy(earlier, on_faulty.classes.path())?;
    Ok(compiled)
}

/// Takes out the tests that do not compile against the faulty version. Their failures do not always
/// show it, since a test may catch the JVM's error and fail in its own words.
fn take_uncompilable(
    failing: &mut Vec<BrokenTest>,
    on_faulty: &SuiteBuild<'_>,
    compiled: &mut CompilerOutput,
) -> Result<Vec<BrokenTest>, Error> {
    let sources = &on_faulty.sources;
    let refused = Vec::from_iter(compiled.dropped.keys().cloned());
    let refused_file = |test: &BrokenTest| {
        let outer = test.test.split(['#', '$']).next()?;
        let declares = |types: &[String]| types.iter().any(|name| name == outer);
        (refused.iter()).find(|file| declares(&sources.files[*file].outline.types))
    };
    if failing.iter().all(|test| refused_file(test).is_none()) {
        return Ok(Vec::new());
    }
    // Salvage finds the methods that are to blame. What it compiles is never run.
    let repairs = salvage(on_faulty, compiled)?;
    let is_uncompilable = |test: &mut BrokenTest| {
        let Some(file) = refused_file(test) else {
            return false;
        };
        let name = sources.name(file);
        let method = test.test.split(['#', '(']).nth(1).unwrap_or_default();
        compiled.dropped.contains_key(file)
            || repairs.iter().any(|it| it.file == name && it.name == method)
            // The first test of the class got the cause, and the others only hear of its failure.
            || test.reason.contains("java.lang.NoClassDefFoundError")
    };
    Ok(failing.extract_if(.., is_uncompilable).collect())
}

fn failures(setup: &TestSetup<'_>, tests: &[TestMethod]) -> Result<Vec<BrokenTest>, Error> {
    let failures = FreshJvm(setup).all_failures(tests, ClassVersion::Untouched, &[])?;
    Ok(run::broken(tests, &failures))
}

fn names(tests: Vec<BrokenTest>) -> HashSet<String> {
    tests.into_iter().map(|it| it.test).collect()
}
