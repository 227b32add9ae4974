//! Transcripts as Parquet, ours or another program's.

use std::fs::File;
use std::io::{self, Write};

use camino::Utf8Path;
use polars::prelude::{
    DataFrame, DataType, FileMetadata, ParallelStrategy, ParquetReader, ParquetWriter, PolarsError,
    PolarsResult, SerReader,
};
use tiltyard_scoring::{Row, find_conflict};

use crate::column::{Names, blank_row};
use crate::contain::contained;
use crate::header::Header;
use crate::{Error, Place, cell};

/// What every Parquet file starts with.
pub(crate) const MAGIC: &[u8] = b"PAR1";

pub(crate) fn read(path: &Utf8Path, mut file: File) -> Result<Vec<Row>, Error> {
    let damaged = |source| Error::Parquet {
        path: path.to_owned(),
        source,
    };
    let invalid = |place, problem| Error::Invalid {
        path: path.to_owned(),
        place,
        problem,
    };

    // The schema alone tells a wrong file, however large it is.
    let mut reader = ParquetReader::new(&mut file);
    let schema = contained(|| reader.schema()).map_err(damaged)?;
    let header = Header::new(schema.iter_names().map(|name| name.as_str()))
        .map_err(|problem| invalid(Place::Schema, problem))?;
    let metadata = reader.get_metadata().map_err(damaged)?.clone();
    let height = height(&metadata).map_err(damaged)?;

    let mut rows = Vec::new();
    let mut names = Names::default();
    // One column at a time, which keeps memory low and polars on this thread. Columns that we
    // ignore may be of types that this build lacks.
    for (column, position) in header.columns {
        let texts = contained(|| {
            let mut reader = ParquetReader::new(&mut file).read_parallel(ParallelStrategy::None);
            reader.set_metadata(metadata.clone());
            let frame = reader.with_projection(Some(vec![position])).finish()?;
            // Other programs store counts as floats, or as text with `?`. Going through text puts
            // every type under the rules of CSV, and loses no digit.
            frame[0].cast(&DataType::String)
        });
        let texts = texts.map_err(damaged)?;
        if texts.len() != height {
            return Err(damaged(miscounted()));
        }
        rows.resize(height, blank_row());
        let cells = texts.str().map_err(damaged)?;
        for (index, (row, text)) in rows.iter_mut().zip(cells).enumerate() {
            cell::read(row, column, text.unwrap_or_default(), &mut names)
                .map_err(|problem| invalid(Place::Row(index + 1), problem))?;
        }
    }
    match find_conflict(&rows) {
        Some(conflict) => Err(Error::conflict(path, conflict, |i| Place::Row(i + 1))),
        None => Ok(rows),
    }
}

/// The number of rows. polars reserves memory by the counts in the footer, and a failure to get
/// it cannot be caught, so they must agree with each other first.
fn height(metadata: &FileMetadata) -> PolarsResult<usize> {
    let mut groups = metadata.row_groups.iter();
    let total = groups.try_fold(0_usize, |total, group| total.checked_add(group.num_rows()));
    (total.filter(|&total| total == metadata.num_rows)).ok_or_else(miscounted)
}

fn miscounted() -> PolarsError {
    PolarsError::ComputeError("its counts of rows disagree".into())
}

pub(crate) fn write(frame: &DataFrame, out: impl Write) -> io::Result<()> {
    // The writer rechunks its frame. A clone shares the columns' memory.
    let written = ParquetWriter::new(out).finish(&mut frame.clone());
    written.map(drop).map_err(io::Error::other)
}
