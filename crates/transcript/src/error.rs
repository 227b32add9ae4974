//! Why a transcript cannot be read or written, and what mends it.

use std::fmt::{self, Display};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use polars::error::PolarsError;
use tiltyard_scoring::{COLUMNS, Conflict, FORMAT};

/// Why a transcript cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be opened or read.
    #[error("cannot read {path}")]
    Read {
        /// The file.
        path: Utf8PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The file cannot be written. What was there before is unchanged.
    #[error("cannot write {path}")]
    Write {
        /// The file.
        path: Utf8PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The file starts as Parquet does, but cannot be decoded.
    #[error("{path} is damaged or unsupported Parquet; copy it again, or export it as CSV")]
    Parquet {
        /// The file.
        path: Utf8PathBuf,
        /// The cause.
        source: PolarsError,
    },
    /// The file is neither text nor Parquet.
    #[error("{path} is not a transcript but {kind}; give a CSV file in UTF-8, or a Parquet file")]
    Binary {
        /// The file.
        path: Utf8PathBuf,
        /// What it seems to be.
        kind: &'static str,
    },
    /// No line near the top of the file names the columns.
    #[error(
        "{path} is not a transcript, or has lost its header: it should start with {},...",
        COLUMNS[..5].join(",")
    )]
    NoHeader {
        /// The file.
        path: Utf8PathBuf,
    },
    /// One line or row is wrong.
    #[error("{path}, {place}: {problem}")]
    Invalid {
        /// The file.
        path: Utf8PathBuf,
        /// Where in it.
        place: Place,
        /// What is wrong there.
        problem: Problem,
    },
    /// Two rows disagree about one run.
    #[error(
        "{path}: {first} and {second} differ in {} but are both {}; delete one, or renumber its run",
        conflict.column,
        conflict.run
    )]
    Conflict {
        /// The file.
        path: Utf8PathBuf,
        /// The earlier row.
        first: Place,
        /// The later row.
        second: Place,
        /// The run and the column.
        conflict: Box<Conflict>,
    },
    /// polars refused an operation, such as one on a column that does not exist.
    #[error(transparent)]
    Frame(#[from] PolarsError),
}

impl Error {
    pub(crate) fn read(path: &Utf8Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Read {
            path: path.to_owned(),
            source,
        }
    }

    pub(crate) fn invalid(path: &Utf8Path, place: Place, problem: Problem) -> Self {
        Self::Invalid {
            path: path.to_owned(),
            place,
            problem,
        }
    }
}

/// A place in a file, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A line of a text file.
    Line(usize),
    /// A row of a Parquet file.
    Row(usize),
    /// The columns of a Parquet file.
    Schema,
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
            Self::Schema => f.write_str("schema"),
        }
    }
}

/// What is wrong with one line or row.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The text is in some legacy encoding.
    #[error("the text is not UTF-8; save the file as \"CSV UTF-8\"")]
    Encoding,
    /// The header lacks some of JUGE's 25 columns.
    #[error("no column is named {}; add what is missing, with ? if it was not measured", first_few(.0))]
    MissingColumns(Vec<&'static str>),
    /// The header names a column twice.
    #[error("two columns are named {0}; delete or rename one")]
    RepeatedColumn(&'static str),
    /// A run comes before the header, as in a file that was sorted.
    #[error("this looks like a run, but the header comes later; move the header to the top")]
    AboveHeader,
    /// A record goes on for more than a megabyte.
    #[error(
        "no row ends within a megabyte of here; close the open quote, or delete what is not a run"
    )]
    Endless,
    /// A line has fewer cells than the header.
    #[error(
        "the header has {expected} cells but this line has {found}; \
         complete it, close its quotes, or delete it if it is not a run"
    )]
    TooShort {
        /// Cells in the header.
        expected: usize,
        /// Cells in the line.
        found: usize,
    },
    /// A line has more cells than the header.
    #[error(
        "the header has {expected} cells but this line has {found}; \
         quote any cell that holds the separator, such as a decimal comma"
    )]
    TooLong {
        /// Cells in the header.
        expected: usize,
        /// Cells in the line.
        found: usize,
    },
    /// A cell does not hold what its column needs.
    #[error("{column} is {value:?}; write {expected}")]
    Value {
        /// The column.
        column: &'static str,
        /// The start of the cell.
        value: String,
        /// What belongs there.
        expected: &'static str,
    },
    /// A later version of Tiltyard wrote the row.
    #[error("this is transcript format {0}, and the newest known is {FORMAT}; upgrade Tiltyard")]
    NewerFormat(u32),
}

fn first_few(columns: &[&str]) -> String {
    match columns.split_at_checked(3) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} (or {} more)", first.join(" or "), rest.len())
        }
        _ => columns.join(" or "),
    }
}
