//! A failure that names its file.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};

/// A file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
#[non_exhaustive]
pub struct Error {
    /// The file.
    pub path: Utf8PathBuf,
    /// The system's answer, or what is wrong with the content and how to mend it.
    pub cause: io::Error,
}

impl Error {
    /// For the file at `path`.
    pub fn new(path: impl AsRef<Utf8Path>, cause: impl Into<io::Error>) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            cause: cause.into(),
        }
    }
}

/// Names the file in a failure.
pub trait At<T> {
    /// The result, with `path` in its error.
    fn at(self, path: impl AsRef<Utf8Path>) -> Result<T, Error>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: impl AsRef<Utf8Path>) -> Result<T, Error> {
        self.map_err(|cause| Error::new(path, cause))
    }
}
