//! A failure that names its file, and the line if one is to blame.

use std::{fmt, io};

use camino::{Utf8Path, Utf8PathBuf};

/// A place in a user's file, worded the same in every message: `FILE, line N`.
#[derive(Debug, Clone, Copy)]
pub struct Position<'a> {
    /// The file.
    pub file: &'a Utf8Path,
    /// Counted from 1. `None` means the file as a whole.
    pub line: Option<usize>,
}

impl fmt::Display for Position<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}", self.file),
            None => write!(f, "{}", self.file),
        }
    }
}

/// A file or folder could not be read or written, or is not what is needed.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", Position { file: path, line: *line })]
#[non_exhaustive]
pub struct Error {
    /// The file or folder.
    pub path: Utf8PathBuf,
    /// The line that is wrong, counted from 1.
    pub line: Option<usize>,
    /// The system's answer, or what is wrong with the content and how to fix it.
    pub cause: io::Error,
}

impl Error {
    /// The system refused something on `path`.
    pub fn new(path: impl AsRef<Utf8Path>, cause: impl Into<io::Error>) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            line: None,
            cause: cause.into(),
        }
    }

    /// What is at `path` is not what is needed. `problem` says why, and how to fix it.
    pub fn input(path: impl AsRef<Utf8Path>, problem: impl Into<String>) -> Self {
        let cause = io::Error::new(io::ErrorKind::InvalidData, problem.into());
        Self::new(path, cause)
    }

    /// Like [`Error::input`], for one line of a file.
    pub fn on_line(path: impl AsRef<Utf8Path>, line: usize, problem: impl Into<String>) -> Self {
        Self {
            line: Some(line),
            ..Self::input(path, problem)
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
