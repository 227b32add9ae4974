//! Step 1: compiling a suite, and finding and counting its tests.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::json;
use tiltyard_files::At;

use crate::outline::outline;
use crate::suite::{self, Sources};
use crate::surroundings::Surroundings;
use crate::trial::{self, Test};
use crate::{BrokenTest, Compilation, Error, Measurer};

const RUNNERS_PACKAGES: [&str; 4] = [
    "tiltyard.fast.",
    "tiltyard.reference.",
    "tiltyard.runner.",
    "org.jacoco.tiltyard.",
];
const TAKEN: [ErrorKind; 3] = [
    ErrorKind::AlreadyExists,
    ErrorKind::IsADirectory,
    ErrorKind::NotADirectory,
];
const JUNITS_PACKAGES: [&str; 4] = ["org.junit.", "junit.", "org.hamcrest.", "org.opentest4j."];

/// What came of some source files.
#[derive(Debug, Deserialize)]
#[non_exhaustive]
pub struct CompilerOutput {
    /// The compiler's first messages, for each file that does not compile.
    pub dropped: BTreeMap<Utf8PathBuf, Vec<String>>,
    /// The source file of each class.
    pub classes: BTreeMap<String, Utf8PathBuf>,
}

impl Measurer {
    /// Compiles as many of the files as can be into the folder `out`, which is on the class path
    /// too, for a Java `release` that the lab's JDK knows.
    pub fn compile(
        &self,
        files: &[Utf8PathBuf],
        classpath: &[Utf8PathBuf],
        release: u32,
        out: &Utf8Path,
    ) -> Result<CompilerOutput, Error> {
        let jdk = self.jdk();
        let mut options = jdk.release_options(release);
        options.push("-g".into());
        let request =
            json!({ "files": files, "classpath": classpath, "out": out, "options": options });
        self.call(jdk, "compile", &request)
    }
}

/// One class; see `Discover.java`.
#[derive(Deserialize)]
struct Found {
    declared: Vec<Test>,
    groups: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    top: String,
    name: String,
    tests: Vec<Test>,
}

/// Fills `out` with what can be compiled and with the resources, and returns the tests to run.
pub(crate) fn compile(
    measurer: &Measurer,
    around: &Surroundings<'_>,
    sources: &Sources,
    class: &str,
    out: &Utf8Path,
) -> Result<(Compilation, Vec<Test>), Error> {
    let mut compilation = Compilation::default();
    if sources.is_too_large {
        compilation.drop_file(".".into(), 0, vec![suite::too_large()], false);
        (compilation.test_classes, compilation.uncompilable) = (1, 1);
    }
    drop_other_languages(sources, &mut compilation)?;
    if sources.files.is_empty() {
        return Ok((compilation, Vec::new()));
    }
    // Impostors go before the compiler sees them, or honest files would be judged against them.
    let (mut files, mut refused) = (Vec::new(), BTreeMap::new());
    for (file, source) in &sources.files {
        match impostor(measurer, file, &source.outline.types, class)? {
            Some(reason) => drop(refused.insert(file.clone(), vec![reason])),
            None => files.push(file),
        }
    }
    let classpath = around.classpath();
    let request = json!({ "files": files, "classpath": classpath, "out": out });
    let CompilerOutput {
        dropped,
        mut classes,
    } = measurer.call(around.jdk, "compile", &request)?;
    refused.extend(dropped);
    drop_refused(sources, refused, &mut compilation);

    let visible = [vec![out.to_owned()], classpath].concat();
    let request = json!({ "classes": Vec::from_iter(classes.keys()), "classpath": visible });
    let found: Vec<Found> = measurer.analyse("discover", &request)?;
    let unsupported = count(sources, classes.values().zip(&found), &mut compilation);
    classes.retain(|_, file| !unsupported.contains(file));
    compilation.dropped.sort_by(|a, b| a.file.cmp(&b.file));
    copy_resources(sources, out)?;

    let mut tests = Vec::new();
    for group in found.into_iter().flat_map(|class| class.groups) {
        // Tests inherited from the subject's own test classes are not the tool's work.
        let own = (group.tests.into_iter()).filter(|test| classes.contains_key(&test.declarer));
        tests.extend(own.map(|test| Test {
            top: group.top.clone(),
            class: group.name.clone(),
            ..test
        }));
    }
    // The order in which they run: JUnit 5 first, and classes by name.
    tests.sort_by(|a, b| b.junit.cmp(&a.junit).then_with(|| a.top.cmp(&b.top)));
    trial::number(&mut tests);
    Ok((compilation, tests))
}

/// The tests of other frameworks, in files that have JUnit's too.
pub(crate) fn unsupported(tests: &[Test]) -> Vec<BrokenTest> {
    let reasons = tests
        .iter()
        .enumerate()
        .filter_map(|(place, test)| Some((place..place + 1, not_run(test.unsupported.as_ref()?))));
    trial::blame(tests, reasons)
}

fn not_run(annotation: &str) -> String {
    format!("only JUnit's tests are run, and not those marked @{annotation}")
}

/// Counts the tests of the files that compiled. Those without any of JUnit's are dropped, and returned.
fn count<'a>(
    sources: &Sources,
    classes: impl Iterator<Item = (&'a Utf8PathBuf, &'a Found)>,
    compilation: &mut Compilation,
) -> Vec<Utf8PathBuf> {
    let mut by_file: BTreeMap<_, Vec<&Test>> = BTreeMap::new();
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

/// Files with the compiler's messages, which go after any likelier cause.
fn drop_refused(
    sources: &Sources,
    refused: BTreeMap<Utf8PathBuf, Vec<String>>,
    compilation: &mut Compilation,
) {
    let processed = sources.files.values().find_map(|source| source.processed);
    for (file, mut messages) in refused {
        let source = sources.files.get(&file);
        let cause = match source.is_some_and(|source| source.names_testng) {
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

/// A file without tests is only a resource, such as a script that a test reads.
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
            Err(cause) if TAKEN.contains(&cause.kind()) => {}
            other => drop(other.at(&copy)?),
        }
    }
    Ok(())
}

/// Why a file may not be compiled, if it would take the place of a class that is not the suite's.
fn impostor(
    measurer: &Measurer,
    file: &Utf8Path,
    types: &[String],
    class: &str,
) -> Result<Option<String>, Error> {
    if file.file_name() == Some("module-info.java") {
        return Ok(Some("tests run on the class path, not as a module".into()));
    }
    let outer = class.split('$').next().unwrap_or(class);
    for name in types {
        if name == outer || name == class {
            return Ok(Some(format!(
                "it declares its own {name}, the class under test"
            )));
        }
        let within = |packages: [&str; 4]| packages.iter().any(|package| name.starts_with(package));
        let in_junit = || {
            let jars = [&measurer.toolkit().junit[..], &measurer.toolkit().jupiter].concat();
            measurer.locate(&jars, &(name.replace('.', "/") + ".class"))
        };
        if within(RUNNERS_PACKAGES) || within(JUNITS_PACKAGES) && !in_junit()?.is_empty() {
            return Ok(Some(format!(
                "it declares its own {name}, which is part of the test framework"
            )));
        }
    }
    Ok(None)
}
