//! Why the harness could not go on. What a tool does wrong is a verdict instead.

use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::Position;

/// A failure of the harness, or of what it was given.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The project breaks rules.
    #[error("the project {name} breaks {} rule(s):{}", all.len(), all.iter().map(|one| format!("\n{one}")).collect::<String>())]
    Violations {
        /// The project's name.
        name: String,
        /// Every violation, by file and line.
        all: Vec<Violation>,
    },
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] tiltyard_files::Error),
    /// What was asked for cannot be done; the text says why, and what to do.
    #[error("{0}")]
    Refused(String),
    /// Java, a tool's driver or a campaign file is not as needed, or the user asked to stop.
    #[error(transparent)]
    Contest(#[from] tiltyard_contest::Error),
    /// The map could not be written.
    #[error(transparent)]
    Report(#[from] tiltyard_report::Error),
}

impl Error {
    pub(crate) fn violations(project: &str, mut all: Vec<Violation>) -> Self {
        all.sort();
        let name = project.into();
        Self::Violations { name, all }
    }
}

/// Turns a failure that concerns one snippet into text, so that the others go on. An interruption
/// stays an error.
pub(crate) fn unless_interrupted<T>(result: Result<T, Error>) -> Result<Result<T, String>, Error> {
    match result {
        Err(_) if tiltyard_supervisor::interrupted() => {
            Err(tiltyard_contest::Error::Interrupted.into())
        }
        other => Ok(other.map_err(|error| error.to_string())),
    }
}

/// One place where a project breaks a rule.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Violation {
    /// The file or folder, relative to the project's folder.
    pub file: Utf8PathBuf,
    /// Where in the file.
    pub line: Option<u32>,
    /// The rule, and how it is broken.
    pub rule: String,
}

impl Violation {
    pub(crate) fn new(file: &Utf8Path, line: Option<u32>, rule: impl Into<String>) -> Self {
        Self {
            file: file.to_owned(),
            line,
            rule: rule.into(),
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = &self.file;
        let line = self.line.map(|line| line as usize);
        write!(f, "{}: {}", Position { file, line }, self.rule)
    }
}

impl From<tiltyard_jvm::Error> for Error {
    fn from(error: tiltyard_jvm::Error) -> Self {
        Self::Contest(error.into())
    }
}

impl From<tiltyard_driver::Error> for Error {
    fn from(error: tiltyard_driver::Error) -> Self {
        Self::Contest(error.into())
    }
}

impl From<tiltyard_jdk::Error> for Error {
    fn from(error: tiltyard_jdk::Error) -> Self {
        tiltyard_jvm::Error::from(error).into()
    }
}
