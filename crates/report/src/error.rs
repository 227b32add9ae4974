//! The crate's error, and the size limits that it names.

use camino::Utf8PathBuf;

/// The most runs in a report. A browser opens more, but not quickly.
pub(crate) const MOST_RUNS: usize = 200_000;
/// The most tools in a report. Several tables have a row and a column for each tool.
pub(crate) const MOST_TOOLS: usize = 100;

/// Why scores or a page cannot be stored.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] tiltyard_files::Error),
    /// A file that would be replaced is not one of ours.
    #[error(
        "{path} was not written by Tiltyard; move it away, or give --latex a folder of its own"
    )]
    Foreign {
        /// The file.
        path: Utf8PathBuf,
    },
    /// A contest is too large for one page.
    #[error(
        "a report holds {MOST_RUNS} runs and {MOST_TOOLS} tools, and there are {runs} and {tools}; \
         narrow it with --only-budgets, --only-benchmarks or --only-tools"
    )]
    TooLarge {
        /// How many runs it has.
        runs: usize,
        /// How many tools.
        tools: usize,
    },
    /// A report was given scores and rows that do not belong together.
    #[error("the scores were not made from these rows")]
    OtherRows,
    /// A page cannot be put together, which is a defect of Tiltyard.
    #[error("cannot put the page together")]
    Render(#[source] Box<dyn std::error::Error + Send + Sync>),
}
