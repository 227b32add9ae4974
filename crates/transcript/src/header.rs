//! Finds our columns among a file's, by name.

use tiltyard_scoring::COLUMNS;

use crate::Problem;
use crate::column::REQUIRED;

/// Where a file has each column that we know.
pub(crate) struct Header {
    /// The position in the file of each of [`COLUMNS`].
    pub(crate) positions: [Option<usize>; COLUMNS.len()],
    /// The number of the file's columns, known or not.
    pub(crate) width: usize,
}

impl Header {
    /// Whether these cells are meant as a header. A title may well name a column or two.
    pub(crate) fn is_header<'a>(cells: impl IntoIterator<Item = &'a str>) -> bool {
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

        Ok(Self { positions, width })
    }
}

/// The indices into [`COLUMNS`] in the order to parse them. `format` comes first, since a newer
/// format explains any other cell that we cannot read.
pub(crate) fn parsing_order() -> impl Iterator<Item = usize> {
    let is_format = |column: &usize| COLUMNS[*column] == "format";
    let others = (0..COLUMNS.len()).filter(move |column| !is_format(column));
    (0..COLUMNS.len()).filter(is_format).chain(others)
}

/// Only letters and digits count, so `Time Budget` and `time_budget` are `timeBudget`.
fn column_named(cell: &str) -> Option<usize> {
    let letters: String = cell.chars().filter(|c| c.is_alphanumeric()).collect();
    (COLUMNS.iter()).position(|column| column.eq_ignore_ascii_case(&letters))
}
