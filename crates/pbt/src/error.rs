//! What can go wrong on the harness's side. What a trial does wrong is a record instead.

use std::fmt::Display;

use camino::{Utf8Path, Utf8PathBuf};

/// Why an experiment could not be read or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A line of a file needs mending.
    #[error("{file}:{line}: {problem}")]
    Line {
        /// The file.
        file: Utf8PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong, and the mend.
        problem: String,
    },
    /// Something that was asked for is not there, or makes no sense.
    #[error("{0}")]
    Request(String),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] tiltyard_files::Error),
    /// A process could not be supervised.
    #[error(transparent)]
    Supervisor(#[from] tiltyard_supervisor::Error),
    /// A signal stopped the run.
    #[error("interrupted; the same command goes on from here")]
    Interrupted,
}

impl Error {
    pub(crate) fn line(file: &Utf8Path, line: usize, problem: impl Display) -> Self {
        Self::Line {
            file: file.into(),
            line,
            problem: problem.to_string(),
        }
    }
}

/// What to write in the place of an unknown `word`: the known ones, the likeliest first.
pub(crate) fn choices<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 6;
    let word: String = word.to_lowercase().chars().take(100).collect();
    let mut known: Vec<_> = known.into_iter().collect();
    known.sort_by_cached_key(|&name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    known.dedup();
    match known.len() {
        0 => "there is none".into(),
        1..=LISTED => format!("choose from {}", known.join(", ")),
        _ => format!("the nearest are {}", known[..LISTED].join(", ")),
    }
}
