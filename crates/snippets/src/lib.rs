//! Finds out which language features a test generator can handle, as SETTE does: it runs the tool
//! on snippets that each use one feature, and gives each run one of five verdicts.
//!
//! Start at [`run()`], [`check()`] and [`Summary`]. This crate is internal to Tiltyard: its API may
//! change in any release.

mod check;
mod error;
mod finding;
mod measure;
mod options;
mod project;
mod run;
mod source;
mod summary;
mod table;
mod values;
mod verdict;

pub use check::{Checked, check};
pub use error::{Error, Violation};
pub use options::Options;
pub use run::{Outcome, Plan, run};
pub use summary::Summary;
use verdict::Verdict;
