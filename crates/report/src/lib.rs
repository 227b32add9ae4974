//! Presents finished scores: as the files that scripts read, and as text for people.
//!
//! ```
//! use tiltyard_scoring::{Options, Row, score};
//!
//! let scores = score(&[Row::new("evosuite", "GSON-1", 1, 60)], &Options::default())?;
//! assert!(tiltyard_report::leaderboard(&scores).contains("evosuite"));
//!
//! # let folder = camino_tempfile::tempdir()?;
//! tiltyard_report::write_scores(&scores, folder.path())?;
//! assert!(folder.path().join("final_score.csv").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod buckets;
mod figure;
mod files;
mod json;
mod order;
mod page;
mod r_syntax;
mod ranking;
mod tables;
mod text;
mod verdict;

pub use files::{Error, write_scores};
pub use text::{leaderboard, warnings};
