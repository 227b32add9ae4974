//! Why rows cannot be scored.

use crate::{Options, RunId, Weights};

/// Why rows cannot be scored.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no rows at all.
    #[error("there are no rows to score")]
    NoRows,
    /// A filter names something that no row has, most likely by a slip.
    #[error("no row has the {column} {value:?}; choose from {known}")]
    Unknown {
        /// `tool`, `benchmark` or `budget`.
        column: &'static str,
        /// What the filter names.
        value: String,
        /// What the rows have, shortened if that is much.
        known: String,
    },
    /// Each filter matches some row, but no row passes them all.
    #[error("no row passes all the filters at once; loosen one of them")]
    FilteredOut,
    /// A weight is out of range.
    #[error("the weight of {name} is {value}; give a number from 0 to {max}", max = Weights::MAX)]
    Weight {
        /// The field of [`Weights`].
        name: &'static str,
        /// What it holds.
        value: f64,
    },
    /// The number of resamples is out of range.
    #[error(
        "cannot draw {0} resamples; give 0 for none, or {least} to {most}",
        least = Options::RESAMPLES.start(),
        most = Options::RESAMPLES.end()
    )]
    Resamples(u32),
    /// A table of every tool in every block would be vast, and mostly empty.
    #[error(
        "{tools} tools in {blocks} blocks are too many to compare; \
         check that the tool column names tools, or score fewer at a time"
    )]
    TooManyTools {
        /// Distinct names in the `tool` column.
        tools: usize,
        /// Distinct blocks.
        blocks: usize,
    },
    /// Two rows disagree about one run.
    #[error(transparent)]
    Conflict(#[from] Conflict),
    /// A measured row names no class, and its benchmark has several.
    #[error("{0} names no class, and its benchmark has several; fill in the class")]
    AmbiguousClass(RunId),
}

/// Two different rows for one run.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("rows {} and {} differ in {column} but are both {run}; delete one", first + 1, second + 1)]
#[non_exhaustive]
pub struct Conflict {
    /// The run.
    pub run: RunId,
    /// The index of the earlier row, from 0.
    pub first: usize,
    /// The index of the later row.
    pub second: usize,
    /// The first column in which they differ.
    pub column: &'static str,
}
