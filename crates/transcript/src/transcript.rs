//! A transcript in memory, and the files that it comes from and goes to.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};

use atomic_write_file::AtomicWriteFile;
use camino::Utf8Path;
use polars::prelude::{BooleanChunked, ChunkCompareEq, DataFrame};
use tiltyard_scoring::{COLUMNS, Conflict, Row, Status};

use crate::column::{KINDS, Kind};
use crate::csv_file::{self, Dialect};
use crate::frame::{self, FrameBuilder};
use crate::{Error, parquet};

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
        let file = File::open(path).map_err(Error::read(path))?;
        let mut head = Vec::new();
        let length = (&file).take(HEAD_BYTES).read_to_end(&mut head);
        let is_whole_file = (length.map_err(Error::read(path))? as u64) < HEAD_BYTES;
        let frame = if head.starts_with(parquet::MAGIC) {
            parquet::read(path, file)?
        } else if let Some(dialect) = Dialect::sniff(path, &head)? {
            csv_file::read(path, head.chain(file), dialect)?
        } else if is_whole_file {
            FrameBuilder::new().finish()
        } else {
            return Err(Error::NoHeader { path: path.into() });
        };
        Ok(Self { frame })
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

    /// The table, with the columns of the CSV file: names are `String`, ratios
    /// `Float64`, other numbers `Int64`, and what was not measured is null.
    pub fn frame(&self) -> &DataFrame {
        &self.frame
    }

    /// Stacks transcripts, in their order. Runs that several of them have are all kept.
    pub fn merge(transcripts: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        let mut frame = FrameBuilder::new().finish();
        for transcript in transcripts {
            frame.vstack_mut_owned(transcript.frame)?;
        }
        frame.rechunk_mut();
        Ok(Self { frame })
    }

    /// The rows for which `mask` is true.
    pub fn filter(&self, mask: &BooleanChunked) -> Result<Self, Error> {
        let frame = self.frame.filter(mask)?;
        Ok(Self { frame })
    }

    /// Groups the rows by the columns `keys`, and adds up each count and time: `linesCovered` gives
    /// `linesCovered_sum`. What was not measured adds nothing. The result is sorted by the keys.
    pub fn sum_by(&self, keys: &[&str]) -> Result<DataFrame, Error> {
        let columns = COLUMNS.into_iter().zip(&KINDS);
        let counts =
            columns.filter_map(|(name, kind)| matches!(kind, Kind::Count(_)).then_some(name));
        let groups = self.frame.group_by(keys.iter().copied())?.select(counts);
        #[expect(
            deprecated,
            reason = "its successor needs the lazy engine, which is slow to build"
        )]
        let sums = groups.sum()?;
        Ok(sums.sort(keys.to_vec(), Default::default())?)
    }

    /// For each row, whether Tiltyard failed to measure its run.
    #[doc(hidden)]
    pub fn is_unmeasured(&self) -> Result<BooleanChunked, Error> {
        let statuses = self.frame["status"].str()?;
        Ok(statuses.equal_missing(Status::Unmeasured.name()))
    }

    /// The first two rows that disagree about one run, as may happen after [`Self::merge`].
    #[doc(hidden)]
    pub fn find_conflict(&self) -> Result<Option<Conflict>, Error> {
        Ok(frame::find_conflict(&self.frame)?)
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
            _ => csv_file::write(&self.frame, &mut out)?,
        }
        out.flush()?;
        out.into_inner()?.commit()
    }
}

/// Reads the rows of a CSV or Parquet file. A file that is blank, or only headers, has no rows.
///
/// polars panics on some damaged Parquet. The first Parquet file therefore wraps the process's
/// panic hook in one that keeps quiet about those panics, and passes all others on.
///
/// # Errors
///
/// If the file cannot be read, is no transcript, has a cell that makes no sense, is of a newer
/// format, or has two different rows for one run.
pub fn read_rows(path: &Utf8Path) -> Result<Vec<Row>, Error> {
    Ok(Transcript::read(path)?.rows())
}
