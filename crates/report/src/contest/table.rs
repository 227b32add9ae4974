//! A table with a row for each tool, ready for HTML and for LaTeX.

use serde::Serialize;

/// What stands where nothing was measured.
pub(super) const UNKNOWN: &str = "–";

/// A heading, with a remark if it is about mutants.
pub(super) fn of_sample(heading: &str) -> String {
    let is_of_mutants = ["muta", "strength", "kill"]
        .iter()
        .any(|word| heading.to_lowercase().contains(word));
    format!("{heading}{}", if is_of_mutants { " (sampled)" } else { "" })
}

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

    /// If the mutants are a sample, says so in each heading that counts them.
    pub(super) fn of_sample(mut self, is_sampled: bool) -> Self {
        for head in self.head.iter_mut().filter(|_| is_sampled) {
            *head = of_sample(head);
        }
        self
    }

    /// `None` if the table has no column but the names.
    pub(super) fn filled(self) -> Option<Self> {
        (self.head.len() > 1).then_some(self)
    }
}
