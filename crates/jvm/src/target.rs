//! A class under test, with its mutants and instrumented copies, made once for all its suites.

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;
use serde::Deserialize;
use serde_json::json;

use crate::error::At;
use crate::{Coverage, Engine, Error, Lab};

/// A class and all that it needs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Subject {
    /// The class's binary name.
    pub class: String,
    /// Folders and jars, among them the class's own.
    pub classpath: Vec<Utf8PathBuf>,
}

impl Subject {
    /// A class on a class path.
    pub fn new(class: impl Into<String>, classpath: Vec<Utf8PathBuf>) -> Self {
        Self {
            class: class.into(),
            classpath,
        }
    }
}

/// One change that PIT makes to a class.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Mutant {
    /// The name of the method that it is in.
    pub method: String,
    /// Its source line, or 0 without debug information.
    pub line: u32,
    /// PIT's name for the operator.
    pub operator: String,
    /// PIT's account of the change.
    pub description: String,
}

/// A subject that is ready for suites to be measured against it.
#[derive(Debug)]
pub struct Target {
    pub(crate) subject: Subject,
    mutants: Vec<Mutant>,
    dir: Utf8TempDir,
}

/// Which bytes stand for the class under test.
#[derive(Clone, Copy)]
pub(crate) enum Version {
    /// The subject's own file, with nothing of ours in its way.
    Untouched,
    /// The same bytes, by the path that mutants take.
    Original,
    Coverage,
    /// Reports the mutants whose instructions run, and its loops.
    Reach,
    /// As PIT makes it.
    Mutant(usize),
    /// Reports that it ran, and its loops.
    Guarded(usize),
}

impl Target {
    pub(crate) fn prepare(lab: &Lab, subject: &Subject) -> Result<Self, Error> {
        let refuse = |reason| Error::Subject {
            class: subject.class.clone(),
            reason,
        };
        let mut classpath = Vec::new();
        for entry in &subject.classpath {
            if !entry.exists() {
                return Err(refuse(format!(
                    "its class path entry {entry} does not exist"
                )));
            }
            classpath.push(camino::absolute_utf8(entry).at(entry)?);
        }
        let dir = lab.scratch()?;
        let request = json!({
            "name": subject.class,
            "classpath": classpath,
            "platform": lab.jdk().platform(),
            "java": lab.jdk().feature(),
            "guarded": lab.settings().engine == Engine::Fast,
            "out": dir.path(),
        });
        match lab.analyse("prepare", &request) {
            Ok(mutants) => Ok(Self {
                subject: Subject::new(&subject.class, classpath),
                mutants,
                dir,
            }),
            Err(Error::Measuring(reason)) => Err(refuse(reason)),
            Err(other) => Err(other),
        }
    }

    /// The mutants, which depend on the class alone, in the order of its lines.
    pub fn mutants(&self) -> &[Mutant] {
        &self.mutants
    }

    pub(crate) fn file(&self, version: Version) -> Option<Utf8PathBuf> {
        let name = match version {
            Version::Untouched => return None,
            Version::Original => "original".into(),
            Version::Coverage => "coverage".into(),
            Version::Reach => "reach".into(),
            Version::Mutant(id) => id.to_string(),
            Version::Guarded(id) => format!("guarded-{id}"),
        };
        Some(self.dir.path().join(name + ".class"))
    }

    /// The probe of [`Version::Reach`] that fires whenever any of the class's code runs.
    pub(crate) fn control_probe(&self) -> usize {
        self.mutants.len()
    }

    /// JaCoCo's counters, given the probes of [`Version::Coverage`] that were set.
    pub(crate) fn count(&self, lab: &Lab, probes: &[usize]) -> Result<Coverage, Error> {
        lab.analyse(
            "count",
            &json!({ "file": self.file(Version::Original), "probes": probes }),
        )
    }
}
