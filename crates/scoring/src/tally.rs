//! From runs to cells, and from cells to totals and ranks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::arithmetic::{mean, ranks, sum, tied};
use crate::runs::Runs;
use crate::{
    Block, BlockId, Cell, Error, Formula, Missing, MissingRun, Options, Row, RunScore, Scores,
    ToolScore, Warning, warning,
};

/// Scores a contest. The order of the rows changes no score and no rank.
///
/// See the [crate's documentation](crate) for an example.
///
/// # Errors
///
/// If no row is left to score, two rows disagree about a run, or the options make no sense.
pub fn score(rows: &[Row], options: &Options) -> Result<Scores, Error> {
    options.check(rows)?;
    let runs = Runs::of(rows, |row| options.admits(row))?;
    if runs.runs.is_empty() {
        return Err(Error::FilteredOut);
    }
    let tally = Tally::of(&runs, options.formula, options)?;

    let mut scores = Scores {
        options: options.clone(),
        tools: totals(&tally.blocks),
        runs: tally.run_scores(&runs),
        provisional: options.missing.is_none() && tally.missing.iter().any(|run| run.unmeasured),
        blocks: tally.blocks,
        missing: tally.missing,
        left_out: tally.left_out.into_iter().collect(),
        warnings: Vec::new(),
    };
    scores.warnings = warning::about(&scores, runs.duplicates);
    for &formula in Formula::ALL {
        if formula != options.formula
            && let Ok(other) = Tally::of(&runs, formula, options)
            && !same_totals(&scores.tools, &totals(&other.blocks))
        {
            scores.warnings.push(Warning::OtherFormula { formula });
        }
    }
    Ok(scores)
}

/// The runs, scored by one formula and gathered into blocks.
#[derive(Default)]
struct Tally {
    /// For each run, what it adds to its cell.
    counted: Vec<Option<f64>>,
    blocks: Vec<Block>,
    missing: Vec<MissingRun>,
    left_out: BTreeSet<BlockId>,
}

/// A cell while its runs are being gathered.
#[derive(Default)]
struct OpenCell {
    scores: Vec<f64>,
    unmeasured: bool,
}

type OpenBlock<'a> = BTreeMap<&'a Arc<str>, OpenCell>;

impl Tally {
    fn of(runs: &Runs<'_>, formula: Formula, options: &Options) -> Result<Self, Error> {
        let mut tally = Self::default();
        let mut open: Vec<OpenBlock<'_>> = runs.blocks.iter().map(|_| BTreeMap::new()).collect();
        for run in &runs.runs {
            let cell = open[run.block].entry(&run.row.tool).or_default();
            let counted = match formula.try_score(run.row, &options.weights) {
                Ok(_) if run.spread => return Err(Error::AmbiguousClass(runs.id(run))),
                Ok(score) => Some(score),
                Err(column) => {
                    // In rows with a status a tool's failure is measured, so a gap is ours.
                    let unmeasured = run.row.status.is_some();
                    let treatment = match options.missing {
                        Some(chosen) => chosen,
                        None if unmeasured => Missing::Drop,
                        None => Missing::Zero,
                    };
                    cell.unmeasured |= unmeasured;
                    tally.missing.push(MissingRun {
                        id: runs.id(run),
                        column,
                        unmeasured,
                        treatment,
                    });
                    (treatment == Missing::Zero).then_some(0.0)
                }
            };
            cell.scores.extend(counted);
            tally.counted.push(counted);
        }

        let tools: BTreeSet<_> = open.iter().flat_map(|b| b.keys().copied()).collect();
        for (id, block) in runs.blocks.iter().zip(open) {
            let empty = |cell: &OpenCell| cell.scores.is_empty();
            if block.values().any(|cell| cell.unmeasured && empty(cell)) {
                tally.left_out.insert(id.clone());
            } else if !block.values().all(empty) {
                tally.blocks.push(close(id.clone(), block, &tools));
            }
        }
        tally.blocks.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(tally)
    }

    fn run_scores(&self, runs: &Runs<'_>) -> Vec<RunScore> {
        let counted = runs.runs.iter().zip(&self.counted);
        counted
            .map(|(run, score)| {
                let id = runs.id(run);
                let score = score.filter(|_| !self.left_out.contains(&id.block));
                RunScore { id, score }
            })
            .collect()
    }
}

fn close(id: BlockId, mut block: OpenBlock<'_>, tools: &BTreeSet<&Arc<str>>) -> Block {
    let mut cells = Vec::with_capacity(tools.len());
    for &tool in tools {
        let mut scores = block.remove(tool).unwrap_or_default().scores;
        scores.sort_unstable_by(f64::total_cmp);
        cells.push(Cell {
            tool: tool.clone(),
            mean: mean(&scores),
            scores,
            rank: 0.0,
        });
    }
    let means: Vec<f64> = cells.iter().map(|cell| cell.mean).collect();
    for (cell, rank) in cells.iter_mut().zip(ranks(&means)) {
        cell.rank = rank;
    }
    Block { id, cells }
}

/// The leaderboard of some blocks.
fn totals(blocks: &[Block]) -> Vec<ToolScore> {
    let mut cells: BTreeMap<&Arc<str>, BTreeMap<u32, Vec<&Cell>>> = BTreeMap::new();
    for block in blocks {
        for cell in &block.cells {
            let budgets = cells.entry(&cell.tool).or_default();
            budgets.entry(block.id.time_budget).or_default().push(cell);
        }
    }
    let mut tools: Vec<ToolScore> = cells
        .into_iter()
        .map(|(tool, budgets)| ToolScore {
            tool: tool.clone(),
            place: 0,
            score: sum(budgets.values().flatten().map(|cell| cell.mean)),
            mean_rank: sum(budgets.values().flatten().map(|cell| cell.rank)) / blocks.len() as f64,
            by_budget: budgets
                .iter()
                .map(|(&budget, cells)| (budget, sum(cells.iter().map(|cell| cell.mean))))
                .collect(),
        })
        .collect();

    tools.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut place = 1;
    for group in tools.chunk_by_mut(|a, b| tied(a.score, b.score)) {
        group.sort_by(|a, b| a.tool.cmp(&b.tool));
        group.iter_mut().for_each(|tool| tool.place = place);
        place += group.len();
    }
    tools
}

fn same_totals(a: &[ToolScore], b: &[ToolScore]) -> bool {
    let same = |(a, b): (&ToolScore, &ToolScore)| a.tool == b.tool && tied(a.score, b.score);
    a.len() == b.len() && a.iter().zip(b).all(same)
}
