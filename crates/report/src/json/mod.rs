//! `scores.json`. Its layout is fixed, so it is written from the types here, and not from `Scores`.

mod certainty;
mod options;

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use tiltyard_scoring::{
    BlockId, Formula, Missing, MissingRun, Parts, RunId, Scores, ToolScore, Weights,
};

use certainty::Certainty;
pub use options::recorded_options;
use options::{FORMAT, Filters};

pub(crate) fn write(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let options = &scores.options;
    let document = Document {
        format: FORMAT,
        formula: options.formula,
        weights: options.formula.effective(options.weights),
        filters: options.into(),
        missing_option: options.missing,
        provisional: scores.provisional,
        tools: scores.tools.iter().map(Tool::from).collect(),
        blocks: scores.blocks.len(),
        benchmarks: scores.benchmarks(),
        certainty: scores.into(),
        missing: scores.missing.iter().map(UnscoredRun::from).collect(),
        left_out: &scores.left_out,
        warnings: crate::warnings(scores),
    };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    formula: Formula,
    weights: Weights,
    filters: Filters,
    missing_option: Option<Missing>,
    provisional: bool,
    tools: Vec<Tool<'a>>,
    blocks: usize,
    benchmarks: usize,
    #[serde(flatten)]
    certainty: Certainty<'a>,
    missing: Vec<UnscoredRun<'a>>,
    left_out: &'a [BlockId],
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Tool<'a> {
    tool: &'a str,
    place: usize,
    score: f64,
    mean_rank: f64,
    by_budget: &'a BTreeMap<u32, f64>,
    parts: Parts,
    interval: Option<[f64; 2]>,
    chance_first: Option<f64>,
}

impl<'a> From<&'a ToolScore> for Tool<'a> {
    fn from(tool: &'a ToolScore) -> Self {
        Self {
            tool: &tool.tool,
            place: tool.place,
            score: tool.score,
            mean_rank: tool.mean_rank,
            by_budget: &tool.by_budget,
            parts: tool.parts,
            interval: tool.confidence.map(|sure| [sure.low, sure.high]),
            chance_first: tool.confidence.map(|sure| sure.chance_first),
        }
    }
}

#[derive(Serialize)]
struct UnscoredRun<'a> {
    #[serde(flatten)]
    id: &'a RunId,
    unmeasured: bool,
    treatment: Missing,
}

impl<'a> From<&'a MissingRun> for UnscoredRun<'a> {
    fn from(missing: &'a MissingRun) -> Self {
        Self {
            id: &missing.id,
            unmeasured: missing.unmeasured,
            treatment: missing.treatment,
        }
    }
}
