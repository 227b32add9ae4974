//! Transcripts as Parquet, ours or another program's.

use std::fs::File;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use camino::Utf8Path;
use polars::prelude::{
    DataFrame, DataType, ParquetReader, ParquetWriter, PolarsError, PolarsResult, SerReader,
};
use tiltyard_scoring::{Row, find_conflict};

use crate::column::{Names, blank_row};
use crate::header::Header;
use crate::{Error, Place, cell};

/// What every Parquet file starts with.
pub(crate) const MAGIC: &[u8] = b"PAR1";

pub(crate) fn read(path: &Utf8Path, file: File) -> Result<Vec<Row>, Error> {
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
    let mut reader = ParquetReader::new(file);
    let schema = contained(|| reader.schema()).map_err(damaged)?;
    let header = Header::new(schema.iter_names().map(|name| name.as_str()))
        .map_err(|problem| invalid(Place::Schema, problem))?;
    // Columns that we ignore may be of types that this build of polars lacks.
    let stored: Vec<_> = schema.iter_names().collect();
    let wanted = header.columns.iter().map(|&(_, at)| stored[at].to_string());
    let reader = reader.with_columns(Some(wanted.collect()));
    let frame = contained(|| reader.finish()).map_err(damaged)?;

    let mut rows = vec![blank_row(); frame.height()];
    let mut names = Names::default();
    for (column, position) in header.columns {
        // Other programs store counts as floats, or as text with `?`. Going through text puts
        // every type under the rules of CSV, and loses no digit.
        let texts = frame
            .column(stored[position])
            .and_then(|values| values.cast(&DataType::String))
            .map_err(damaged)?;
        let cells = texts.str().map_err(damaged)?;
        for (index, (row, text)) in rows.iter_mut().zip(cells).enumerate() {
            cell::read(row, column, text.unwrap_or_default(), &mut names)
                .map_err(|problem| invalid(Place::Row(index + 1), problem))?;
        }
    }
    drop(frame);
    match find_conflict(&rows) {
        Some(conflict) => Err(Error::conflict(path, conflict, |i| Place::Row(i + 1))),
        None => Ok(rows),
    }
}

/// polars panics on some damaged files, and a bad file must not end the caller.
fn contained<T>(decode: impl FnOnce() -> PolarsResult<T>) -> PolarsResult<T> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(PolarsError::ComputeError("the decoder gave up".into())))
}

pub(crate) fn write(frame: &DataFrame, out: impl Write) -> io::Result<()> {
    // The writer rechunks its frame. A clone shares the columns' memory.
    let written = ParquetWriter::new(out).finish(&mut frame.clone());
    written.map(drop).map_err(io::Error::other)
}
