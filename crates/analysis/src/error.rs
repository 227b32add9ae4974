//! Why runs cannot be merged, scored or reported.

use camino::Utf8PathBuf;

/// Why runs cannot be merged, scored or reported.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A results folder cannot be read, or a file of the user's is in the way.
    #[error(transparent)]
    Results(#[from] tiltyard_results::Error),
    /// A transcript cannot be read or written.
    #[error(transparent)]
    Transcript(#[from] tiltyard_transcript::Error),
    /// The score files or the report cannot be written.
    #[error(transparent)]
    Report(#[from] tiltyard_report::Error),
    /// Two runs do not belong in one transcript. The message names them, and the fix.
    #[error("{0}")]
    Incompatible(String),
    /// The rows of this file or folder cannot be scored.
    #[error("cannot score {0}")]
    Score(Utf8PathBuf, #[source] Box<tiltyard_scoring::Error>),
}
