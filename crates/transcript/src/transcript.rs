//! A transcript in memory, and the files that it comes from and goes to.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};

use atomic_write_file::AtomicWriteFile;
use camino::Utf8Path;
use polars::prelude::DataFrame;
use tiltyard_scoring::Row;

use crate::text::Dialect;
use crate::{Error, frame, parquet, text};

/// How much of a file is read before deciding whether it is a transcript at all.
const HEAD_BYTES: u64 = 64 * 1024;

/// A table with one row per run. See the [crate's documentation](crate) for an example.
#[derive(Debug, Clone)]
pub struct Transcript {
    frame: DataFrame,
}

impl Transcript {
    /// Reads CSV or Parquet, whichever the content is.
    ///
    /// # Errors
    ///
    /// As for [`read_rows`].
    pub fn read(path: &Utf8Path) -> Result<Self, Error> {
        Ok(Self::from_rows(&read_rows(path)?))
    }

    /// Gathers rows, in their order.
    pub fn from_rows(rows: &[Row]) -> Self {
        Self {
            frame: frame::from_rows(rows),
        }
    }

    /// The rows, as [`tiltyard_scoring::score`] takes them.
    pub fn rows(&self) -> Vec<Row> {
        frame::to_rows(&self.frame)
    }

    /// The table, with the columns of [`tiltyard_scoring::COLUMNS`]: names are `String`, ratios
    /// `Float64`, other numbers `Int64`, and what was not measured is null.
    pub fn frame(&self) -> &DataFrame {
        &self.frame
    }

    /// Writes Parquet if the name ends in `.parquet`, and otherwise CSV with `?` for null.
    ///
    /// In CSV, a name that a spreadsheet would run as a formula gets an apostrophe before it,
    /// which reading takes off again.
    ///
    /// # Errors
    ///
    /// If the file cannot be written. It is replaced whole or not at all.
    pub fn write(&self, path: &Utf8Path) -> Result<(), Error> {
        self.replace(path).map_err(|source| Error::Write {
            path: path.to_owned(),
            source,
        })
    }

    fn replace(&self, path: &Utf8Path) -> io::Result<()> {
        let mut out = BufWriter::new(AtomicWriteFile::open(path)?);
        match path.extension() {
            Some(ending) if ending.eq_ignore_ascii_case("parquet") => {
                parquet::write(&self.frame, &mut out)?;
            }
            _ => text::write(&self.rows(), &mut out)?,
        }
        out.flush()?;
        out.into_inner()?.commit()
    }
}

/// Reads the rows of a CSV or Parquet file. For CSV no data frame is built, so this is the cheap
/// way through many small files. A file that is blank, or only headers, has no rows.
///
/// ```
/// use tiltyard_scoring::COLUMNS;
///
/// # let folder = camino_tempfile::tempdir()?;
/// let path = folder.path().join("transcript.csv");
/// std::fs::write(&path, COLUMNS.join(";"))?;
/// assert_eq!(tiltyard_transcript::read_rows(&path)?, []);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// polars panics on some damaged Parquet. The first Parquet file therefore wraps the process's
/// panic hook in one that keeps quiet about those panics, and passes all others on.
///
/// # Errors
///
/// If the file cannot be read, is no transcript, has a cell that makes no sense, is of a newer
/// format, or has two different rows for one run.
pub fn read_rows(path: &Utf8Path) -> Result<Vec<Row>, Error> {
    let unreadable = |source| Error::Read {
        path: path.to_owned(),
        source,
    };
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    let mut head = (&file).take(HEAD_BYTES);
    head.read_to_end(&mut bytes).map_err(unreadable)?;
    let ended = head.limit() > 0;

    if bytes.starts_with(parquet::MAGIC) {
        return parquet::read(path, file);
    }
    match Dialect::sniff(path, &bytes)? {
        Some(dialect) => text::read(path, bytes.chain(file), dialect),
        None if ended => Ok(Vec::new()),
        None => Err(Error::NoHeader {
            path: path.to_owned(),
        }),
    }
}
