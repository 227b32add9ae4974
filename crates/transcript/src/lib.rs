//! Reads, merges and stores the transcripts of test generation contests.
//!
//! A [`Transcript`] is a polars data frame with one row per run, stored as CSV or Parquet. CSV is
//! read as JUGE wrote it and as spreadsheets save it; what cannot be read is refused with its line.
//!
//! ```
//! use tiltyard_transcript::polars::prelude::ChunkCompareEq;
//! use tiltyard_transcript::{Row, Transcript};
//!
//! let run = |number, budget| Row::new("evosuite", "GSON-1", number, budget).mutants_killed(7);
//! # let folder = camino_tempfile::tempdir()?;
//! let path = folder.path().join("transcript.parquet");
//! Transcript::from_rows(&[run(1, 60), run(1, 180)]).write(&path)?;
//!
//! let all = Transcript::merge([Transcript::read(&path)?, Transcript::from_rows(&[run(2, 60)])])?;
//! let short = all.filter(&all.frame()["timeBudget"].i64()?.equal(60))?;
//! let sums = short.sum_by(&["tool"])?;
//! assert_eq!(sums["mutantsKilled_sum"].i64()?.get(0), Some(14));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`read_rows`] and [`Transcript`] are stable. The variants of [`Error`] may change.

mod cell;
mod column;
mod csv_file;
mod error;
mod frame;
mod header;
mod lines;
mod panics;
mod parquet;
mod transcript;

pub use error::{Error, Place, Problem};
/// The version of polars whose data frame [`Transcript`] hands out.
pub use polars;
pub use tiltyard_scoring::Row;
pub use transcript::{Transcript, read_rows};
