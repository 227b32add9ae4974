//! Rows to a typed data frame, and back.

use std::iter::repeat_n;

use polars::prelude::{
    Column, DataFrame, Float64Chunked, Int64Chunked, IntoColumn, NewChunkedArray, StringChunked,
};
use tiltyard_scoring::{COLUMNS, FORMAT, Row, Status};

use crate::cell;
use crate::column::{KINDS, Kind, Names, blank_row};

pub(crate) fn from_rows(rows: &[Row]) -> DataFrame {
    let columns = COLUMNS.into_iter().zip(&KINDS);
    columns
        .map(|(name, kind)| column(name, kind, rows))
        .collect()
}

/// Every integer is signed and 64 bits wide, so that arithmetic between columns cannot wrap.
fn column(name: &str, kind: &Kind, rows: &[Row]) -> Column {
    let (name, each) = (name.into(), rows.iter());
    match kind {
        Kind::Name(field) => {
            StringChunked::from_iter_values(name, each.map(|row| &**(field.get)(row))).into_column()
        }
        Kind::Text(field) => {
            let texts = each.map(|row| (field.get)(row).as_deref());
            StringChunked::from_iter_options(name, texts).into_column()
        }
        Kind::Status => {
            let statuses = each.map(|row| row.status.map(Status::name));
            StringChunked::from_iter_options(name, statuses).into_column()
        }
        Kind::Number(field) => {
            let numbers = each.map(|row| i64::from(*(field.get)(row)));
            Int64Chunked::from_iter_values(name, numbers).into_column()
        }
        Kind::Count(field) => {
            Int64Chunked::from_iter_options(name, each.map(|row| *(field.get)(row))).into_column()
        }
        Kind::Ratio(field) => {
            let ratios = each.map(|row| (field.get)(row).filter(|ratio| ratio.is_finite()));
            Float64Chunked::from_iter_options(name, ratios).into_column()
        }
        Kind::Format => {
            Int64Chunked::from_iter_values(name, repeat_n(FORMAT.into(), rows.len())).into_column()
        }
    }
}

/// The inverse of [`from_rows`], and only for frames that it made.
pub(crate) fn to_rows(frame: &DataFrame) -> Vec<Row> {
    let mut rows = vec![blank_row(); frame.height()];
    let mut names = Names::default();
    for (column, kind) in frame.get_columns().iter().zip(&KINDS) {
        let texts = column.try_str().into_iter().flatten();
        let integers = column.try_i64().into_iter().flatten();
        let floats = column.try_f64().into_iter().flatten();
        let mut share = |text: Option<&str>| text.map(|text| names.share(text));
        match kind {
            Kind::Name(field) => fill(&mut rows, texts.filter_map(&mut share), field.set),
            Kind::Text(field) => fill(&mut rows, texts.map(&mut share), field.set),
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
