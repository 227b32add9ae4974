//! One compiled suite against one target: what either engine is given.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tiltyard_files::At;

use crate::{BrokenTest, Error, Jdk, Measurer, Suite, Target};

/// How often in a row the stable tests must pass.
pub(crate) const STABLE_RUNS: usize = 5;

/// Linux takes no argument of over 128 KiB.
const LONGEST_CLASSPATH: usize = 100_000;

pub(crate) struct Trial<'a> {
    pub(crate) measurer: &'a Measurer,
    pub(crate) jdk: &'a Jdk,
    pub(crate) target: &'a Target,
    pub(crate) suite: &'a Suite,
    /// The compiled tests and the subject, then the libraries.
    pub(crate) classpath: ClassPath,
    /// What that leads to without naming it.
    pub(crate) referred: Vec<Utf8PathBuf>,
    /// How many of its entries come before the libraries.
    own: usize,
    /// Whether the tests or the class name a random generator or a clock.
    pub(crate) names_chance: bool,
    /// More options for its JVMs.
    pub(crate) options: Vec<String>,
    /// The frameworks that the tests use, by their names in `WarmUp.java`.
    pub(crate) frameworks: Vec<&'static str>,
}

pub(crate) struct ClassPath {
    pub(crate) entries: Vec<Utf8PathBuf>,
    /// As `-cp` takes them.
    pub(crate) joined: String,
    /// The folder of the jar that stands for the entries, if they cannot be joined.
    pub(crate) pathing: Option<Utf8TempDir>,
}

impl ClassPath {
    pub(crate) fn new(measurer: &Measurer, entries: Vec<Utf8PathBuf>) -> Result<Self, Error> {
        let names: Vec<_> = entries.iter().map(|entry| entry.as_str()).collect();
        let mut joined = names.join(":");
        let mut pathing = None;
        if joined.len() > LONGEST_CLASSPATH || names.iter().any(|name| name.contains(':')) {
            let jar = pathing
                .insert(measurer.scratch()?)
                .path()
                .join("classpath.jar");
            measurer.analyse::<bool>("pathing", &json!({ "entries": entries, "out": jar }))?;
            joined = jar.into();
        }
        Ok(Self {
            entries,
            joined,
            pathing,
        })
    }
}

/// Copies a class path entry into `dir` under its own name, by which tests may look for it.
pub(crate) fn copy_entry(entry: &Utf8Path, dir: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    let copy = dir.join(entry.file_name().unwrap_or("classes"));
    tiltyard_files::copy(&entry.canonicalize_utf8().at(entry)?, &copy)?;
    Ok(copy)
}

impl<'a> Trial<'a> {
    pub(crate) fn new(
        measurer: &'a Measurer,
        jdk: &'a Jdk,
        target: &'a Target,
        suite: &'a Suite,
        own: &[Utf8PathBuf],
        libraries: &[Utf8PathBuf],
    ) -> Result<Self, Error> {
        let entries = [own, libraries].concat();
        let is_ours = |entry: &&Utf8PathBuf| entry.starts_with(measurer.toolkit().dir());
        Ok(Self {
            measurer,
            jdk,
            target,
            suite,
            referred: crate::referred(entries.iter().filter(|entry| !is_ours(entry))),
            classpath: ClassPath::new(measurer, entries)?,
            own: own.len(),
            names_chance: false,
            options: Vec::new(),
            frameworks: Vec::new(),
        })
    }

    /// The same tests, with other classes before the subject's.
    pub(crate) fn with(&self, first: &[Utf8PathBuf]) -> Result<Self, Error> {
        let (tests, rest) = self.own().split_at(1);
        let own = [tests, first, rest].concat();
        let trial = Self::new(
            self.measurer,
            self.jdk,
            self.target,
            self.suite,
            &own,
            self.libraries(),
        )?;
        Ok(Self {
            names_chance: self.names_chance,
            frameworks: self.frameworks.clone(),
            ..trial
        })
    }

    /// The entries of the tests and of the subject.
    pub(crate) fn own(&self) -> &[Utf8PathBuf] {
        &self.classpath.entries[..self.own]
    }

    /// JUnit's entries, and the tool's.
    pub(crate) fn libraries(&self) -> &[Utf8PathBuf] {
        &self.classpath.entries[self.own..]
    }

    /// What its tests must not read, unless it is on their class path.
    pub(crate) fn hidden(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.suite.hidden.iter().chain(&self.target.subject.faulty)
    }

    /// The folder whose files the tests find in their working directory.
    pub(crate) fn files(&self) -> Option<&Utf8Path> {
        self.suite.files.as_deref()
    }
}

/// A test method as JUnit runs it on one class.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Test {
    /// The class that JUnit is given: `class`, or one that it is nested in.
    #[serde(default)]
    pub(crate) top: String,
    #[serde(default)]
    pub(crate) class: String,
    /// With its parameters, if another test has the same name.
    pub(crate) method: String,
    /// The method as the runner knows it.
    pub(crate) signature: String,
    /// The annotation that makes it a test of a framework that we do not run.
    pub(crate) unsupported: Option<String>,
    /// Differs from `class` if the method is inherited.
    pub(crate) declarer: String,
    /// 4, which runs JUnit 3's tests too, or 5.
    pub(crate) junit: u8,
    /// Its place among all the suite's tests, which it keeps when others are discarded.
    #[serde(skip)]
    pub(crate) id: usize,
    /// The same of the first test of its class.
    #[serde(skip)]
    pub(crate) class_id: usize,
}

impl Test {
    pub(crate) fn name(&self) -> String {
        format!("{}#{}", self.class, self.method)
    }

    /// A declared test is one test, however many classes inherit it.
    pub(crate) fn declared(&self) -> String {
        format!("{}#{}", self.declarer, self.method)
    }
}

/// Gives all of a suite's tests their ids.
pub(crate) fn number(tests: &mut [Test]) {
    let mut id = 0;
    for class in tests.chunk_by_mut(|a, b| a.class == b.class && a.junit == b.junit) {
        let class_id = id;
        for test in class {
            test.id = id;
            test.class_id = class_id;
            id += 1;
        }
    }
}

/// The name of one test, or of the class of several.
pub(crate) fn name(tests: &[Test], range: &Range<usize>) -> Option<String> {
    match tests.get(range.clone())? {
        [test] => Some(test.name()),
        several => several.first().map(|test| test.top.clone()),
    }
}

/// The declared tests that went wrong, by name, each with its first fault.
pub(crate) fn blame(
    tests: &[Test],
    faults: impl IntoIterator<Item = (Range<usize>, String)>,
) -> Vec<BrokenTest> {
    let mut reasons = HashMap::new();
    for (range, reason) in faults {
        for test in tests.get(range).unwrap_or_default() {
            reasons
                .entry(test.declared())
                .or_insert_with(|| reason.clone());
        }
    }
    let mut broken: Vec<_> = reasons
        .into_iter()
        .map(|(test, reason)| BrokenTest { test, reason })
        .collect();
    broken.sort_by(|a, b| a.test.cmp(&b.test));
    broken
}

pub(crate) fn discard(tests: &mut Vec<Test>, broken: &[BrokenTest]) {
    let names: HashSet<_> = broken.iter().map(|broken| &broken.test).collect();
    tests.retain(|test| !names.contains(&test.declared()));
}
