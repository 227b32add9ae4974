//! Scores and ranks test generators, from rows in memory.
//!
//! A *run* is one [`Row`]. A *block* is one class of one benchmark at one budget, and a *cell* is
//! one tool's runs in one block. A tool's score is the sum of the means of its cells.
//!
//! [`score`] gives the totals and ranks, how sure they are, and warnings about the data. The rank
//! tests that it uses are in [`stats`], for any other numbers.
//!
//! ```
//! use tiltyard_scoring::{Options, Row, score, stats};
//!
//! let run = |tool, percent| {
//!     Row::new(tool, "GSON-1", 1, 60) // run 1, with a budget of 60 s
//!         .generation_time(58_000)
//!         .passing_tests(20)
//!         .lines_coverage_ratio(percent)
//!         .conditions_coverage_ratio(percent)
//!         .mutants_kill_ratio(percent)
//! };
//! let scores = score(&[run("random", 25.0), run("search", 50.0)], &Options::default())?;
//! assert_eq!(scores.tools[0].score, 3.5);
//!
//! // Every result implements serde's `Serialize`.
//! let json = serde_json::to_value(&scores)?;
//! assert_eq!(json["tools"][0]["tool"], "search");
//!
//! let effect = stats::vargha_delaney(&[2.0, 3.0], &[1.0, 2.0])?;
//! assert_eq!(serde_json::to_string(&effect)?, r#"{"a12":0.875,"magnitude":"large"}"#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`score`], [`Options`], [`Scores`], [`Row`] and [`stats`] are stable, as far as the manual shows
//! them. The other types are public because those hold them, and may change.

mod arithmetic;
mod benchmarks;
mod block;
mod checks;
mod confidence;
mod error;
mod faults;
mod formula;
mod grid;
mod id;
mod options;
mod pairwise;
mod robustness;
mod row;
mod runs;
mod scores;
mod significance;
mod standings;
pub mod stats;
mod summary;
mod tally;
mod tool_score;
mod validate;
mod warning;
mod weights;

pub use block::{Block, Cell, Comparison, PValues};
pub use error::{Conflict, Error};
pub use faults::{FaultCell, Faults, ToolFaults};
pub use formula::{Formula, Parts};
pub use id::{BlockId, RunId};
pub use options::{Missing, Options};
pub use robustness::{Change, Robustness, Variation};
pub use row::{Row, Status};
pub use scores::{MissingRun, RunScore, Scores};
pub use significance::{Lead, Significance};
pub use standings::score;
pub use summary::{ClassSummary, Figures, Measure, MeasureTest, Summary, TestCounts, ToolSummary};
pub use tool_score::{Confidence, ToolScore};
pub use warning::{Warning, WarningKind};
pub use weights::{Achievement, Weights};

// Internal: for Tiltyard's other crates only.
#[doc(hidden)]
pub use {
    arithmetic::mean_and_deviation,
    formula::Terms,
    row::{COLUMNS, FORMAT},
    runs::find_conflict,
};
