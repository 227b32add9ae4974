//! The value of one cell, however JUGE, R, pandas or a spreadsheet spelled it.

use std::borrow::Cow;

use tiltyard_scoring::{COLUMNS, FORMAT, Row, Status};

use crate::Problem;
use crate::column::{KINDS, Kind, Names};

/// A percentage this large has lost its decimal point, as happens in a spreadsheet that takes
/// points for thousands separators. Smaller impossible ones are the data's own fault.
const LOST_ITS_POINT: f64 = 1000.0;

/// Sets the field of `row` that belongs to `COLUMNS[column]`.
pub(crate) fn read(
    row: &mut Row,
    column: usize,
    cell: &str,
    names: &mut Names,
) -> Result<(), Problem> {
    let cell = cell.trim();
    let wrong = |expected| Problem::Value {
        column: COLUMNS[column],
        value: cell.chars().take(40).collect(),
        expected,
    };
    let number = || whole(cell).and_then(|number| u32::try_from(number).ok());
    match &KINDS[column] {
        Kind::Name(_) if is_unknown(cell) => {
            return Err(wrong("a name, or delete the row if it is not a run"));
        }
        Kind::Name(field) => (field.set)(row, names.share(cell)),
        Kind::Number(field) => {
            let number = number().ok_or_else(|| wrong("a whole number from 0, in plain digits"))?;
            (field.set)(row, number);
        }
        // R writes NA, which would otherwise be a class, and so a block, of its own.
        Kind::Text(field) if is_unknown(cell) || cell == "NA" => (field.set)(row, None),
        Kind::Text(field) => (field.set)(row, Some(names.share(cell))),
        _ if is_unmeasured(cell) => {}
        Kind::Count(field) => {
            let expected = "a whole number in plain digits, or ? if it was not measured";
            (field.set)(row, Some(whole(cell).ok_or_else(|| wrong(expected))?));
        }
        Kind::Ratio(field) => {
            let expected = "a percentage such as 62.5, or ? if it was not measured";
            (field.set)(row, Some(percentage(cell).ok_or_else(|| wrong(expected))?));
        }
        Kind::Status => {
            row.status = Some(status(cell).ok_or_else(|| wrong("ok, unmeasured or ?"))?);
        }
        Kind::Format => {
            let format = number().ok_or_else(|| wrong("the transcript's format number"))?;
            if format > FORMAT {
                return Err(Problem::NewerFormat(format));
            }
        }
    }
    Ok(())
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
    decimal(digits).filter(|percent| percent.abs() < LOST_ITS_POINT)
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
