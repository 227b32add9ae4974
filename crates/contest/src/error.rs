//! Failures of the harness. What a tool does wrong is its run's ending instead.

use camino::{Utf8Path, Utf8PathBuf};

/// Why a step could not do its work.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The benchmark list is wrong, or lacks a benchmark.
    #[error(transparent)]
    Benchmarks(#[from] crate::benchmarks::Error),
    /// A campaign has mistakes.
    #[error("{0}")]
    Campaign(crate::campaign::Problems),
    /// Java, Maven or a subject is not as needed.
    #[error(transparent)]
    Jvm(tiltyard_jvm::Error),
    /// A process could not be run.
    #[error(transparent)]
    Process(#[from] tiltyard_supervisor::Error),
    /// A tool could not be set up or run.
    #[error(transparent)]
    Driver(tiltyard_driver::Error),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] tiltyard_files::Error),
    /// A file or folder that the user named is not what the step needs.
    #[error("{path}: {problem}")]
    Input {
        /// The file or folder.
        path: Utf8PathBuf,
        /// What is wrong, and the mend.
        problem: String,
    },
    /// A tool's name cannot be part of a folder's.
    #[error(
        "`{0}` cannot name a tool; start with a letter or digit, and use only those and - _ . +"
    )]
    ToolName(String),
    /// The threads for side-by-side runs could not be started.
    #[error("cannot start the jobs: {0}; try fewer with --jobs")]
    Jobs(String),
    /// Slurm is missing, or did not do what it was asked.
    #[error("{0}")]
    Slurm(String),
    /// The user asked to stop.
    #[error("interrupted; the same command goes on from here")]
    Interrupted,
}

impl Error {
    pub(crate) fn input(path: impl AsRef<Utf8Path>, problem: impl Into<String>) -> Self {
        Self::Input {
            path: path.as_ref().to_owned(),
            problem: problem.into(),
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
