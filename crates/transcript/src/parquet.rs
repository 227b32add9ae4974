//! Transcripts as Parquet, ours or another program's.

use std::fs::File;
use std::io::{self, Write};

use camino::Utf8Path;
use polars::prelude::{DataFrame, DataType, ParquetReader, ParquetWriter, SerReader};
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
    let schema = reader.schema().map_err(damaged)?;
    let header = Header::new(schema.iter_names().map(|name| name.as_str()))
        .map_err(|problem| invalid(Place::Schema, problem))?;
    let frame = reader.finish().map_err(damaged)?;

    let mut rows = vec![blank_row(); frame.height()];
    let mut names = Names::default();
    for (column, position) in header.columns {
        // Other programs store counts as floats, or as text with `?`. Going through text puts
        // every type under the rules of CSV, and loses no digit.
        let texts = frame[position].cast(&DataType::String).map_err(damaged)?;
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

pub(crate) fn write(frame: &DataFrame, out: impl Write) -> io::Result<()> {
    // The writer rechunks its frame. A clone shares the columns' memory.
    let written = ParquetWriter::new(out).finish(&mut frame.clone());
    written.map(drop).map_err(io::Error::other)
}
