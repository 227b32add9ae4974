//! What can be wrong with a list, and how to mend it.

use std::io;

use camino::Utf8PathBuf;

use super::entries::{MAX_EXPANDED_MIB, MAX_ID_BYTES};
use super::text::MAX_FILE_MIB;

const EXCERPT_CHARS: usize = 80;

/// Why a list could not be read, or a benchmark not found in it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened or read.
    #[error("cannot read the list of benchmarks {file}")]
    Read {
        /// The list.
        file: Utf8PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The list's or the root's path is empty, or the working directory is unusable.
    #[error("cannot make the path `{path}` absolute")]
    Locate {
        /// The path as given.
        path: Utf8PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The file is above the size limit.
    #[error("{file} is larger than {MAX_FILE_MIB} MiB; if it is a list of benchmarks, split it")]
    TooLarge {
        /// The list.
        file: Utf8PathBuf,
    },
    /// The file holds NUL bytes.
    #[error("{file} is not text; name a benchmarks.list that is saved as UTF-8")]
    NotText {
        /// The list.
        file: Utf8PathBuf,
    },
    /// The file has no entries.
    #[error(
        "{file} lists no benchmarks; write one as \
         `{{ ID={{ src=DIR bin=DIR classes=( com.example.Name ) }} }}`"
    )]
    Empty {
        /// The list.
        file: Utf8PathBuf,
    },
    /// Something on one line is wrong.
    #[error("{file}, line {line}: {problem}")]
    Invalid {
        /// The list.
        file: Utf8PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong there.
        problem: Problem,
    },
    /// No benchmark has the id that was asked for.
    #[error("{file} has no benchmark `{id}`; the nearest is `{nearest}`")]
    Unknown {
        /// The list.
        file: Utf8PathBuf,
        /// The id that was asked for.
        id: String,
        /// The most similar id in the list.
        nearest: String,
    },
}

/// What is wrong on a line. Text quoted from the file is cut short if it is long.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The bytes are not text in the file's encoding, which is named.
    #[error("this is not valid {0}; save the file as UTF-8")]
    Encoding(&'static str),
    /// The grammar does not allow what stands here.
    #[error("found {found}, but expected {expected}")]
    Syntax {
        /// What may stand here.
        expected: &'static str,
        /// What does.
        found: String,
    },
    /// An entry lacks a required key.
    #[error("`{id}` has no `{key}`; add `{key}={example}`")]
    MissingKey {
        /// The entry.
        id: String,
        /// The key.
        key: &'static str,
        /// The shape of its value.
        example: &'static str,
    },
    /// A key means nothing to us.
    #[error("unknown key `{key}`; the nearest known one is `{nearest}`")]
    UnknownKey {
        /// The key as written.
        key: String,
        /// The most similar key.
        nearest: &'static str,
    },
    /// An entry has a key twice.
    #[error("`{key}` is already set on line {first_line}; keep one of the two")]
    DuplicateKey {
        /// The key.
        key: &'static str,
        /// Where it was first set.
        first_line: usize,
    },
    /// Two benchmarks would share their results folders.
    #[error("the id `{id}` is already given by the entry on line {first_line}; rename one of them")]
    DuplicateId {
        /// The id, with its number if the entry has several classes.
        id: String,
        /// Where the first entry starts.
        first_line: usize,
    },
    /// This id cannot be part of a folder name.
    #[error(
        "the id `{0}` cannot name a folder; start with a letter or digit, go on with those or \
         `-`, `_`, `.` and `+`, and keep within {MAX_ID_BYTES} bytes"
    )]
    UnsafeId(String),
    /// This is not the name of a Java class.
    #[error(
        "`{0}` is not a class name; write it as in `com.example.Name`, without `.java` or `.class`"
    )]
    NotAClass(String),
    /// This entry's list of classes is empty.
    #[error("`{0}` has no classes; name at least one, as in `classes=( com.example.Name )`")]
    NoClasses(String),
    /// This key takes one folder and has none or several.
    #[error("`{0}` takes exactly one folder; write `{0}=DIR`")]
    NotOneFolder(&'static str),
    /// A path is `""`.
    #[error("a path is empty; write `.` for the folder of this file")]
    EmptyPath,
    /// Classes times paths would take too much memory.
    #[error(
        "with a copy of its paths for each class, the list passes {MAX_EXPANDED_MIB} MiB here; \
         split it"
    )]
    TooManyPaths,
}

/// A problem whose line is not worked out yet: doing so for every token would be quadratic.
#[derive(Debug)]
pub(super) struct Fault<'a> {
    /// The text from the problem to the end of the file.
    pub(super) at: &'a str,
    pub(super) problem: Problem,
}

/// `text` as a message can show it: short, and with invisible characters spelled out.
pub(crate) fn excerpt(text: &str) -> String {
    let mut characters = text.chars();
    let mut shown = String::new();
    for character in characters.by_ref().take(EXCERPT_CHARS) {
        match character {
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    if characters.next().is_some() {
        shown.push_str("...");
    }
    shown
}

/// The first of the candidates that are most like `word`, whatever their case.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> &'a str {
    let word = excerpt(word).to_lowercase();
    candidates
        .into_iter()
        .min_by_key(|candidate| strsim::osa_distance(&word, &candidate.to_lowercase()))
        .unwrap_or_default()
}
