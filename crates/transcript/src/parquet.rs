//! Transcripts as Parquet, ours or another program's.

use std::fs::File;
use std::io::{self, Write};

use camino::Utf8Path;
use polars::prelude::{
    AnyValue, DataFrame, DataType, FileMetadata, ParallelStrategy, ParquetReader, ParquetWriter,
    PolarsError, PolarsResult, SerReader,
};

use crate::frame::{FrameBuilder, without_conflict};
use crate::header::{Header, parsing_order};
use crate::panics::catch_panic;
use crate::{Error, Place, cell};

/// What every Parquet file starts with.
pub(crate) const MAGIC: &[u8] = b"PAR1";

pub(crate) fn read(path: &Utf8Path, mut file: File) -> Result<DataFrame, Error> {
    let damaged = |source| Error::Parquet {
        path: path.to_owned(),
        source,
    };

    // The schema alone tells a wrong file, however large it is.
    let mut reader = ParquetReader::new(&mut file);
    let schema = catch_panic(|| reader.schema()).map_err(damaged)?;
    let header = Header::new(schema.iter_names().map(|name| name.as_str()))
        .map_err(|problem| Error::invalid(path, Place::Schema, problem))?;
    let metadata = reader.get_metadata().map_err(damaged)?.clone();
    let height = height(&metadata).map_err(damaged)?;

    // One column at a time, which keeps memory low and polars on this thread. Columns that we
    // ignore may be of types that this build lacks.
    let mut read_as_text = |position| {
        let mut reader = ParquetReader::new(&mut file).read_parallel(ParallelStrategy::None);
        reader.set_metadata(metadata.clone());
        let frame = reader.with_projection(Some(vec![position])).finish()?;
        if frame[0].len() != height {
            return Err(miscounted());
        }
        // Other programs store counts as floats, or as text with `?`. Going through text puts
        // every type under the rules of CSV, and loses no digit.
        frame[0].cast(&DataType::String)
    };
    let mut builder = FrameBuilder::new();
    let place_of = |index| Place::Row(index + 1);
    for column in parsing_order() {
        let Some(position) = header.positions[column] else {
            continue;
        };
        let texts = catch_panic(|| read_as_text(position)).map_err(damaged)?;
        for (index, text) in texts.str()?.iter().enumerate() {
            let value = cell::parse(column, text.unwrap_or_default())
                .map_err(|problem| Error::invalid(path, place_of(index), problem))?;
            builder.push(column, &value);
        }
    }
    // Only now is `height` known to be true, and safe to reserve memory for.
    for column in parsing_order().filter(|&column| header.positions[column].is_none()) {
        (0..height).for_each(|_| builder.push(column, &AnyValue::Null));
    }
    without_conflict(builder.finish(), path, place_of)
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
