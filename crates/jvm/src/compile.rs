//! Step 1: compiling a suite, and finding and counting its tests.

use std::collections::{BTreeMap, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::json;

use crate::suite::Sources;
use crate::trial::{self, Test};
use crate::{Compilation, Dropped, Error, Jdk, Lab};

const RUNNERS_PACKAGES: [&str; 4] = [
    "tiltyard.fast.",
    "tiltyard.reference.",
    "tiltyard.runner.",
    "org.jacoco.tiltyard.",
];
const JUNITS_PACKAGES: [&str; 4] = ["org.junit.", "junit.", "org.hamcrest.", "org.opentest4j."];

/// What came of some source files.
#[derive(Debug, Deserialize)]
#[non_exhaustive]
pub struct Compiled {
    /// The compiler's first messages, for each file that does not compile.
    pub dropped: BTreeMap<Utf8PathBuf, Vec<String>>,
    /// The source file of each class.
    pub classes: BTreeMap<String, Utf8PathBuf>,
}

impl Lab {
    /// Compiles as many of the files as can be into the folder `out`, which is on the class path
    /// too, for a Java `release` that the lab's JDK knows.
    pub fn compile(
        &self,
        files: &[Utf8PathBuf],
        classpath: &[Utf8PathBuf],
        release: u32,
        out: &Utf8Path,
    ) -> Result<Compiled, Error> {
        let (jdk, number) = (self.jdk(), release.to_string());
        let options = match jdk.feature() {
            own if own == release => vec!["-g"],
            8 => vec!["-g", "-source", &number, "-target", &number],
            _ => vec!["-g", "--release", &number],
        };
        let request =
            json!({ "files": files, "classpath": classpath, "out": out, "options": options });
        self.call(jdk, "compile", &request)
    }
}

#[derive(Deserialize)]
struct Found {
    name: String,
    declared: Vec<String>,
    runs: BTreeMap<String, String>,
    jupiter: BTreeMap<String, String>,
}

/// Compiles what can be compiled into `out`, and returns the tests to run, classes by name.
pub(crate) fn compile(
    lab: &Lab,
    jdk: &Jdk,
    sources: &Sources,
    class: &str,
    classpath: &[Utf8PathBuf],
    out: &Utf8Path,
) -> Result<(Compilation, Vec<Test>), Error> {
    if sources.files.is_empty() {
        return Ok(Default::default());
    }
    // Impostors go before the compiler sees them, or honest files would be judged against them.
    let (mut files, mut dropped) = (Vec::new(), BTreeMap::new());
    for (file, source) in &sources.files {
        match impostor(lab, file, &source.outline.types, class)? {
            Some(reason) => drop(dropped.insert(file.clone(), vec![reason])),
            None => files.push(file),
        }
    }
    let request = json!({ "files": files, "classpath": classpath, "out": out });
    let compiled: Compiled = lab.call(jdk, "compile", &request)?;
    dropped.extend(compiled.dropped);

    let names: Vec<_> = compiled.classes.keys().collect();
    let visible = [&[out.to_owned()], classpath].concat();
    let found: Vec<Found> = lab.analyse(
        "discover",
        &json!({ "classes": names, "classpath": visible }),
    )?;

    let mut declared: HashMap<&Utf8Path, usize> = HashMap::new();
    for (class, file) in found.iter().zip(compiled.classes.values()) {
        *declared.entry(file).or_default() += class.declared.len();
    }
    let mut compilation = Compilation {
        tests: declared.values().sum(),
        test_classes: declared.values().filter(|&&tests| tests > 0).count(),
        ..Compilation::default()
    };
    for (file, messages) in dropped {
        let tests = sources
            .files
            .get(&file)
            .map_or(0, |source| source.outline.tests);
        compilation.tests += tests;
        compilation.test_classes += usize::from(tests > 0);
        compilation.uncompilable += usize::from(tests > 0);
        let file = file
            .strip_prefix(&sources.root)
            .unwrap_or(&file)
            .to_string();
        compilation.dropped.push(Dropped { file, messages });
    }
    let mut tests = Vec::new();
    for class in found {
        for (junit, runs) in [(4, class.runs), (5, class.jupiter)] {
            // Tests inherited from the subject's own test classes are not the tool's work.
            let own = runs
                .into_iter()
                .filter(|(_, declarer)| compiled.classes.contains_key(declarer));
            tests.extend(own.map(|(method, declarer)| Test {
                class: class.name.clone(),
                method,
                declarer,
                junit,
                id: 0,
                class_id: 0,
            }));
        }
    }
    trial::number(&mut tests);
    Ok((compilation, tests))
}

/// Why a file may not be compiled, if it would take the place of a class that is not the suite's.
fn impostor(
    lab: &Lab,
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
            let jars = [&lab.toolkit().junit[..], &lab.toolkit().jupiter].concat();
            lab.locate(&jars, &(name.replace('.', "/") + ".class"))
        };
        if within(RUNNERS_PACKAGES) || within(JUNITS_PACKAGES) && !in_junit()?.is_empty() {
            return Ok(Some(format!(
                "it declares its own {name}, which is part of the test framework"
            )));
        }
    }
    Ok(None)
}
