//! What each run counts for under one formula and one set of weights, and which blocks count.
//!
//! The robustness checks use this code too, so they give exactly what `--formula` and the
//! `--weight-` flags would.

use crate::arithmetic::{deviation, mean, ranks, sum};
use crate::grid::Grid;
use crate::{
    Block, BlockId, Cell, Error, Formula, Missing, MissingRun, Options, Parts, RunScore, Weights,
};

/// The runs of a grid, scored.
pub(crate) struct Tally<'a> {
    grid: &'a Grid<'a>,
    options: &'a Options,
    formula: Formula,
    weights: Weights,
    /// For each run, what it adds to its cell.
    counted: Vec<Option<f64>>,
    /// For each block.
    statuses: Vec<BlockStatus>,
}

#[derive(Clone, Copy, PartialEq)]
enum BlockStatus {
    Counts,
    /// The harness measured none of some tool's runs.
    LeftOut,
    /// Every run was dropped.
    Empty,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(
        grid: &'a Grid<'a>,
        options: &'a Options,
        formula: Formula,
        weights: Weights,
    ) -> Result<Self, Error> {
        let mut counted = Vec::with_capacity(grid.all.runs.len());
        for run in &grid.all.runs {
            counted.push(match formula.score(run.row, &weights) {
                Some(_) if run.spread => return Err(Error::AmbiguousClass(grid.all.id(run))),
                None if options.treatment(run.row) == Missing::Zero => Some(0.0),
                score => score,
            });
        }
        let status = |block| {
            let cells = (0..grid.all.tools.len()).map(|tool| grid.cell(block, tool));
            let empty = |cell: &[usize]| cell.iter().all(|&run| counted[run].is_none());
            let from_tiltyard =
                |cell: &[usize]| cell.iter().any(|&run| grid.run(run).row.is_from_tiltyard());
            if cells.clone().any(|cell| empty(cell) && from_tiltyard(cell)) {
                BlockStatus::LeftOut
            } else if cells.clone().all(empty) {
                BlockStatus::Empty
            } else {
                BlockStatus::Counts
            }
        };
        let statuses = (0..grid.all.blocks.len()).map(status).collect();
        Ok(Self {
            grid,
            options,
            formula,
            weights,
            counted,
            statuses,
        })
    }

    /// Each tool's score, by name. Empty if no block counts.
    pub(crate) fn totals(&self) -> Vec<f64> {
        if !self.statuses.contains(&BlockStatus::Counts) {
            return Vec::new();
        }
        let mut scores = Vec::new();
        let total = |tool| {
            sum(self.blocks_with(BlockStatus::Counts).map(|block| {
                self.load_scores(block, tool, &mut scores);
                mean(&scores)
            }))
        };
        (0..self.grid.all.tools.len()).map(total).collect()
    }

    /// What a tool's score is made of.
    pub(crate) fn parts(&self, tool: usize) -> Parts {
        let of_cell = |block| {
            let runs = self.counting(block, tool).map(|run| self.grid.run(run).row);
            let assessed = runs.map(|row| self.formula.assess(row, &self.weights));
            let parts: Vec<_> = assessed.map(|run| run.unwrap_or_default().1).collect();
            Parts::total(&parts, parts.len().max(1))
        };
        let cells: Vec<_> = self.blocks_with(BlockStatus::Counts).map(of_cell).collect();
        Parts::total(&cells, 1)
    }

    /// The blocks that count, as yet without comparisons.
    pub(crate) fn blocks(&self) -> Vec<Block> {
        let block = |block| {
            let tools = 0..self.grid.all.tools.len();
            let mut cells: Vec<_> = tools.map(|tool| self.cell(block, tool)).collect();
            let means: Vec<f64> = cells.iter().map(|cell| cell.mean).collect();
            for (cell, rank) in cells.iter_mut().zip(ranks(&means)) {
                cell.rank = rank;
            }
            Block {
                id: self.grid.all.blocks[block].clone(),
                cells,
                comparisons: Vec::new(),
            }
        };
        self.blocks_with(BlockStatus::Counts).map(block).collect()
    }

    pub(crate) fn left_out(&self) -> Vec<BlockId> {
        let blocks = self.blocks_with(BlockStatus::LeftOut);
        blocks.map(|at| self.grid.all.blocks[at].clone()).collect()
    }

    pub(crate) fn runs(&self) -> Vec<RunScore> {
        let counted = self.grid.all.runs.iter().zip(&self.counted);
        let scores = counted.map(|(run, score)| RunScore {
            id: self.grid.all.id(run),
            row: run.source,
            score: score.filter(|_| self.statuses[run.block] == BlockStatus::Counts),
        });
        scores.collect()
    }

    pub(crate) fn missing(&self) -> Vec<MissingRun> {
        let missing = self.grid.all.runs.iter().filter_map(|run| {
            let column = self.formula.assess(run.row, &self.weights).err()?;
            Some(MissingRun {
                id: self.grid.all.id(run),
                column,
                unmeasured: run.row.is_from_tiltyard(),
                treatment: self.options.treatment(run.row),
            })
        });
        missing.collect()
    }

    fn cell(&self, block: usize, tool: usize) -> Cell {
        let mut scores = Vec::with_capacity(self.grid.cell(block, tool).len());
        self.load_scores(block, tool, &mut scores);
        Cell {
            tool: self.grid.all.tools[tool].clone(),
            mean: mean(&scores),
            sd: deviation(&scores),
            first_run: self.counting(block, tool).min(),
            scores,
            rank: 0.0,
        }
    }

    /// Replaces `scores` with a cell's, ascending.
    fn load_scores(&self, block: usize, tool: usize, scores: &mut Vec<f64>) {
        let runs = self.grid.cell(block, tool).iter();
        scores.clear();
        scores.extend(runs.filter_map(|&run| self.counted[run]));
        scores.sort_unstable_by(f64::total_cmp);
    }

    fn counting(&self, block: usize, tool: usize) -> impl Iterator<Item = usize> {
        let runs = self.grid.cell(block, tool).iter().copied();
        runs.filter(|&run| self.counted[run].is_some())
    }

    fn blocks_with(&self, status: BlockStatus) -> impl Iterator<Item = usize> {
        (0..self.statuses.len()).filter(move |&block| self.statuses[block] == status)
    }
}
