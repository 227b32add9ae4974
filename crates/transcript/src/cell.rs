//! The value of one cell, however JUGE, R, pandas or a spreadsheet spelled it.

use std::borrow::Cow;

use polars::prelude::AnyValue;
use tiltyard_scoring::{COLUMNS, FORMAT, Status};

use crate::Problem;
use crate::column::{KINDS, Kind};

/// A percentage this large has lost its decimal point, as happens in a spreadsheet that takes
/// points for thousands separators. Smaller impossible ones only get a warning, from scoring.
const MISSING_DECIMAL_POINT: f64 = 1000.0;

/// The value of a cell in the column `COLUMNS[column]`.
pub(crate) fn parse(column: usize, cell: &str) -> Result<AnyValue<'_>, Problem> {
    let cell = cell.trim();
    let wrong = |expected| Problem::Value {
        column: COLUMNS[column],
        value: cell.chars().take(40).collect(),
        expected,
    };
    let number = || whole(cell).and_then(|number| u32::try_from(number).ok());
    let or_wrong =
        |value: Option<AnyValue<'static>>, expected| value.ok_or_else(|| wrong(expected));
    match &KINDS[column] {
        Kind::Name(_) if is_unknown(cell) => {
            Err(wrong("a name, or delete the row if it is not a run"))
        }
        Kind::Number(_) => or_wrong(
            number().map(|number| AnyValue::Int64(number.into())),
            "a whole number from 0, in plain digits",
        ),
        // R writes NA, which would otherwise be a class, and so a block, of its own.
        Kind::Text(_) if is_unknown(cell) || cell == "NA" => Ok(AnyValue::Null),
        Kind::Name(_) | Kind::Text(_) => Ok(AnyValue::String(cell)),
        _ if is_unmeasured(cell) => Ok(AnyValue::Null),
        Kind::Count(_) => or_wrong(
            whole(cell).map(AnyValue::Int64),
            "a whole number in plain digits, or ? if it was not measured",
        ),
        Kind::Ratio(_) => or_wrong(
            percentage(cell).map(AnyValue::Float64),
            "a percentage such as 62.5, or ? if it was not measured",
        ),
        Kind::Status => or_wrong(
            status(cell).map(|status| AnyValue::String(status.name())),
            "ok, unmeasured or ?",
        ),
        Kind::Format => match number() {
            None => Err(wrong("the transcript's format number")),
            Some(format) if format > FORMAT => Err(Problem::NewerFormat(format)),
            Some(format) => Ok(AnyValue::Int64(format.into())),
        },
    }
}

pub(crate) fn status(cell: &str) -> Option<Status> {
    let mut statuses = [Status::Ok, Status::Unmeasured].into_iter();
    statuses.find(|status| status.name().eq_ignore_ascii_case(cell))
}

/// Nothing, or nothing but question marks.
fn is_unknown(cell: &str) -> bool {
    cell.bytes().all(|byte| byte == b'?')
}

fn is_unmeasured(cell: &str) -> bool {
    let words = ["NA", "N/A", "#N/A", "NaN", "null"];
    is_unknown(cell) || words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Also takes `12.0`, which is how pandas writes a column of integers that has gaps.
fn whole(cell: &str) -> Option<i64> {
    if let Ok(number) = cell.parse() {
        return Some(number);
    }
    // Nothing tells whether `12,000` is twelve or twelve thousand.
    if cell.ends_with(",000") || cell.ends_with(".000") {
        return None;
    }
    let exact = |number: &f64| number.fract() == 0.0 && number.abs() < 1e15;
    decimal(cell).filter(exact).map(|number| number as i64)
}

/// Some of JUGE's files have Java's `f` after a float.
fn percentage(cell: &str) -> Option<f64> {
    let digits = cell.strip_suffix(['%', 'f']).unwrap_or(cell).trim_end();
    decimal(digits).filter(|percent| percent.abs() < MISSING_DECIMAL_POINT)
}

fn decimal(cell: &str) -> Option<f64> {
    let pointed = if cell.contains(',') {
        Cow::Owned(cell.replace(',', "."))
    } else {
        Cow::Borrowed(cell)
    };
    pointed.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_never_guessed() {
        for (cell, number) in [("-1", -1), ("12.0", 12), ("12,00", 12), ("1e+05", 100_000)] {
            assert_eq!(whole(cell), Some(number), "{cell}");
        }
        for cell in ["12,000", "12.000", "43,669", "1.5", "inf", "1e30", "ten"] {
            assert_eq!(whole(cell), None, "{cell}");
        }
    }

    #[test]
    fn percentages_take_either_decimal_mark() {
        for cell in ["62.5", "62,5", "62,500", "62.5f", "62,5 %", "6.25E1"] {
            assert_eq!(percentage(cell), Some(62.5), "{cell}");
        }
        for cell in ["2857143", "2.857.143", "inf", "f", "%"] {
            assert_eq!(percentage(cell), None, "{cell}");
        }
    }
}
