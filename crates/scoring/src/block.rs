//! The results of one block: each tool's runs, and each pair of tools compared.

use std::sync::Arc;

use serde::Serialize;

use crate::BlockId;
use crate::stats::Effect;

/// How all the tools did in one block.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Block {
    /// Which block.
    pub id: BlockId,
    /// A cell for every tool, by name, even if it has no run here.
    pub cells: Vec<Cell>,
    /// Every pair of cells that both have two runs or more, unless a warning says that there are
    /// too many pairs. A single run shows nothing of how a tool's runs vary.
    pub comparisons: Vec<Comparison>,
}

/// One tool's runs in one block.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// The tool's name.
    #[serde(serialize_with = "str::serialize")]
    pub tool: Arc<str>,
    /// The scores of the runs that count, ascending.
    pub scores: Vec<f64>,
    /// Their mean, or 0 if there are none.
    pub mean: f64,
    /// Their sample standard deviation: undefined for one run, and 0 if there are none.
    pub sd: Option<f64>,
    /// The index in [`Scores::runs`](crate::Scores::runs) of the first of them.
    pub first_run: Option<usize>,
    /// The rank of the mean in the block: 1 is best, and ties share the mean of their places.
    pub rank: f64,
}

/// The runs of two tools in one block, compared.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The index of one tool in [`Block::cells`].
    pub a: usize,
    /// The index of the other, which is the larger.
    pub b: usize,
    /// A12 of `a` over `b`.
    pub effect: Effect,
    /// The Mann-Whitney test, which is undefined if all runs of both have the same score.
    pub p: Option<PValues>,
}

/// A two-sided p-value, alone and as one of many.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PValues {
    /// By [`Method::Auto`](crate::stats::Method::Auto), and not adjusted.
    pub raw: f64,
    /// Adjusted by Holm among the pairs of this block. With two tools that changes nothing.
    pub holm_in_block: f64,
    /// Adjusted by Holm among all the blocks of this pair.
    pub holm_over_blocks: f64,
}

/// The blocks of each benchmark, given sorted blocks.
pub(crate) fn by_benchmark(blocks: &[Block]) -> impl Iterator<Item = &[Block]> {
    blocks.chunk_by(|a, b| a.id.benchmark == b.id.benchmark)
}
