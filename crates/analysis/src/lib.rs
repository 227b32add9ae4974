//! The steps after measuring: [`MergedRuns`] become [`ScoredRuns`], which are written as score files
//! and as a report. This crate is internal to Tiltyard, and may change in any release.

pub mod campaign;
mod error;
mod merge;
mod score;

pub use error::Error;
pub use merge::MergedRuns;
pub use score::{ScoredRuns, score_transcript};

/// In a campaign's folder: the score files.
pub const SCORES_DIR: &str = "output";
/// In a campaign's folder: the report.
pub const REPORT_PAGE: &str = "report.html";
