//! Reads, merges and stores the transcripts of test generation contests.
//!
//! A transcript is a table with one [`Row`] per run, stored as CSV or Parquet. CSV is read as JUGE
//! wrote it and as spreadsheets save it; what cannot be read is refused with its line.
//!
//! ```
//! use tiltyard_transcript::{Row, Transcript};
//!
//! # let folder = camino_tempfile::tempdir()?;
//! let path = folder.path().join("transcript.parquet");
//! let rows = [Row::new("evosuite", "GSON-1", 1, 60), Row::new("randoop", "GSON-1", 1, 60)];
//! Transcript::from_rows(&rows).write(&path)?;
//!
//! let transcript = Transcript::read(&path)?;
//! assert_eq!(transcript.frame().column("linesCovered")?.null_count(), 2);
//! assert_eq!(transcript.rows(), rows);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cell;
mod column;
mod contain;
mod error;
mod frame;
mod header;
mod lines;
mod parquet;
mod text;
mod transcript;

pub use error::{Error, Place, Problem};
/// The version of polars whose data frame [`Transcript`] hands out.
pub use polars;
pub use tiltyard_scoring::Row;
pub use transcript::{Transcript, read_rows};
