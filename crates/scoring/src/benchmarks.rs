//! Each tool's total on each benchmark, which is all that the tests and intervals see.
//!
//! A tool that suits a class at one budget suits it at the next, so the blocks of one benchmark are
//! one piece of evidence, not several.

use crate::Block;
use crate::arithmetic::sum;
use crate::block::by_benchmark;

/// A row for each benchmark, with the tools in the order of the leaderboard.
pub(crate) struct BenchmarkTotals {
    pub(crate) rows: Vec<Vec<f64>>,
    pub(crate) tools: usize,
}

impl BenchmarkTotals {
    /// `order` has the indices of the cells, best tool first.
    pub(crate) fn of(blocks: &[Block], order: &[usize]) -> Self {
        let row = |blocks: &[Block]| {
            let total = |&tool: &usize| sum(blocks.iter().map(|block| block.cells[tool].mean));
            order.iter().map(total).collect()
        };
        Self {
            rows: by_benchmark(blocks).map(row).collect(),
            tools: order.len(),
        }
    }

    pub(crate) fn of_tool(&self, tool: usize) -> Vec<f64> {
        self.rows.iter().map(|row| row[tool]).collect()
    }
}
