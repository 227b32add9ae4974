//! The measures beside the score: their means by tool, and the tests of each pair of tools.

use serde::Serialize;
use tiltyard_scoring::{Measure, Scores, ToolSummary};

use super::Report;
use super::standings::{PairTotals, pair_totals};
use super::table::of_sample;
use crate::summary::label;

/// The score, or a measure that can take its place.
#[derive(Serialize)]
pub(super) struct MeasureData {
    /// As in the CSV files.
    name: &'static str,
    label: String,
    tests: Vec<PairTest>,
    /// For each tool, against each tool.
    totals: Vec<Vec<PairTotals>>,
}

/// Two tools, by their places on the leaderboard.
#[derive(Serialize)]
struct PairTest {
    a: usize,
    b: usize,
    /// `None` for the score, which is summed over the budgets.
    budget: Option<u32>,
    lead: f64,
    a12: Option<f64>,
    /// Adjusted by Holm.
    p: f64,
}

/// One tool at one budget.
#[derive(Serialize)]
pub(super) struct SummaryRow {
    tool: String,
    classes: usize,
    /// For each measure.
    cells: Vec<Option<Distribution>>,
}

/// The values of a measure on a tool's classes, in percent.
#[derive(Serialize)]
struct Distribution {
    mean: f64,
    /// The least, the three quartiles, and the greatest.
    quartiles: [f64; 5],
}

/// The heading of each of [`Measure::ALL`].
pub(super) fn labels(is_sampled: bool) -> [String; 6] {
    Measure::ALL.map(|measure| {
        let words = measure.name().replace('_', " ");
        if is_sampled { of_sample(&words) } else { words }
    })
}

/// The score, and then each of [`Measure::ALL`].
pub(super) fn all(report: &Report<'_>) -> Vec<MeasureData> {
    let grid = &report.grid;
    let tested = report.tested_scores();
    let leads = tested.into_iter().flat_map(|scores| {
        let place = |tool: usize| grid.place(&scores.tools[tool].tool);
        scores
            .tests
            .leads
            .iter()
            .flatten()
            .map(move |lead| PairTest {
                a: place(lead.a),
                b: place(lead.b),
                budget: None,
                lead: lead.points,
                a12: None,
                p: lead.p,
            })
    });
    let mut all = vec![MeasureData {
        name: "score",
        label: "score".into(),
        tests: leads.collect(),
        totals: pair_totals(grid, 0),
    }];
    for (measure, label) in Measure::ALL.into_iter().zip(labels(report.is_sampled)) {
        let tests = report
            .scores
            .summary
            .tests(measure)
            .into_iter()
            .map(|test| PairTest {
                a: grid.place(&test.a.tool),
                b: grid.place(&test.b.tool),
                budget: Some(test.a.budget),
                lead: test.difference,
                a12: Some(test.effect.a12),
                p: test.p_holm,
            });
        all.push(MeasureData {
            name: measure.name(),
            tests: tests.collect(),
            totals: pair_totals(grid, all.len()),
            label,
        });
    }
    all
}

/// The rows of `summary.csv`, with the spread over the classes.
pub(super) fn summary(scores: &Scores) -> Vec<SummaryRow> {
    let row = |tool: &ToolSummary| {
        let classes = scores.summary.classes.iter();
        let own = Vec::from_iter(
            classes.filter(|it| it.tool == tool.tool && it.block.time_budget == tool.budget),
        );
        let cell = |(measure, mean): (usize, Option<f64>)| {
            let mut values = Vec::from_iter(own.iter().filter_map(|it| it.figures.means[measure]));
            values.sort_by(f64::total_cmp);
            Some(Distribution {
                mean: mean?,
                quartiles: [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&values, share)),
            })
        };
        SummaryRow {
            tool: label(scores, tool),
            classes: tool.classes,
            cells: tool
                .figures
                .means
                .into_iter()
                .enumerate()
                .map(cell)
                .collect(),
        }
    };
    scores.summary.tools.iter().map(row).collect()
}

/// Interpolates between two of the `sorted` values, as R and NumPy do by default. There is at least one.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * (sorted.len() - 1) as f64;
    let below = sorted[position.floor() as usize];
    below + (sorted[position.ceil() as usize] - below) * position.fract()
}

#[test]
fn quartiles_lie_between_the_values() {
    let quartiles = [0.0, 0.25, 0.5, 1.0].map(|share| quantile(&[10.0, 20.0, 40.0, 80.0], share));
    assert_eq!(quartiles, [10.0, 17.5, 30.0, 80.0]);
    assert_eq!(quantile(&[7.0], 0.75), 7.0);
}
