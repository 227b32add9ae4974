//! Tiltyard's own failures. What a tool does wrong is its run's ending instead.

use camino::Utf8Path;

/// Why a step could not do its work.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The campaign or the command cannot be carried out as it is. The text says how to fix it.
    #[error("{0}")]
    Refused(String),
    /// Java, Maven or a subject is not as needed.
    #[error(transparent)]
    Jvm(tiltyard_jvm::Error),
    /// A process could not be run.
    #[error(transparent)]
    Process(#[from] tiltyard_supervisor::Error),
    /// A tool could not be set up or run.
    #[error(transparent)]
    Driver(tiltyard_driver::Error),
    /// A file could not be read or written, or is not what is needed.
    #[error(transparent)]
    File(#[from] tiltyard_files::Error),
    /// The user asked to stop.
    #[error("interrupted; the same command goes on from here")]
    Interrupted,
}

impl Error {
    /// What is at `path` is not what is needed. `problem` says why, and how to fix it.
    #[doc(hidden)]
    pub fn input(path: impl AsRef<Utf8Path>, problem: impl Into<String>) -> Self {
        Self::File(tiltyard_files::Error::input(path, problem))
    }

    /// A name cannot be a tool's, since it cannot be part of a folder's.
    pub(crate) fn tool_name(name: &str) -> Self {
        Self::Refused(format!(
            "`{}` cannot name a tool; start with a letter or digit, and use only those and - _ . +",
            name.escape_debug()
        ))
    }
}

impl From<tiltyard_subjects::Error> for Error {
    fn from(error: tiltyard_subjects::Error) -> Self {
        match error {
            tiltyard_subjects::Error::Jvm(error) => error.into(),
            tiltyard_subjects::Error::File(error) => error.into(),
            tiltyard_subjects::Error::Missing(problem) => Self::Refused(problem),
        }
    }
}

impl From<tiltyard_jvm::Error> for Error {
    fn from(error: tiltyard_jvm::Error) -> Self {
        match error {
            tiltyard_jvm::Error::Interrupted => Self::Interrupted,
            other => Self::Jvm(other),
        }
    }
}

impl From<tiltyard_driver::Error> for Error {
    fn from(error: tiltyard_driver::Error) -> Self {
        match error {
            tiltyard_driver::Error::Interrupted => Self::Interrupted,
            other => Self::Driver(other),
        }
    }
}

impl From<tiltyard_jdk::Error> for Error {
    fn from(error: tiltyard_jdk::Error) -> Self {
        tiltyard_jvm::Error::from(error).into()
    }
}
