//! Scores and ranks test generators, from rows in memory.
//!
//! A *run* is one [`Row`]. A *block* is one class of one benchmark at one budget, and a *cell* is
//! one tool's runs in one block. A tool's score is the sum of the means of its cells.
//!
//! [`score`] gives the totals and ranks, how sure they are, and warnings about the data. The rank
//! tests that it uses are in [`stats`], for any other numbers.
//!
//! ```
//! use tiltyard_scoring::{Options, Row, score};
//!
//! fn measured(tool: &str, percent: f64) -> Row {
//!     let mut row = Row::new(tool, "GSON-1", 1, 60);
//!     row.generation_time = Some(58_000);
//!     row.testcase_number = Some(20);
//!     row.total_test_classes = Some(1);
//!     row.uncompilable_number = Some(0);
//!     row.broken_tests = Some(0);
//!     row.fail_tests = Some(0);
//!     row.lines_coverage_ratio = Some(percent);
//!     row.conditions_coverage_ratio = Some(percent);
//!     row.mutants_kill_ratio = Some(percent);
//!     row
//! }
//!
//! let rows = [measured("random", 25.0), measured("search", 50.0)];
//! let scores = score(&rows, &Options::default())?;
//!
//! let winner = &scores.tools[0];
//! assert_eq!((&*winner.tool, winner.score, winner.mean_rank), ("search", 3.5, 1.0));
//! # Ok::<(), tiltyard_scoring::Error>(())
//! ```

mod arithmetic;
mod audit;
mod benchmarks;
mod confidence;
mod error;
mod formula;
mod grid;
mod options;
mod pairwise;
mod robustness;
mod row;
mod runs;
mod scores;
mod significance;
mod standings;
pub mod stats;
mod tally;
mod warning;
mod weights;

pub use arithmetic::mean_and_deviation;
pub use confidence::Confidence;
pub use error::{Conflict, Error};
pub use formula::{Formula, Parts, Terms};
pub use options::{Missing, Options};
pub use pairwise::{Comparison, PValues};
pub use robustness::{Change, Robustness, Variation};
pub use row::{COLUMNS, FORMAT, Row, Status};
pub use runs::{RunId, find_conflict};
pub use scores::{Block, BlockId, Cell, MissingRun, RunScore, Scores, ToolScore};
pub use significance::{Lead, Tests};
pub use standings::score;
pub use warning::Warning;
pub use weights::{Achievement, Weights};
