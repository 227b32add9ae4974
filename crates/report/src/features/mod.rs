//! The map of language features against tools, with the lines behind each verdict.

mod chart;

use std::collections::HashMap;

use camino::Utf8Path;
use serde::Serialize;

use crate::{Error, page};

/// SETTE's verdicts from the worst to the best, each with its mark and its meaning.
const VERDICTS: [[&str; 3]; 5] = [
    ["N/A", "–", "not supported"],
    ["EX", "!", "stopped on an exception"],
    ["T/M", "T", "out of time or memory"],
    ["NC", "×", "not covered"],
    ["C", "✓", "covered"],
];

/// All that the page shows. Counts of verdicts are in the order N/A, EX, T/M, NC, C.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Map {
    /// The columns.
    pub tools: Vec<Column>,
    /// The snippets. Those of one category and goal share a row.
    pub features: Vec<Feature>,
}

/// One tool.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Column {
    name: String,
    counts: [usize; 5],
    /// Its repetitions.
    pub runs: usize,
    /// The snippets whose verdict differs between them.
    pub varied: usize,
    /// In percent.
    pub mean_coverage: Option<f64>,
}

/// One snippet.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Feature {
    id: String,
    category: String,
    /// What its category examines.
    pub goal: String,
    /// What makes it hard.
    pub note: String,
    /// The coverage that it requires, in percent.
    pub required: Option<f64>,
    /// One for each tool; `None` where that has no result.
    pub cells: Vec<Option<Cell>>,
}

/// One tool on one snippet.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Cell {
    verdict: usize,
    counts: [usize; 5],
    /// The mean over the repetitions, in percent.
    pub coverage: Option<f64>,
    /// The repetition that the remarks and the listings are from.
    pub run: String,
    /// What else there is to say.
    pub remarks: Vec<String>,
    /// The methods whose lines count.
    pub listings: Vec<Listing>,
}

/// Some lines of a file.
#[derive(Debug, Serialize)]
pub struct Listing {
    file: String,
    lines: Vec<Line>,
}

/// One line of source.
#[derive(Debug, Serialize)]
pub struct Line {
    number: u32,
    text: String,
    ran: Option<bool>,
}

impl Column {
    /// With the number of snippets that have each verdict.
    pub fn new(name: &str, counts: [usize; 5]) -> Self {
        Self {
            name: name.into(),
            counts,
            ..Self::default()
        }
    }
}

impl Feature {
    /// Without any cell.
    pub fn new(id: &str, category: &str) -> Self {
        Self {
            id: id.into(),
            category: category.into(),
            ..Self::default()
        }
    }
}

impl Cell {
    /// With its verdict's place in the order, and the number of repetitions that have each.
    pub fn new(verdict: usize, counts: [usize; 5]) -> Self {
        Self {
            verdict,
            counts,
            ..Self::default()
        }
    }
}

impl Listing {
    /// Of the file of this name.
    pub fn new(file: &str, lines: Vec<Line>) -> Self {
        Self {
            file: file.into(),
            lines,
        }
    }
}

impl Line {
    /// Whether it `ran` is `None` if it has no code, or was not measured.
    pub fn new(number: u32, text: &str, ran: Option<bool>) -> Self {
        Self {
            number,
            text: text.into(),
            ran,
        }
    }
}

impl Map {
    /// The snippets of each row, with their places.
    fn rows(&self) -> Vec<Vec<(usize, &Feature)>> {
        let (mut rows, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
        for (place, feature) in self.features.iter().enumerate() {
            let key = (&feature.category, &feature.goal);
            let row = *places.entry(key).or_insert(rows.len());
            rows.resize_with(rows.len().max(row + 1), Vec::new);
            rows[row].push((place, feature));
        }
        rows
    }

    /// Writes the figure alone if `path` ends in `.svg`, and otherwise one offline page.
    pub fn write(&self, path: &Utf8Path) -> Result<(), Error> {
        let text = if page::is_svg(path) {
            chart::svg(self)?
        } else {
            let (tools, rows, total) = (&self.tools, self.rows(), self.features.len());
            let context = minijinja::context!(tools, rows, total, verdicts => VERDICTS);
            page::render(include_str!("page.html"), context)?
        };
        page::write(path, &text)
    }
}

#[cfg(test)]
mod tests {
    use super::{Cell, Column, Feature, Line, Listing, Map};

    #[test]
    fn a_cell_leads_to_its_missed_lines_and_names_stay_text() {
        let mut cell = Cell::new(3, [0, 0, 0, 2, 1]);
        let lines = vec![
            Line::new(7, "if (a<b) {", Some(true)),
            Line::new(8, "return 1;", Some(false)),
        ];
        cell.listings.push(Listing::new("B.java", lines));
        let mut feature = Feature::new("B_<i>", "B");
        feature.cells = vec![Some(cell), None];
        let map = Map {
            tools: vec![
                Column::new("<script>", [0, 0, 0, 1, 0]),
                Column::new("idle", [0; 5]),
            ],
            features: vec![feature],
        };
        let dir = camino_tempfile::tempdir().unwrap();
        map.write(&dir.path().join("map.html")).unwrap();
        let page = std::fs::read_to_string(dir.path().join("map.html")).unwrap();
        let panel = page.split_once("id=\"c0-0\"").unwrap().1;
        assert!(page.contains("href=\"#c0-0\"") && !page.contains("href=\"#c0-1\""));
        assert!(
            panel.contains("class=\"missed\" data-line=\"8\">return 1;")
                && panel.contains("a&lt;b")
        );
        assert!(!page.contains("<script>") && !page.contains("<i>"));

        map.write(&dir.path().join("map.svg")).unwrap();
        let figure = std::fs::read_to_string(dir.path().join("map.svg")).unwrap();
        let marks = Vec::from_iter(figure.lines().filter(|line| line.contains("<title>B_")));
        assert!(
            matches!(marks[..], [one] if one.contains("B_&lt;i&gt;: NC") && one.contains("rx=\"7\""))
        );
        assert!(figure.contains(">0 of 1<") && !figure.contains("<script>"));
    }
}
