//! A table with a row for each tool, ready for HTML and for LaTeX.

use serde::Serialize;

/// What stands where nothing was measured.
pub(super) const UNKNOWN: &str = "–";

#[derive(Serialize)]
pub(super) struct Table {
    /// The headings, the first of which is that of the names.
    pub(super) head: Vec<String>,
    /// Each a name, and then its figures.
    pub(super) rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with only its first column, headed `kind`.
    pub(super) fn of(kind: &str, names: impl IntoIterator<Item = impl ToString>) -> Self {
        let rows = names.into_iter().map(|name| vec![name.to_string()]);
        Self {
            head: vec![kind.to_owned()],
            rows: rows.collect(),
        }
    }

    /// Adds a column, given each row's cell by its index, unless no row has one.
    pub(super) fn column(
        &mut self,
        head: impl Into<String>,
        cell: impl Fn(usize) -> Option<String>,
    ) {
        let cells: Vec<_> = (0..self.rows.len()).map(cell).collect();
        if cells.iter().any(Option::is_some) {
            self.head.push(head.into());
            for (row, cell) in self.rows.iter_mut().zip(cells) {
                row.push(cell.unwrap_or_else(|| UNKNOWN.into()));
            }
        }
    }

    /// `None` if the table has no column but the names.
    pub(super) fn filled(self) -> Option<Self> {
        (self.head.len() > 1).then_some(self)
    }
}
