//! Why a driver could not go on.

use std::fmt;

use camino::Utf8Path;

/// A failure. All but [`Error::Tool`] are Tiltyard's own, and leave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The tool failed. From [`crate::Driver::generate`] this is its run's ending, and it is
    /// scored on the files that it left.
    #[error("{0}")]
    Tool(String),
    /// Java or Maven is not as needed.
    #[error(transparent)]
    Jvm(tiltyard_jvm::Error),
    /// A process could not be run.
    #[error(transparent)]
    Process(#[from] tiltyard_supervisor::Error),
    /// A path or name cannot be sent to a tool.
    #[error(transparent)]
    Protocol(#[from] tiltyard_protocol::Error),
    /// A file could not be read or written, or is not what is needed.
    #[error(transparent)]
    File(#[from] tiltyard_files::Error),
    /// This machine cannot give a tool what its settings ask for.
    #[error("{0}")]
    Settings(String),
    /// Side-by-side runs could not have cores of their own.
    #[error(
        "the runs need {wanted} cores at a time, and there are {cores}; lower --jobs or --cores, or insist with --oversubscribe"
    )]
    TooFewCores {
        /// The jobs times the cores of each.
        wanted: usize,
        /// How many this process can keep busy.
        cores: usize,
    },
    /// The user asked to stop.
    #[error("interrupted; the same command goes on from here")]
    Interrupted,
}

impl Error {
    /// The tool failed, for this reason.
    pub fn tool(reason: impl fmt::Display) -> Self {
        Self::Tool(reason.to_string())
    }

    pub(crate) fn input(path: impl AsRef<Utf8Path>, problem: impl Into<String>) -> Self {
        Self::File(tiltyard_files::Error::input(path, problem))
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

impl From<tiltyard_jdk::Error> for Error {
    fn from(error: tiltyard_jdk::Error) -> Self {
        tiltyard_jvm::Error::from(error).into()
    }
}
