//! The ways in which a conversation can go wrong.

use crate::MAX_CLASSPATH_ENTRIES;

/// A departure from the protocol, by the other side or by the caller.
///
/// Text in it is fit to print: long lines are cut and control characters are escaped.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The other side sent a line that the conversation cannot go on from.
    #[error("expected {expected}, but got `{arrived}`")]
    Unexpected {
        /// What was due.
        expected: String,
        /// The line that came instead.
        arrived: String,
    },
    /// The other side stopped before the conversation was over.
    #[error("expected {expected}, but the other side closed its output")]
    Closed {
        /// What was due.
        expected: &'static str,
    },
    /// A path or class name would not arrive as it was sent.
    #[error("cannot send `{text}` in the runtool protocol: {reason}")]
    Unencodable {
        /// The path or class name.
        text: String,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// A class path is too long to send.
    #[error("cannot send a class path of {entries} entries: the limit is {MAX_CLASSPATH_ENTRIES}")]
    TooManyEntries {
        /// How many it has.
        entries: usize,
    },
    /// The caller tried to send something that is not due.
    #[error("cannot send {message} at this point of the conversation")]
    OutOfTurn {
        /// What it tried to send.
        message: &'static str,
    },
    /// A tool tried to wait for a challenge while the harness was waiting for it.
    #[error("cannot wait for a challenge while the harness waits for `READY`")]
    AnswerOwed,
}
