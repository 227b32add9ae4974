//! Finds our columns among a file's, by name.

use tiltyard_scoring::COLUMNS;

use crate::Problem;
use crate::column::REQUIRED;

/// Where a file has each column that we know.
pub(crate) struct Header {
    /// Pairs of an index into [`COLUMNS`] and a position in the file, in the order to read them.
    pub(crate) columns: Vec<(usize, usize)>,
    /// The number of the file's columns, known or not.
    pub(crate) width: usize,
}

impl Header {
    /// Whether these cells are meant as a header. A title may well name a column or two.
    pub(crate) fn is_meant<'a>(cells: impl IntoIterator<Item = &'a str>) -> bool {
        cells.into_iter().filter_map(column_named).count() >= 5
    }

    pub(crate) fn new<'a>(cells: impl IntoIterator<Item = &'a str>) -> Result<Self, Problem> {
        let mut positions = [None; COLUMNS.len()];
        let mut width = 0;
        for (position, cell) in cells.into_iter().enumerate() {
            if let Some(column) = column_named(cell)
                && positions[column].replace(position).is_some()
            {
                return Err(Problem::RepeatedColumn(COLUMNS[column]));
            }
            if !cell.trim().is_empty() {
                width = position + 1;
            }
        }

        let missing = (0..REQUIRED).filter(|&column| positions[column].is_none());
        let missing: Vec<_> = missing.map(|column| COLUMNS[column]).collect();
        if !missing.is_empty() {
            return Err(Problem::MissingColumns(missing));
        }

        let mut columns: Vec<_> = (0..COLUMNS.len())
            .filter_map(|column| Some((column, positions[column]?)))
            .collect();
        // A newer format explains any other cell that we cannot read, so it is checked first.
        columns.sort_by_key(|&(column, _)| COLUMNS[column] != "format");
        Ok(Self { columns, width })
    }
}

/// Only letters and digits count, so `Time Budget` and `time_budget` are `timeBudget`.
fn column_named(cell: &str) -> Option<usize> {
    let letters: String = cell.chars().filter(|c| c.is_alphanumeric()).collect();
    (COLUMNS.iter()).position(|column| column.eq_ignore_ascii_case(&letters))
}
