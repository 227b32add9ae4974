//! Builds a transcript's data frame, turns it into rows, and finds the rows that conflict.

use std::sync::Arc;

use camino::Utf8Path;
use foldhash::HashSet;
use polars::prelude::{
    AnyValue, ChunkedBuilder, DataFrame, Float64Type, Int64Type, IntoColumn, PolarsResult,
    PrimitiveChunkedBuilder, StringChunkedBuilder,
};
use tiltyard_scoring::{COLUMNS, Conflict, FORMAT, Row};

use crate::column::{KINDS, Kind};
use crate::{Error, Place, cell};

/// Collects the columns of [`COLUMNS`], one value at a time.
pub(crate) struct FrameBuilder(Vec<ColumnBuilder>);

enum ColumnBuilder {
    Text(Box<StringChunkedBuilder>),
    /// Every integer is signed and 64 bits wide, so that arithmetic between columns cannot wrap.
    Integer(PrimitiveChunkedBuilder<Int64Type>),
    Float(PrimitiveChunkedBuilder<Float64Type>),
}

impl FrameBuilder {
    pub(crate) fn new() -> Self {
        let builder = |(name, kind): (&str, &Kind)| match kind {
            Kind::Name(_) | Kind::Text(_) | Kind::Status => {
                ColumnBuilder::Text(StringChunkedBuilder::new(name.into(), 1).into())
            }
            Kind::Ratio(_) => ColumnBuilder::Float(PrimitiveChunkedBuilder::new(name.into(), 1)),
            _ => ColumnBuilder::Integer(PrimitiveChunkedBuilder::new(name.into(), 1)),
        };
        Self(COLUMNS.into_iter().zip(&KINDS).map(builder).collect())
    }

    /// Appends to `COLUMNS[column]`. The format is always ours, whatever the file's was.
    pub(crate) fn push(&mut self, column: usize, value: &AnyValue<'_>) {
        match &mut self.0[column] {
            ColumnBuilder::Integer(out) if matches!(KINDS[column], Kind::Format) => {
                out.append_value(FORMAT.into());
            }
            ColumnBuilder::Text(out) => out.append_option(value.get_str()),
            ColumnBuilder::Integer(out) => out.append_option(value.extract()),
            ColumnBuilder::Float(out) => out.append_option(value.extract()),
        }
    }

    pub(crate) fn finish(self) -> DataFrame {
        let column = |builder| match builder {
            ColumnBuilder::Text(values) => values.finish().into_column(),
            ColumnBuilder::Integer(values) => values.finish().into_column(),
            ColumnBuilder::Float(values) => values.finish().into_column(),
        };
        self.0.into_iter().map(column).collect()
    }
}

pub(crate) fn from_rows(rows: &[Row]) -> DataFrame {
    let mut builder = FrameBuilder::new();
    for row in rows {
        for (column, kind) in KINDS.iter().enumerate() {
            let value = match kind {
                Kind::Name(field) => AnyValue::String((field.get)(row)),
                Kind::Number(field) => (*(field.get)(row)).into(),
                Kind::Text(field) => (field.get)(row).as_deref().into(),
                Kind::Count(field) => (*(field.get)(row)).into(),
                Kind::Ratio(field) => (field.get)(row).filter(|ratio| ratio.is_finite()).into(),
                Kind::Status => row.status.map(|status| status.name()).into(),
                Kind::Format => FORMAT.into(),
            };
            builder.push(column, &value);
        }
    }
    builder.finish()
}

/// Only for frames with the columns that [`FrameBuilder`] makes.
pub(crate) fn to_rows(frame: &DataFrame) -> Vec<Row> {
    let mut rows = vec![Row::default(); frame.height()];
    let mut names = HashSet::default();
    for (column, kind) in frame.get_columns().iter().zip(&KINDS) {
        let texts = column.try_str().into_iter().flatten();
        let integers = column.try_i64().into_iter().flatten();
        let floats = column.try_f64().into_iter().flatten();
        let share = |text: Option<&str>| text.map(|text| shared(&mut names, text));
        match kind {
            Kind::Name(field) => fill(&mut rows, texts.filter_map(share), field.set),
            Kind::Text(field) => fill(&mut rows, texts.map(share), field.set),
            Kind::Status => fill(&mut rows, texts, |row, text| {
                row.status = text.and_then(cell::status);
            }),
            Kind::Number(field) => fill(&mut rows, integers.flatten().map(|n| n as u32), field.set),
            Kind::Count(field) => fill(&mut rows, integers, field.set),
            Kind::Ratio(field) => fill(&mut rows, floats, field.set),
            Kind::Format => {}
        }
    }
    rows
}

fn fill<T>(rows: &mut [Row], values: impl Iterator<Item = T>, set: impl Fn(&mut Row, T)) {
    for (row, value) in rows.iter_mut().zip(values) {
        set(row, value);
    }
}

/// Keeps one copy of each name, however many rows have it.
fn shared(names: &mut HashSet<Arc<str>>, name: &str) -> Arc<str> {
    names.get(name).cloned().unwrap_or_else(|| {
        let new = Arc::<str>::from(name);
        names.insert(new.clone());
        new
    })
}

/// The first two rows that disagree about one run.
pub(crate) fn find_conflict(frame: &DataFrame) -> PolarsResult<Option<Conflict>> {
    if frame.height() < 2 {
        return Ok(None);
    }
    // A row may leave its class out, so polars finds the candidates without it, and the scoring
    // crate decides which of them are one run.
    let ids = frame.select(["tool", "benchmark", "run", "timeBudget"])?;
    let is_repeated = ids.is_duplicated()?;
    let candidates = to_rows(&frame.filter(&is_repeated)?);
    let flags = is_repeated.into_no_null_iter().enumerate();
    let indices = Vec::from_iter(flags.filter_map(|(index, flag)| flag.then_some(index)));
    let conflict = tiltyard_scoring::find_conflict(&candidates);
    Ok(conflict.map(|mut conflict| {
        conflict.first = indices[conflict.first];
        conflict.second = indices[conflict.second];
        conflict
    }))
}

/// Passes a file's frame on, unless two of its rows conflict. `place_of` finds a row in the file.
pub(crate) fn without_conflict(
    frame: DataFrame,
    path: &Utf8Path,
    place_of: impl Fn(usize) -> Place,
) -> Result<DataFrame, Error> {
    match find_conflict(&frame)? {
        None => Ok(frame),
        Some(conflict) => Err(Error::Conflict {
            path: path.to_owned(),
            first: place_of(conflict.first),
            second: place_of(conflict.second),
            conflict: Box::new(conflict),
        }),
    }
}
