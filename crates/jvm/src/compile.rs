//! The first stage of a measurement: compiling a suite, and finding and counting its tests.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::ErrorKind;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::json;
use tiltyard_files::At;
use tiltyard_source::outline;

use crate::class_path::class_file;
use crate::salvage::salvage;
use crate::suite::{self, Sources};
use crate::suite_build::SuiteBuild;
use crate::test_method::{self, TestMethod};
use crate::{BrokenTest, Compilation, CompilerOutput, Error};

const RUNNERS_PACKAGES: [&str; 4] = [
    "tiltyard.fast.",
    "tiltyard.reference.",
    "tiltyard.runner.",
    "org.jacoco.tiltyard.",
];
const NAME_TAKEN: [ErrorKind; 3] = [
    ErrorKind::AlreadyExists,
    ErrorKind::IsADirectory,
    ErrorKind::NotADirectory,
];
const JUNITS_PACKAGES: [&str; 4] = ["org.junit.", "junit.", "org.hamcrest.", "org.opentest4j."];

/// The tests of one compiled class; see `DiscoverTests.java`.
#[derive(Deserialize)]
struct DiscoveredClass {
    declared: Vec<TestMethod>,
    groups: Vec<TestGroup>,
}

#[derive(Deserialize)]
struct TestGroup {
    top: String,
    name: String,
    tests: Vec<TestMethod>,
}

/// Fills the build's folder with what can be compiled and with the resources. Returns the tests to run.
pub(crate) fn compile(build: &SuiteBuild<'_>) -> Result<(Compilation, Vec<TestMethod>), Error> {
    let context = build.context;
    let sources = &build.sources;
    let out = build.classes.path();
    let mut compilation = Compilation::empty();
    if sources.is_too_large {
        compilation.drop_file(".".into(), 0, vec![suite::too_large()], false);
        compilation.test_classes = 1;
        compilation.uncompilable = 1;
    }
    drop_other_languages(sources, &mut compilation)?;
    if sources.files.is_empty() {
        return Ok((compilation, Vec::new()));
    }
    // A file that shadows a class is left out first, or the others would be compiled against it.
    let mut files = Vec::new();
    let mut refused = BTreeMap::new();
    for (file, source) in &sources.files {
        match shadowing(build, file, &source.outline.types)? {
            Some(reason) => drop(refused.insert(file.clone(), vec![reason])),
            None => files.push(file),
        }
    }
    let mut compiled = build.compile(&files, build.suite.encoding.as_deref())?;
    let only_on_faulty = compile_on_faulty(build, &mut compiled)?;

    if context.settings.salvage && !compiled.dropped.is_empty() {
        compilation.add_repairs(salvage(build, &mut compiled)?);
    }
    let mut classes = compiled.classes;
    classes.retain(|_, file| !build.suite.not_run.contains(&sources.name(file)));
    refused.extend(compiled.dropped);
    drop_refused(sources, refused, &mut compilation);

    let visible = [vec![out.to_owned()], build.class_path.all()].concat();
    let request = json!({ "classes": Vec::from_iter(classes.keys()), "classpath": visible });
    let found: Vec<DiscoveredClass> = context.analyse("discover", &request)?;
    let unsupported = count(sources, classes.values().zip(&found), &mut compilation);

    classes.retain(|_, file| !unsupported.contains(file));
    compilation.dropped.sort_by(|a, b| a.file.cmp(&b.file));
    copy_resources(sources, out)?;

    let mut tests = Vec::new();
    for group in found.into_iter().flat_map(|class| class.groups) {
        // Tests inherited from the subject's own test classes are not the tool's work.
        let own = (group.tests.into_iter()).filter(|test| classes.contains_key(&test.declarer));
        tests.extend(own.map(|test| TestMethod {
            top: group.top.clone(),
            class: group.name.clone(),
            compiles_only_on_faulty: only_on_faulty.contains(&test.declarer),
            ..test
        }));
    }
    // The order in which they run: JUnit 5 first, and classes by name.
    tests.sort_by(|a, b| b.junit.cmp(&a.junit).then_with(|| a.top.cmp(&b.top)));
    test_method::number(&mut tests);
    Ok((compilation, tests))
}

/// A tool that has seen only the faulty version cannot know what the fix removes. So its dropped
/// files are compiled against that version, and only the tests that use such a part will fail.
/// Returns the classes of those files.
fn compile_on_faulty(
    build: &SuiteBuild<'_>,
    compiled: &mut CompilerOutput,
) -> Result<HashSet<String>, Error> {
    let subject = &build.target.subject;
    if !subject.is_reproduction || compiled.dropped.is_empty() {
        return Ok(HashSet::new());
    }
    let mut on_faulty = build.against(&subject.faulty)?;
    on_faulty
        .class_path
        .resources
        .push(build.classes.path().to_owned());
    let dropped = Vec::from_iter(compiled.dropped.keys());
    let again = on_faulty.compile(&dropped, build.suite.encoding.as_deref())?;
    tiltyard_files::copy(on_faulty.classes.path(), build.classes.path())?;
    compiled
        .dropped
        .retain(|file, _| again.dropped.contains_key(file));
    let classes = again.classes.keys().cloned().collect();
    compiled.classes.extend(again.classes);
    Ok(classes)
}

/// The tests for other frameworks that share a file with JUnit tests. They count as broken.
pub(crate) fn unsupported(tests: &[TestMethod]) -> Vec<BrokenTest> {
    let reasons = tests
        .iter()
        .enumerate()
        .filter_map(|(index, test)| Some((index..index + 1, not_run(test.unsupported.as_ref()?))));
    test_method::broken_in(tests, reasons)
}

fn not_run(annotation: &str) -> String {
    format!("only JUnit's tests are run, and not those marked @{annotation}")
}

/// Counts the tests of the files that compiled. Drops and returns the files that have only tests
/// for other frameworks.
fn count<'a>(
    sources: &Sources,
    classes: impl Iterator<Item = (&'a Utf8PathBuf, &'a DiscoveredClass)>,
    compilation: &mut Compilation,
) -> Vec<Utf8PathBuf> {
    let mut by_file: BTreeMap<_, Vec<&TestMethod>> = BTreeMap::new();
    for (file, class) in classes.filter(|(_, class)| !class.declared.is_empty()) {
        by_file.entry(file).or_default().extend(&class.declared);
    }
    let mut dropped = Vec::new();
    for (file, tests) in by_file {
        let marks: Option<Vec<_>> = tests.iter().map(|it| it.unsupported.as_ref()).collect();
        if let Some([mark, ..]) = marks.as_deref() {
            compilation.drop_file(sources.name(file), tests.len(), vec![not_run(mark)], true);
            dropped.push(file.clone());
        } else {
            compilation.tests += tests.len();
            compilation.test_classes += 1;
        }
    }
    dropped
}

/// Drops the files that did not compile. If an unsupported library is the likely cause, a line that
/// says so comes before the compiler's messages.
fn drop_refused(
    sources: &Sources,
    refused: BTreeMap<Utf8PathBuf, Vec<String>>,
    compilation: &mut Compilation,
) {
    let processed = sources.files.values().find_map(|source| source.processed);
    for (file, mut messages) in refused {
        let source = sources.files.get(&file);
        let cause = match source.is_some_and(|source| source.uses_testng) {
            true => Some(not_run("org.testng.annotations.Test")),
            false => processed.map(|library| {
                format!("the suite uses {library}, and no annotation processor is run")
            }),
        };
        let is_unsupported = cause.is_some();
        messages.splice(..0, cause);
        let tests = source.map_or(0, |source| source.outline.tests);
        compilation.drop_file(sources.name(&file), tests, messages, is_unsupported);
    }
}

/// Drops Kotlin, Groovy and Scala files that declare tests. Any other is just a resource, such as a
/// script that a test reads.
fn drop_other_languages(sources: &Sources, compilation: &mut Compilation) -> Result<(), Error> {
    let is_code = |file: &&Utf8PathBuf| matches!(file.extension(), Some("kt" | "groovy" | "scala"));
    for file in sources.resources.iter().filter(is_code) {
        let path = sources.root.join(file);
        let bytes = fs::read(&path).at(&path)?;
        let text = String::from_utf8_lossy(&bytes);
        let of_spock = text
            .contains("spock.lang")
            .then(|| text.matches("def \"").count());
        let tests = of_spock.unwrap_or_else(|| outline(&text).tests);
        if tests > 0 {
            let reason = "only tests in Java are compiled".into();
            compilation.drop_file(file.to_string(), tests, vec![reason], true);
        }
    }
    Ok(())
}

fn copy_resources(sources: &Sources, out: &Utf8Path) -> Result<(), Error> {
    for file in &sources.resources {
        let copy = out.join(file);
        let made = fs::create_dir_all(copy.with_file_name(""));
        match made.and_then(|()| fs::copy(sources.root.join(file), &copy)) {
            // A class file or a package has its name.
            Err(cause) if NAME_TAKEN.contains(&cause.kind()) => {}
            other => drop(other.at(&copy)?),
        }
    }
    Ok(())
}

/// Why a file may not be compiled, if it would take the place of a class that is not the suite's.
fn shadowing(
    build: &SuiteBuild<'_>,
    file: &Utf8Path,
    types: &[String],
) -> Result<Option<String>, Error> {
    if file.file_name() == Some("module-info.java") {
        return Ok(Some("tests run on the class path, not as a module".into()));
    }
    for name in types {
        let is_declared = |class: &str| class == name || class.split('$').next() == Some(name);
        if build.target.subject.all().any(is_declared) {
            let reason = format!("it declares its own {name}, the class under test");
            return Ok(Some(reason));
        }
        let within = |packages: [&str; 4]| packages.iter().any(|package| name.starts_with(package));
        let in_junit = || {
            let context = build.context;
            let jars = [&context.toolkit.junit[..], &context.toolkit.jupiter].concat();
            context.locate(&jars, &class_file(name))
        };
        if within(RUNNERS_PACKAGES) || within(JUNITS_PACKAGES) && !in_junit()?.is_empty() {
            let reason = format!("it declares its own {name}, which is part of the test framework");
            return Ok(Some(reason));
        }
    }
    Ok(None)
}
