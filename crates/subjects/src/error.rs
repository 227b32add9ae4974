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
    /// A path or an artifact that the user named does not exist.
    #[error("{0}")]
    Missing(String),
}

impl From<tiltyard_jdk::Error> for Error {
    fn from(error: tiltyard_jdk::Error) -> Self {
        tiltyard_jvm::Error::from(error).into()
    }
}
