//! Each column's type, and where in a row its value lives.

use std::sync::Arc;

use tiltyard_scoring::{COLUMNS, Row};

/// The first so many columns are JUGE's, and every transcript has them.
pub(crate) const REQUIRED: usize = 25;

/// Reads and sets one field of a row.
#[derive(Clone, Copy)]
pub(crate) struct Field<T> {
    pub(crate) get: fn(&Row) -> &T,
    pub(crate) set: fn(&mut Row, T),
}

macro_rules! field {
    ($name:ident) => {
        Field {
            get: |row| &row.$name,
            set: |row, value| row.$name = value,
        }
    };
}

/// The type of a column. A name and a number identify the run, so they are never missing.
pub(crate) enum Kind {
    Name(Field<Arc<str>>),
    Number(Field<u32>),
    Text(Field<Option<Arc<str>>>),
    Count(Field<Option<i64>>),
    Ratio(Field<Option<f64>>),
    Status,
    Format,
}

/// In the order of [`COLUMNS`].
pub(crate) const KINDS: [Kind; COLUMNS.len()] = [
    Kind::Name(field!(tool)),
    Kind::Name(field!(benchmark)),
    Kind::Text(field!(class)),
    Kind::Number(field!(run)),
    Kind::Count(field!(preparation_time)),
    Kind::Count(field!(generation_time)),
    Kind::Count(field!(execution_time)),
    Kind::Count(field!(testcase_number)),
    Kind::Count(field!(uncompilable_number)),
    Kind::Count(field!(broken_tests)),
    Kind::Count(field!(fail_tests)),
    Kind::Count(field!(lines_total)),
    Kind::Count(field!(lines_covered)),
    Kind::Ratio(field!(lines_coverage_ratio)),
    Kind::Count(field!(conditions_total)),
    Kind::Count(field!(conditions_covered)),
    Kind::Ratio(field!(conditions_coverage_ratio)),
    Kind::Count(field!(mutants_total)),
    Kind::Count(field!(mutants_covered)),
    Kind::Ratio(field!(mutants_coverage_ratio)),
    Kind::Count(field!(mutants_killed)),
    Kind::Ratio(field!(mutants_kill_ratio)),
    Kind::Count(field!(mutants_alive)),
    Kind::Number(field!(time_budget)),
    Kind::Count(field!(total_test_classes)),
    Kind::Status,
    Kind::Text(field!(ending)),
    Kind::Text(field!(node)),
    Kind::Text(field!(processor)),
    Kind::Format,
    Kind::Count(field!(uncompilable_tests)),
    Kind::Count(field!(other_repairs)),
    Kind::Count(field!(flaky_tests)),
    Kind::Text(field!(fault)),
    Kind::Count(field!(incompatible_tests)),
];
