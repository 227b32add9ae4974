//! What can go wrong on the harness's side. A trial that fails is a record instead.

use std::collections::BTreeSet;

use camino::Utf8Path;

/// Why an experiment could not be read or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Something that was asked for is not there, or makes no sense.
    #[error("{0}")]
    Request(String),
    /// A file could not be read or written, or has a mistake in it.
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
    pub(crate) fn line(file: &Utf8Path, line: usize, problem: impl Into<String>) -> Self {
        tiltyard_files::Error::on_line(file, line, problem).into()
    }
}

/// The end of a message about an unknown `word`: the `known` words, the most similar first.
pub(crate) fn choices<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 6;
    let known = tiltyard_files::by_likeness(word, BTreeSet::from_iter(known));
    match known.len() {
        0 => "there is none".into(),
        1..=LISTED => format!("choose from {}", known.join(", ")),
        _ => format!("the nearest are {}", known[..LISTED].join(", ")),
    }
}
