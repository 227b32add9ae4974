//! Step 1: compiling a suite, and finding and counting its tests.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::json;

use crate::error::At;
use crate::outline::{Outline, outline};
use crate::trial::Test;
use crate::{Compilation, Dropped, Error, Jdk, Lab};

const MOST_FILES: usize = 100_000;
const MOST_BYTES: u64 = 2 << 30;

/// The sources of a test suite, and what they need besides the subject and JUnit.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Suite {
    /// Every `.java` file below it takes part. Links are not followed, and it need not exist.
    pub dir: Utf8PathBuf,
    /// Names of files that take no part.
    pub ignored: Vec<String>,
    /// Extra folders and jars, by absolute path.
    pub classpath: Vec<Utf8PathBuf>,
    /// A folder whose files the tests find in their working directory.
    pub files: Option<Utf8PathBuf>,
}

impl Suite {
    /// The sources below `dir`.
    pub fn new(dir: impl Into<Utf8PathBuf>) -> Self {
        Self {
            dir: dir.into(),
            ignored: Vec::new(),
            classpath: Vec::new(),
            files: None,
        }
    }
}

/// A suite's source files.
pub(crate) struct Sources {
    root: Utf8PathBuf,
    files: Vec<Utf8PathBuf>,
}

#[derive(Deserialize)]
struct Compiled {
    dropped: BTreeMap<Utf8PathBuf, Vec<String>>,
    classes: BTreeMap<String, Utf8PathBuf>,
}

#[derive(Deserialize)]
struct Found {
    name: String,
    declared: Vec<String>,
    runs: BTreeMap<String, String>,
    jupiter: bool,
}

impl Sources {
    pub(crate) fn of(suite: &Suite) -> Result<Self, Error> {
        let root = camino::absolute_utf8(&suite.dir).at(&suite.dir)?;
        let (mut files, mut bytes) = (Vec::new(), 0);
        let tree = walkdir::WalkDir::new(&root).follow_root_links(false);
        for entry in tree
            .into_iter()
            .take_while(|_| root.is_dir() && !root.is_symlink())
        {
            let entry = entry.at(&root)?;
            let Some(path) = Utf8Path::from_path(entry.path()) else {
                continue;
            };
            let ignored = suite
                .ignored
                .iter()
                .any(|name| path.file_name() == Some(name));
            if entry.file_type().is_file() && path.extension() == Some("java") && !ignored {
                bytes += entry.metadata().at(path)?.len();
                files.push(path.to_owned());
            }
            if files.len() > MOST_FILES || bytes > MOST_BYTES {
                let limit = format!("{MOST_FILES} files or {} GiB", MOST_BYTES >> 30);
                return Err(Error::Measuring(format!(
                    "{root} holds more than {limit} of Java source"
                )));
            }
        }
        files.sort();
        Ok(Self { root, files })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Compiles what can be compiled into `out`, and returns the tests to run, classes by name.
    pub(crate) fn compile(
        &self,
        lab: &Lab,
        jdk: &Jdk,
        class: &str,
        classpath: &[Utf8PathBuf],
        out: &Utf8Path,
    ) -> Result<(Compilation, Vec<Test>), Error> {
        if self.is_empty() {
            return Ok(Default::default());
        }
        // Impostors go before the compiler sees them, or honest files would be judged against them.
        let mut dropped = BTreeMap::new();
        for file in &self.files {
            if let Some(reason) = impostor(lab, file, class)? {
                dropped.insert(file.clone(), vec![reason]);
            }
        }
        let files: Vec<_> = self
            .files
            .iter()
            .filter(|file| !dropped.contains_key(*file))
            .collect();
        let request = json!({ "files": files, "classpath": classpath, "out": out });
        let compiled: Compiled = lab.call(jdk, "compile", &request)?;
        dropped.extend(compiled.dropped);

        let names: Vec<_> = compiled.classes.keys().collect();
        let visible: Vec<_> = [out]
            .into_iter()
            .chain(classpath.iter().map(AsRef::as_ref))
            .collect();
        let found: Vec<Found> = lab.analyse(
            "discover",
            &json!({ "classes": names, "classpath": visible }),
        )?;
        if let Some(class) = found.iter().find(|class| class.jupiter) {
            return Err(Error::Measuring(format!(
                "{} has JUnit 5 tests, which cannot be run yet",
                class.name
            )));
        }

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
            let tests = read(&file)?.tests;
            compilation.tests += tests;
            compilation.test_classes += usize::from(tests > 0);
            compilation.uncompilable += usize::from(tests > 0);
            let file = file.strip_prefix(&self.root).unwrap_or(&file).to_string();
            compilation.dropped.push(Dropped { file, messages });
        }
        // Tests inherited from the subject's own test classes are not the tool's work.
        let tests = found.iter().flat_map(|class| {
            let own = class
                .runs
                .iter()
                .filter(|(_, declarer)| compiled.classes.contains_key(*declarer));
            own.map(|(method, declarer)| Test {
                class: class.name.clone(),
                method: method.clone(),
                declarer: declarer.clone(),
            })
        });
        Ok((compilation, tests.collect()))
    }
}

fn read(file: &Utf8Path) -> Result<Outline, Error> {
    Ok(outline(&String::from_utf8_lossy(&fs::read(file).at(file)?)))
}

/// Why a file may not be compiled, if it would take the place of a class that is not the suite's.
fn impostor(lab: &Lab, file: &Utf8Path, class: &str) -> Result<Option<String>, Error> {
    if file.file_name() == Some("module-info.java") {
        return Ok(Some("tests run on the class path, not as a module".into()));
    }
    let outer = class.split('$').next().unwrap_or(class);
    for name in read(file)?.types {
        if name == outer || name == class {
            return Ok(Some(format!(
                "it declares its own {name}, the class under test"
            )));
        }
        let ours = [
            "tiltyard.fast.",
            "tiltyard.reference.",
            "tiltyard.runner.",
            "org.jacoco.tiltyard.",
        ];
        let of_junit = ["org.junit.", "junit.", "org.hamcrest."]
            .iter()
            .any(|p| name.starts_with(p));
        if ours.iter().any(|package| name.starts_with(package))
            || of_junit
                && !lab
                    .locate(&lab.toolkit().junit, &(name.replace('.', "/") + ".class"))?
                    .is_empty()
        {
            return Ok(Some(format!(
                "it declares its own {name}, which is part of the test framework"
            )));
        }
    }
    Ok(None)
}
