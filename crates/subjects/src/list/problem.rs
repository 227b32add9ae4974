//! What can be wrong on a line of a list, and how to fix it.

use tiltyard_results::layout::MAX_ID_BYTES;

/// Each class gets a copy of its entry's paths, so a small file could ask for terabytes.
pub(super) const MAX_EXPANDED_MIB: usize = 256;

/// What is wrong on a line. Text quoted from the file is cut short if it is long.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(super) enum Problem {
    #[error("found {found}, but expected {expected}")]
    Syntax {
        expected: &'static str,
        found: String,
    },
    #[error("`{id}` has no `{key}`; add `{key}={example}`")]
    MissingKey {
        id: String,
        key: &'static str,
        example: &'static str,
    },
    #[error("unknown key `{key}`; the nearest known one is `{nearest}`")]
    UnknownKey { key: String, nearest: &'static str },
    #[error("`{key}` is already set on line {first_line}; keep one of the two")]
    DuplicateKey {
        key: &'static str,
        first_line: usize,
    },
    /// Two benchmarks would share their run folders.
    #[error("the id `{id}` is already given by the entry on line {first_line}; rename one of them")]
    DuplicateId { id: String, first_line: usize },
    #[error(
        "the id `{0}` cannot name a folder; start with a letter or digit, go on with those or \
         `-`, `_`, `.` and `+`, and keep within {MAX_ID_BYTES} bytes"
    )]
    UnsafeId(String),
    #[error(
        "`{0}` is not a class name; write it as in `com.example.Name`, without `.java` or `.class`"
    )]
    NotAClass(String),
    #[error("`{0}` has no classes; name at least one, as in `classes=( com.example.Name )`")]
    NoClasses(String),
    #[error("`{0}` takes exactly one folder; write `{0}=DIR`")]
    NotOneFolder(&'static str),
    #[error("a path is empty; write `.` for the folder of this file")]
    EmptyPath,
    #[error(
        "with a copy of its paths for each class, the list passes {MAX_EXPANDED_MIB} MiB here; \
         split it"
    )]
    TooManyPaths,
}

/// A problem whose line is not worked out yet: doing so for every token would be quadratic.
#[derive(Debug)]
pub(super) struct LocatedProblem<'a> {
    /// The text from the problem to the end of the file.
    pub(super) at: &'a str,
    pub(super) problem: Problem,
}

/// The line on which `rest`, a suffix of `text`, starts.
pub(super) fn line_of(text: &str, rest: &str) -> usize {
    // The end of the file is shown on the last line that has something on it.
    let before = match rest {
        "" => text.trim_end(),
        _ => text.strip_suffix(rest).unwrap_or(text),
    };
    1 + before.matches('\n').count()
}
