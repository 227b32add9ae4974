//! Presents finished scores: as the files that scripts read, as text for a terminal, and as a
//! [`Report`] in HTML and LaTeX.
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
mod contest;
mod evidence;
pub mod features;
mod figure;
mod files;
mod json;
mod order;
mod page;
mod r_syntax;
mod ranking;
mod tables;
mod tex;
mod text;
mod verdict;

pub use contest::{Origin, Report};
pub use files::{Error, write_scores};
pub use json::recorded_options;
pub use text::{leaderboard, warnings};
