//! `scores.json`. These types are the format, so a change in the scoring crate cannot alter it.

mod certainty;
mod options;

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use tiltyard_scoring::{BlockId, Missing, MissingRun, Options, Scores, ToolScore};

use certainty::Certainty;
pub use options::recorded_options;

/// Rises when a field goes or changes its meaning, not when one is added.
const FORMAT: u32 = 1;

pub(crate) fn write(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let options = &scores.options;
    let document = Document {
        format: FORMAT,
        formula: options.formula.name(),
        weights: options.into(),
        filters: options.into(),
        missing_option: options.missing.map(Missing::name),
        provisional: scores.provisional,
        tools: scores.tools.iter().map(Tool::from).collect(),
        blocks: scores.blocks.len(),
        benchmarks: scores.benchmarks(),
        certainty: scores.into(),
        missing: scores.missing.iter().map(Run::from).collect(),
        left_out: scores.left_out.iter().map(Block::from).collect(),
        warnings: crate::warnings(scores),
    };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    formula: &'a str,
    weights: Weights,
    filters: Filters<'a>,
    missing_option: Option<&'a str>,
    provisional: bool,
    tools: Vec<Tool<'a>>,
    blocks: usize,
    benchmarks: usize,
    #[serde(flatten)]
    certainty: Certainty<'a>,
    missing: Vec<Run<'a>>,
    left_out: Vec<Block<'a>>,
    warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Weights {
    lines: f64,
    conditions: f64,
    mutants: f64,
    faults: f64,
}

impl From<&Options> for Weights {
    fn from(options: &Options) -> Self {
        let weights = options.formula.effective(options.weights);
        Self {
            lines: weights.lines,
            conditions: weights.conditions,
            mutants: weights.mutants,
            faults: weights.faults,
        }
    }
}

#[derive(Serialize)]
struct Filters<'a> {
    budgets: &'a [u32],
    tools: &'a [String],
    benchmarks: &'a [String],
}

impl<'a> From<&'a Options> for Filters<'a> {
    fn from(options: &'a Options) -> Self {
        Self {
            budgets: &options.only_budgets,
            tools: &options.only_tools,
            benchmarks: &options.only_benchmarks,
        }
    }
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

#[derive(Serialize)]
struct Parts {
    lines: f64,
    conditions: f64,
    mutants: f64,
    faults: f64,
    lateness: f64,
    penalties: f64,
}

impl<'a> From<&'a ToolScore> for Tool<'a> {
    fn from(tool: &'a ToolScore) -> Self {
        Self {
            tool: &tool.tool,
            place: tool.place,
            score: tool.score,
            mean_rank: tool.mean_rank,
            by_budget: &tool.by_budget,
            parts: Parts {
                lines: tool.parts.lines,
                conditions: tool.parts.conditions,
                mutants: tool.parts.mutants,
                faults: tool.parts.faults,
                lateness: tool.parts.lateness,
                penalties: tool.parts.penalties,
            },
            interval: tool.confidence.map(|sure| [sure.low, sure.high]),
            chance_first: tool.confidence.map(|sure| sure.chance_first),
        }
    }
}

#[derive(Serialize)]
struct Block<'a> {
    benchmark: &'a str,
    class: Option<&'a str>,
    budget: u32,
}

impl<'a> From<&'a BlockId> for Block<'a> {
    fn from(id: &'a BlockId) -> Self {
        Self {
            benchmark: &id.benchmark,
            class: id.class.as_deref(),
            budget: id.time_budget,
        }
    }
}

#[derive(Serialize)]
struct Run<'a> {
    tool: &'a str,
    #[serde(flatten)]
    block: Block<'a>,
    run: u32,
    unmeasured: bool,
    treatment: &'a str,
}

impl<'a> From<&'a MissingRun> for Run<'a> {
    fn from(missing: &'a MissingRun) -> Self {
        Self {
            tool: &missing.id.tool,
            block: (&missing.id.block).into(),
            run: missing.id.run,
            unmeasured: missing.unmeasured,
            treatment: missing.treatment.name(),
        }
    }
}
