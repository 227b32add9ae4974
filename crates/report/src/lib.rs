//! Presents finished scores: as the files that scripts read, as text for a terminal, and as a
//! [`Report`] in HTML and LaTeX.
//!
//! This crate is internal to Tiltyard: its API may change in any release.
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
mod error;
pub mod export;
mod faults;
pub mod features;
mod figure;
mod json;
mod leaderboard;
pub mod matrix;
pub mod measured;
mod page;
mod records;
mod score_files;
mod summary;
mod terminal;
mod tex;
mod verdict;
mod wording;

pub use contest::{Origin, Report};
pub use error::Error;
pub use faults::faults_table;
pub use json::recorded_options;
pub use leaderboard::{leaderboard, warnings};
pub use score_files::write_scores;
pub use summary::summary_table;
pub use terminal::terminal_table;
