//! A suite as a tool left it: its source files, and what they need.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use tiltyard_files::At;

use crate::Error;
use crate::Executor;
use crate::digest::{self, Digests};
use crate::outline::{Outline, outline};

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
    /// Whether the tests may use the machine's network.
    pub network: bool,
    /// A folder in which a measurement that fails leaves its finished stages, and from which the
    /// next one goes on. The caller removes it.
    pub checkpoint: Option<Utf8PathBuf>,
    /// What lists and runs the tests, if they are not JUnit's. Nothing is compiled then.
    pub executor: Option<Arc<dyn Executor>>,
}

impl Suite {
    /// The sources below `dir`.
    pub fn new(dir: impl Into<Utf8PathBuf>) -> Self {
        Self {
            dir: dir.into(),
            ignored: Vec::new(),
            classpath: Vec::new(),
            files: None,
            network: false,
            checkpoint: None,
            executor: None,
        }
    }

    /// The size of its sources.
    pub fn bytes(&self) -> Result<u64, Error> {
        Ok(self.list()?.2)
    }

    pub(crate) fn digest(&self, digests: &Digests) -> Result<String, Error> {
        let (root, files, _) = self.list()?;
        let mut parts = Vec::new();
        for file in &files {
            parts.push(json!([
                file.strip_prefix(&root).ok(),
                digests.of(file, false)?
            ]));
        }
        for entry in &self.classpath {
            parts.push(json!([entry.exists(), digests.of(entry, true)?]));
        }
        if let Some(executor) = &self.executor {
            parts.push(json!([executor.identity(), digests.of(&root, false)?]));
        }
        let written = self.files.as_ref().map(|dir| digests.of(dir, false));
        let all = json!([parts, written.transpose()?, self.network]);
        Ok(digest::of_bytes(all.to_string()))
    }

    /// The absolute folder, its source files in order, and their size.
    fn list(&self) -> Result<(Utf8PathBuf, Vec<Utf8PathBuf>, u64), Error> {
        let root = camino::absolute_utf8(&self.dir).at(&self.dir)?;
        let (mut files, mut bytes) = (Vec::new(), 0);
        let real = root.is_dir() && !root.is_symlink();
        for entry in walkdir::WalkDir::new(&root)
            .into_iter()
            .take_while(|_| real)
        {
            let entry = entry.at(&root)?;
            let Some(path) = Utf8Path::from_path(entry.path()) else {
                continue;
            };
            let ignored = self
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
        Ok((root, files, bytes))
    }
}

/// A suite's source files, by absolute path.
pub(crate) struct Sources {
    pub(crate) root: Utf8PathBuf,
    pub(crate) files: BTreeMap<Utf8PathBuf, Source>,
}

pub(crate) struct Source {
    pub(crate) outline: Outline,
    pub(crate) names_jupiter: bool,
    pub(crate) names_mockito: bool,
    pub(crate) names_evosuite: bool,
}

impl Sources {
    pub(crate) fn read(suite: &Suite) -> Result<Self, Error> {
        let (root, paths, _) = suite.list()?;
        let mut files = BTreeMap::new();
        for path in paths {
            let bytes = fs::read(&path).at(&path)?;
            let text = String::from_utf8_lossy(&bytes);
            let source = Source {
                outline: outline(&text),
                names_jupiter: text.contains("org.junit.jupiter"),
                names_mockito: text.contains("org.mockito"),
                names_evosuite: text.contains("org.evosuite.runtime"),
            };
            files.insert(path, source);
        }
        Ok(Self { root, files })
    }
}
