//! A suite as a tool left it: its source files, and what they need.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use tiltyard_files::At;
use tiltyard_source::{Outline, outline, without_markdown};

use crate::digest::{self, Digests};

use crate::{Error, TestExecutor, Verdict, randomness};

const MOST_FILES: usize = 100_000;
const MOST_BYTES: u64 = 2 << 30;
/// JUGE leaves this file among the tests, and it differs between runs whose suites are the same.
const TIMING: &str = "timing.txt";
/// Libraries whose annotations stand for code that a processor writes.
const PROCESSED: [&str; 6] = [
    "lombok",
    "com.google.auto",
    "org.immutables",
    "org.mapstruct",
    "dagger",
    "io.soabase.recordbuilder",
];

/// The sources of a test suite, and what they need besides the subject and JUnit.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Suite {
    /// Holds the `.java` files and, as resources, any other files. Links are not followed, and the
    /// folder need not exist.
    pub dir: Utf8PathBuf,
    /// The names of files to leave out.
    pub ignored: Vec<String>,
    /// Files that are compiled and whose tests are left out, by their paths within `dir`.
    pub not_run: Vec<String>,
    /// More of javac's options.
    pub compiler_options: Vec<String>,
    /// The encoding of its sources, if it is not UTF-8.
    pub encoding: Option<String>,
    /// More options for the JVMs that run the tests.
    pub jvm_options: Vec<String>,
    /// By a mutant's index, a kill from an earlier measurement, whose test and subject are unchanged.
    pub known_kills: BTreeMap<usize, KnownKill>,
    /// Extra folders and jars, by absolute path.
    pub classpath: Vec<Utf8PathBuf>,
    /// A folder whose files the tests find in their working directory.
    pub files: Option<Utf8PathBuf>,
    /// Whether the tests may use the machine's network.
    pub network: bool,
    /// What the tests may read beside the system, their class path and their own folders.
    pub mounts: Vec<Utf8PathBuf>,
    /// What they may not read, even if it lies in a folder of their class path.
    pub hidden: Vec<Utf8PathBuf>,
    /// A folder in which a measurement that fails leaves its finished stages, and from which the
    /// next one goes on. The caller removes it.
    pub checkpoint: Option<Utf8PathBuf>,
    /// What lists and runs the tests, if they are not JUnit's. Nothing is compiled then.
    pub executor: Option<Arc<dyn TestExecutor>>,
}

/// A kill that need not be tried again, as long as its test is stable and reaches the mutant.
#[derive(Debug, Clone)]
pub struct KnownKill {
    /// As `class#method`.
    pub test: String,
    /// How it killed.
    pub verdict: Verdict,
}

impl Suite {
    /// The sources below `dir`.
    pub fn new(dir: impl Into<Utf8PathBuf>) -> Self {
        Self {
            dir: dir.into(),
            ..Self::default()
        }
    }

    /// The size of its sources. It fails for a suite that is too large to measure.
    pub fn bytes(&self) -> Result<u64, Error> {
        Ok(self.list()?.whole()?.source_bytes)
    }

    /// The files beside its sources that its tests find on the class path, by their paths within it.
    pub fn resources(&self) -> Result<Vec<Utf8PathBuf>, Error> {
        Ok(self.list()?.whole()?.resources)
    }

    pub(crate) fn digest(&self, digests: &Digests) -> Result<String, Error> {
        let listing = self.list()?;
        let root = &listing.root;
        let mut parts = vec![json!(listing.is_too_large)];
        for file in listing.sources.iter().chain(&listing.resources) {
            parts.push(json!([file, digests.of(&root.join(file), false)?]));
        }
        for entry in &self.classpath {
            parts.push(json!([entry.exists(), digests.of(entry, true)?]));
        }
        if let Some(executor) = &self.executor {
            parts.push(json!([executor.identity(), digests.of(root, false)?]));
        }
        parts.extend(self.mounts.iter().map(|path| json!(path)));
        let written = self.files.as_ref().map(|dir| digests.of(dir, false));
        let all = json!([parts, written.transpose()?, self.network]);
        Ok(digest::of_bytes(all.to_string()))
    }

    fn list(&self) -> Result<Listing, Error> {
        let root = camino::absolute_utf8(&self.dir).at(&self.dir)?;
        let mut found = Listing {
            root: root.clone(),
            ..Listing::default()
        };
        let mut bytes = 0;
        let is_real = tiltyard_files::is_real_dir(&root);
        let tree = walkdir::WalkDir::new(&root).into_iter();
        for entry in tree.take_while(|_| is_real) {
            let entry = entry.at(&root)?;
            let path = Utf8Path::from_path(entry.path()).and_then(|it| it.strip_prefix(&root).ok());
            let Some(path) = path.filter(|path| entry.file_type().is_file() && self.takes(path))
            else {
                continue;
            };
            let size = entry.metadata().at(root.join(path))?.len();
            bytes += size;
            if path.extension() == Some("java") {
                found.source_bytes += size;
                found.sources.push(path.to_owned());
            } else {
                found.resources.push(path.to_owned());
            }
            if found.sources.len() + found.resources.len() > MOST_FILES || bytes > MOST_BYTES {
                return Ok(Listing {
                    root,
                    is_too_large: true,
                    ..Listing::default()
                });
            }
        }
        found.sources.sort();
        found.resources.sort();
        Ok(found)
    }

    /// Class files are left out, since one could replace any class, even the one under test.
    fn takes(&self, file: &Utf8Path) -> bool {
        let is_ignored = self.ignored.iter().any(|it| file.file_name() == Some(it));
        !is_ignored && file != TIMING && file.extension() != Some("class")
    }
}

/// A suite's files, in order and by their paths within it.
#[derive(Default)]
struct Listing {
    /// Absolute.
    root: Utf8PathBuf,
    sources: Vec<Utf8PathBuf>,
    resources: Vec<Utf8PathBuf>,
    source_bytes: u64,
    /// Whether the suite exceeds the limits. Then nothing is listed.
    is_too_large: bool,
}

impl Listing {
    fn whole(self) -> Result<Self, Error> {
        match self.is_too_large {
            true => Err(Error::Measuring(format!("{}: {}", self.root, too_large()))),
            false => Ok(self),
        }
    }
}

pub(crate) fn too_large() -> String {
    let gib = MOST_BYTES >> 30;
    format!("the suite holds more than {MOST_FILES} files or {gib} GiB")
}

/// What a suite's files say before they are compiled.
pub(crate) struct Sources {
    pub(crate) root: Utf8PathBuf,
    /// By absolute path.
    pub(crate) files: BTreeMap<Utf8PathBuf, SourceFile>,
    /// By their paths within the suite.
    pub(crate) resources: Vec<Utf8PathBuf>,
    /// Whether the suite exceeds the limits. Then `files` is empty.
    pub(crate) is_too_large: bool,
}

pub(crate) struct SourceFile {
    pub(crate) outline: Outline,
    pub(crate) uses_jupiter: bool,
    uses_mockito: bool,
    uses_evosuite: bool,
    pub(crate) uses_randomness: bool,
    /// A library that it imports, and that needs an annotation processor.
    pub(crate) processed: Option<&'static str>,
    pub(crate) uses_testng: bool,
}

impl Sources {
    /// With `salvage`, a file in Markdown counts by its code alone.
    pub(crate) fn read(suite: &Suite, salvage: bool) -> Result<Self, Error> {
        let listing = suite.list()?;
        let mut files = BTreeMap::new();
        for path in listing.sources.iter().map(|it| listing.root.join(it)) {
            let bytes = fs::read(&path).at(&path)?;
            let text = String::from_utf8_lossy(&bytes);
            let code = salvage.then(|| without_markdown(&text)).flatten();
            let text = code.as_deref().unwrap_or(&text);
            let names = |library: &&str| {
                text.contains(&format!("import {library}."))
                    || text.contains(&format!("@{library}."))
            };
            let source = SourceFile {
                outline: outline(text),
                uses_jupiter: text.contains("org.junit.jupiter"),
                uses_mockito: text.contains("org.mockito"),
                uses_evosuite: text.contains("org.evosuite.runtime"),
                uses_randomness: randomness::is_named_in(text),
                processed: PROCESSED.into_iter().find(names),
                uses_testng: text.contains("org.testng.annotations"),
            };
            files.insert(path, source);
        }
        Ok(Self {
            root: listing.root,
            files,
            resources: listing.resources,
            is_too_large: listing.is_too_large,
        })
    }

    /// A file's path within the suite.
    pub(crate) fn name(&self, file: &Utf8Path) -> String {
        file.strip_prefix(&self.root).unwrap_or(file).to_string()
    }

    /// The frameworks that the tests use, by their names in `WarmUp.java`.
    pub(crate) fn frameworks(&self) -> Vec<&'static str> {
        let any = |names: fn(&SourceFile) -> bool| self.files.values().any(names);
        let mut all = vec![if any(|it| it.uses_jupiter) { "5" } else { "4" }];
        all.extend(any(|it| it.uses_mockito).then_some("mockito"));
        all.extend(any(|it| it.uses_evosuite).then_some("evosuite"));
        all
    }
}
