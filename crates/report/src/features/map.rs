//! What the map shows.

use std::collections::HashMap;

use serde::Serialize;

/// How one of SETTE's verdicts is shown.
#[derive(Serialize)]
pub(super) struct VerdictLabel {
    pub(super) name: &'static str,
    pub(super) sign: char,
    pub(super) meaning: &'static str,
}

/// From the worst to the best.
pub(super) const VERDICTS: [VerdictLabel; 5] = [
    label("N/A", '–', "not supported"),
    label("EX", '!', "stopped on an exception"),
    label("T/M", 'T', "out of time or memory"),
    label("NC", '×', "not covered"),
    label("C", '✓', "covered"),
];

const fn label(name: &'static str, sign: char, meaning: &'static str) -> VerdictLabel {
    VerdictLabel {
        name,
        sign,
        meaning,
    }
}

/// All that the page shows. Counts of verdicts are in the order N/A, EX, T/M, NC, C.
#[derive(Debug, Default, Serialize)]
pub struct FeatureMap {
    /// The columns.
    pub tools: Vec<ToolColumn>,
    /// The snippets. Those of one category and goal share a row.
    pub features: Vec<Feature>,
}

/// One tool.
#[derive(Debug, Default, Serialize)]
pub struct ToolColumn {
    /// Its name.
    pub name: String,
    /// How many snippets have each verdict.
    pub counts: [usize; 5],
    /// How many repetitions it has.
    pub runs: usize,
    /// How many snippets get different verdicts in different repetitions.
    pub varied: usize,
    /// In percent.
    pub mean_coverage: Option<f64>,
}

/// One snippet.
#[derive(Debug, Default, Serialize)]
pub struct Feature {
    /// Its id.
    pub id: String,
    /// The start of its id.
    pub category: String,
    /// What its category examines.
    pub goal: String,
    /// What makes it hard.
    pub note: String,
    /// The coverage that it requires, in percent.
    pub required: Option<f64>,
    /// One for each tool; `None` where that has no result.
    pub cells: Vec<Option<ToolResult>>,
}

/// One tool on one snippet.
#[derive(Debug, Default, Serialize)]
pub struct ToolResult {
    /// The index of its most frequent verdict.
    pub verdict: usize,
    /// How many repetitions have each verdict.
    pub counts: [usize; 5],
    /// The mean over the repetitions, in percent.
    pub coverage: Option<f64>,
    /// The repetition that the remarks and the listings are from.
    pub run: String,
    /// The reason for the verdict, and tests that failed or did not compile.
    pub remarks: Vec<String>,
    /// The methods whose lines count.
    pub listings: Vec<Listing>,
}

/// Some lines of a file.
#[derive(Debug, Serialize)]
pub struct Listing {
    /// The file's name.
    pub file: String,
    /// In order.
    pub lines: Vec<SourceLine>,
}

/// One line of source.
#[derive(Debug, Serialize)]
pub struct SourceLine {
    /// From 1.
    pub number: u32,
    /// Without the line end.
    pub text: String,
    /// `None` if the line has no code, or was not measured.
    pub ran: Option<bool>,
}

impl FeatureMap {
    /// The snippets of each row, with their indices in `features`.
    pub(super) fn rows(&self) -> Vec<Vec<(usize, &Feature)>> {
        let mut rows = Vec::<Vec<_>>::new();
        let mut places = HashMap::new();
        for (place, feature) in self.features.iter().enumerate() {
            let key = (&feature.category, &feature.goal);
            let row = *places.entry(key).or_insert(rows.len());
            rows.resize_with(rows.len().max(row + 1), Vec::new);
            rows[row].push((place, feature));
        }
        rows
    }
}
