//! What the page's scripts are given. `assets/base.js` has the same shapes.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::Serialize;
use tiltyard_files::cell::guard;
use tiltyard_scoring::{COLUMNS, Formula, Missing};

use super::Report;
use super::grid::{GridBlock, GridCell, GridRun};
use super::measures::{self, MeasureData};
use super::pack::pack;
use crate::Error;

#[derive(Serialize)]
struct ScriptData<'a> {
    tools: &'a [&'a str],
    places: Vec<usize>,
    weights: [f64; 4],
    /// No run scores below 0.
    clamped: bool,
    /// The mutants are a sample.
    sampled: bool,
    measures: Vec<MeasureData>,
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
    /// Of the score, and then of each measure.
    means: Vec<Option<MeanAndDeviation>>,
    /// Of the number of tests.
    tests: Option<MeanAndDeviation>,
    runs: Vec<RunTerms>,
}

type MeanAndDeviation = (f64, Option<f32>);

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
        blocks.extend(own.iter().enumerate().map(|(index, block)| BlockData {
            benchmark: &block.id.benchmark,
            name: block.id.class.as_deref(),
            budget: block.id.time_budget,
            counts: block.is_scored(),
            pack: [class, index],
            cells: cells(block, report),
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
        sampled: report.is_sampled,
        measures: measures::all(report),
        blocks,
    };
    let json = serde_json::to_string(&data).map_err(|cause| Error::Render(cause.into()))?;
    Ok(json.replace('<', "\\u003c"))
}

fn cells(block: &GridBlock<'_>, report: &Report<'_>) -> Vec<CellData> {
    let options = &report.scores.options;
    let terms = |run: &GridRun<'_>| {
        let terms = options.formula.terms(run.row);
        let flags = COUNTS_ZERO * u8::from(options.treatment(run.row) == Missing::Zero)
            + HARNESS_FAULT * u8::from(run.row.status.is_some())
            + SPANS_CLASSES * u8::from(run.spans_classes);
        (terms.shares, terms.deductions.ok(), flags)
    };
    let views = Vec::from_iter(block.views().map(|view| report.grid.cells(view)));
    let cell = |(tool, cell): (usize, &GridCell<'_>)| {
        let means = views
            .iter()
            .map(|cells| cells[tool].map(|it| (it.mean, it.sd.map(|sd| sd as f32))));
        let tests = Vec::from_iter(
            cell.runs
                .iter()
                .filter_map(|run| Some(run.row.testcase_number? as f64)),
        );
        let (mean, deviation) = tiltyard_scoring::mean_and_deviation(&tests);
        CellData {
            means: means.collect(),
            tests: (!tests.is_empty()).then_some((mean, deviation.map(|sd| sd as f32))),
            runs: cell.runs.iter().map(terms).collect(),
        }
    };
    block.cells.iter().enumerate().map(cell).collect()
}

/// The transcript of the runs that the page shows, as packed CSV.
pub(super) fn transcript(report: &Report<'_>) -> Result<String, Error> {
    let runs = (0..report.grid.tools.len()).flat_map(|tool| report.grid.runs_of(tool));
    let mut seen = HashSet::new();
    let mut table = csv::Writer::from_writer(Vec::new());
    let mut write = || {
        table.write_record(COLUMNS)?;
        // A row that names no class may stand for a run in several blocks.
        for run in runs
            .clone()
            .filter(|run| seen.insert(std::ptr::from_ref(run.row)))
        {
            let fields = run.row.fields();
            let guarded = fields.iter().map(|it| {
                if it.parse::<f64>().is_ok() {
                    it.into()
                } else {
                    guard(it)
                }
            });
            table.write_record(guarded.map(Cow::into_owned))?;
        }
        table.flush()
    };
    write().map_err(|cause| Error::Render(cause.into()))?;
    pack(&String::from_utf8_lossy(table.get_ref()))
}
