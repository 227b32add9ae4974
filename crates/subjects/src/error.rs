//! Why a subject cannot be had.

/// A failure, with how to fix it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Java or Maven failed.
    #[error(transparent)]
    Jvm(#[from] tiltyard_jvm::Error),
    /// A file could not be read, or is not what is needed.
    #[error(transparent)]
    File(#[from] tiltyard_files::Error),
    /// What the user named does not exist, does not build, or is no fault.
    #[error("{0}")]
    Missing(String),
}

impl From<tiltyard_jdk::Error> for Error {
    fn from(error: tiltyard_jdk::Error) -> Self {
        tiltyard_jvm::Error::from(error).into()
    }
}

impl Error {
    /// Whether the user has asked to stop.
    pub fn is_interruption(&self) -> bool {
        matches!(self, Self::Jvm(tiltyard_jvm::Error::Interrupted))
    }
}
