//! What the page's scripts are given. `assets/base.js` has the same shapes.

use serde::Serialize;
use tiltyard_scoring::{Formula, Missing, Row};

use super::Report;
use super::grid::{GridBlock, GridRun};
use crate::Error;

#[derive(Serialize)]
struct ScriptData<'a> {
    tools: &'a [&'a str],
    places: Vec<usize>,
    weights: [f64; 4],
    /// No run scores below 0.
    clamped: bool,
    blocks: Vec<BlockData<'a>>,
}

#[derive(Serialize)]
struct BlockData<'a> {
    benchmark: &'a str,
    name: Option<&'a str>,
    budget: u32,
    counts: bool,
    /// Which packed class has it, and at which index.
    pack: [usize; 2],
    cells: Vec<CellData>,
}

#[derive(Serialize)]
struct CellData {
    /// For the score, its lead over the best rival's, lines, branches, mutants and tests: the mean,
    /// and the standard deviation.
    means: [Option<(f64, Option<f32>)>; 6],
    runs: Vec<RunTerms>,
}

/// The shares; the punctuality and the penalty; and the flags below. It is a tuple because field
/// names for up to 200,000 runs would make the page much larger.
type RunTerms = ([Option<f64>; 4], Option<(f64, f64)>, u8);

/// If the run is missing, it counts 0.
const COUNTS_ZERO: u8 = 1;
/// If the run is missing, that is the harness's fault.
const HARNESS_FAULT: u8 = 2;
/// The run names no class, so weights under which it would count give no ranking.
const SPANS_CLASSES: u8 = 4;

/// JSON that can stand inside a `script` element.
pub(super) fn json(report: &Report<'_>) -> Result<String, Error> {
    let options = &report.scores.options;
    let weights = options.formula.effective(options.weights);
    let mut blocks = Vec::new();
    for (class, own) in report.grid.classes().enumerate() {
        blocks.extend(own.iter().enumerate().map(|(index, block)| {
            BlockData {
                benchmark: &block.id.benchmark,
                name: block.id.class.as_deref(),
                budget: block.id.time_budget,
                counts: block.is_scored(),
                pack: [class, index],
                cells: (0..block.cells.len())
                    .map(|tool| cell(block, tool, report))
                    .collect(),
            }
        }));
    }
    let data = ScriptData {
        tools: &report.grid.tools,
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

fn cell(block: &GridBlock<'_>, tool: usize, report: &Report<'_>) -> CellData {
    let cell = &block.cells[tool];
    let options = &report.scores.options;
    let terms = |run: &GridRun<'_>| {
        let terms = options.formula.terms(run.row);
        let flags = COUNTS_ZERO * u8::from(options.treatment(run.row) == Missing::Zero)
            + HARNESS_FAULT * u8::from(run.row.status.is_some())
            + SPANS_CLASSES * u8::from(run.spans_classes);
        (terms.shares, terms.deductions.ok(), flags)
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
    CellData {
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
