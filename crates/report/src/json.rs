//! `scores.json`. These types are the format, so a change in the scoring crate cannot alter it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use tiltyard_scoring::{BlockId, Missing, MissingRun, Options, Scores, ToolScore};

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
        friedman: (),
        nemenyi: (),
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
    // A test that was not made is null.
    friedman: (),
    nemenyi: (),
    missing: Vec<Run<'a>>,
    left_out: Vec<Block<'a>>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Weights {
    lines: f64,
    conditions: f64,
    mutants: f64,
    faults: f64,
}

impl From<&Options> for Weights {
    fn from(options: &Options) -> Self {
        Self {
            lines: options.weights.lines,
            conditions: options.weights.conditions,
            mutants: options.weights.mutants,
            faults: crate::text::fault_weight(options),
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
}

impl<'a> From<&'a ToolScore> for Tool<'a> {
    fn from(tool: &'a ToolScore) -> Self {
        Self {
            tool: &tool.tool,
            place: tool.place,
            score: tool.score,
            mean_rank: tool.mean_rank,
            by_budget: &tool.by_budget,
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
