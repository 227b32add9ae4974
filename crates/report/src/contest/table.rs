//! A table with a row for each tool, ready for HTML and for LaTeX, and the words in its cells.

use serde::Serialize;

use crate::page::fixed;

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

    pub(super) fn filled(self) -> Option<Self> {
        (self.head.len() > 1).then_some(self)
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count as f64))
}

/// `a`, `a and b`, `a, b and c`; of more than four, the first two and a count.
pub(super) fn listed(names: &[impl AsRef<str>]) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match &names[..] {
        [] => String::new(),
        [one] => (*one).to_owned(),
        [first @ .., last] if first.len() < 4 => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} others", names[..2].join(", "), names.len() - 2),
    }
}

/// A share as a percentage, which is 0 or 100 only if it is exactly that.
pub(super) fn percent(part: f64, whole: f64) -> Option<String> {
    (whole > 0.0).then(|| match 100.0 * part / whole {
        tiny if tiny > 0.0 && tiny < 0.05 => "<0.1%".to_owned(),
        nearly if (99.95..100.0).contains(&nearly) => ">99.9%".to_owned(),
        share => format!("{}%", fixed(share, 1)),
    })
}

/// Whole, with separators, if it is large or whole; otherwise to three significant digits.
pub(super) fn grouped(value: f64) -> String {
    if value.abs() < 100.0 && value.fract() != 0.0 {
        let decimals = (2.0 - value.abs().log10().floor()).min(12.0) as usize;
        let text = fixed(value, decimals);
        return text.trim_end_matches('0').trim_end_matches('.').to_owned();
    }
    let mut text = fixed(value, 0);
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let end = text.len();
    for group in 1..digits.div_ceil(3) {
        text.insert(end - 3 * group, ',');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short_and_never_rounded_to_nothing() {
        let values = [0.0, 0.000_123_4, 2.5, 99.99, 999.0, -123_456.7];
        let expected = ["0", "0.000123", "2.5", "100", "999", "−123,457"];
        assert_eq!(values.map(grouped), expected);
        let shares = [0.0, 1.0, 9999.0, 1e4].map(|part| percent(part, 1e4).unwrap());
        assert_eq!(shares, ["0.0%", "<0.1%", ">99.9%", "100.0%"]);
    }
}
