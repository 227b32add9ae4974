//! What the page's scripts are given. `assets/base.js` has the same shapes.

use serde::Serialize;
use tiltyard_scoring::{Formula, Missing, Row};

use super::Report;
use super::layout::{self, Run};
use crate::Error;

#[derive(Serialize)]
struct Data<'a> {
    tools: &'a [&'a str],
    places: Vec<usize>,
    weights: [f64; 4],
    /// No run scores below 0.
    clamped: bool,
    blocks: Vec<Block<'a>>,
}

#[derive(Serialize)]
struct Block<'a> {
    benchmark: &'a str,
    name: Option<&'a str>,
    budget: u32,
    counts: bool,
    /// Which packed class has it, and at which index.
    pack: [usize; 2],
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    /// For the score, its lead over the best rival's, lines, branches, mutants and tests: the mean,
    /// and the standard deviation.
    means: [Option<(f64, Option<f32>)>; 6],
    runs: Vec<Terms>,
}

/// The shares; the punctuality and the penalty; and the flags below.
type Terms = ([Option<f64>; 4], Option<(f64, f64)>, u8);

/// If the run is missing, it counts 0.
const ZERO: u8 = 1;
/// If the run is missing, that is the harness's fault.
const OURS: u8 = 2;
/// The run must be missing, since its class is not known.
const SPREAD: u8 = 4;

/// JSON that can stand inside a `script` element.
pub(super) fn json(report: &Report<'_>) -> Result<String, Error> {
    let options = &report.scores.options;
    let weights = options.formula.effective(options.weights);
    let mut blocks = Vec::new();
    for (class, own) in report.layout.classes().enumerate() {
        blocks.extend(own.iter().enumerate().map(|(index, block)| {
            Block {
                benchmark: &block.id.benchmark,
                name: block.id.class.as_deref(),
                budget: block.id.time_budget,
                counts: block.counts(),
                pack: [class, index],
                cells: (0..block.cells.len())
                    .map(|tool| cell(block, tool, report))
                    .collect(),
            }
        }));
    }
    let data = Data {
        tools: &report.layout.tools,
        places: report.scores.tools.iter().map(|tool| tool.place).collect(),
        weights: [
            weights.lines,
            weights.conditions,
            weights.mutants,
            weights.faults,
        ],
        clamped: options.formula == Formula::Juge,
        blocks,
    };
    let json = serde_json::to_string(&data).map_err(|cause| Error::Render(cause.into()))?;
    Ok(json.replace('<', "\\u003c"))
}

fn cell(block: &layout::Block<'_>, tool: usize, report: &Report<'_>) -> Cell {
    let (cell, options) = (&block.cells[tool], &report.scores.options);
    let terms = |run: &Run<'_>| {
        let terms = options.formula.terms(run.row);
        let flags = [
            (ZERO, options.treatment(run.row) == Missing::Zero),
            (OURS, run.row.status.is_some()),
            (SPREAD, run.spread),
        ];
        let flags = flags
            .into_iter()
            .filter(|(_, set)| *set)
            .map(|(flag, _)| flag);
        (terms.shares, terms.deductions.ok(), flags.sum())
    };
    let measured = |column: fn(&Row) -> Option<f64>| {
        let values = cell.runs.iter().filter_map(|run| column(run.row));
        let values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
        let (mean, deviation) = tiltyard_scoring::mean_and_deviation(&values);
        (!values.is_empty()).then_some(((mean * 1e3).round() / 1e3, deviation.map(|sd| sd as f32)))
    };
    let scored = cell.with_scores();
    let rivals = (0..block.cells.len()).filter(|&other| other != tool);
    let rivals = rivals.filter_map(|other| Some(block.cells[other].with_scores()?.mean));
    let lead = scored.zip(rivals.reduce(f64::max));
    Cell {
        means: [
            scored.map(|cell| (cell.mean, cell.sd.map(|sd| sd as f32))),
            lead.map(|(own, best)| (own.mean - best, None)),
            measured(|row| row.lines_coverage_ratio),
            measured(|row| row.conditions_coverage_ratio),
            measured(|row| row.mutants_kill_ratio),
            measured(|row| row.testcase_number.map(|tests| tests as f64)),
        ],
        runs: cell.runs.iter().map(terms).collect(),
    }
}
