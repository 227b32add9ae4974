//! Finished scores: plain data for reports and for statistics.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use crate::{Missing, Options, RunId, Warning};

/// The outcome of a contest. Every number in it is finite.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// What made these scores.
    pub options: Options,
    /// Best first, and by name where tied. Empty if every block had to be left out.
    pub tools: Vec<ToolScore>,
    /// The blocks that count, sorted.
    pub blocks: Vec<Block>,
    /// Every distinct run that passed the filters, in the order of the rows.
    pub runs: Vec<RunScore>,
    /// The runs that could not be scored, in the order of the rows.
    pub missing: Vec<MissingRun>,
    /// Blocks that count for nobody, since the harness measured none of some tool's runs there.
    pub left_out: Vec<BlockId>,
    /// The harness failed to measure some runs, and nobody has chosen what becomes of them.
    pub provisional: bool,
    /// What a reader should know before trusting the numbers.
    pub warnings: Vec<Warning>,
}

/// One line of the leaderboard.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolScore {
    /// The entrant.
    pub tool: Arc<str>,
    /// 1 more than the number of tools with a higher score.
    pub place: usize,
    /// The sum of the means of its cells.
    pub score: f64,
    /// The mean of its ranks in the blocks; 1 is best.
    pub mean_rank: f64,
    /// The score split by budget, in seconds.
    pub by_budget: BTreeMap<u32, f64>,
}

/// One class of one benchmark at one budget: the ground on which tools are compared.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct BlockId {
    /// The benchmark's id.
    pub benchmark: Arc<str>,
    /// The class, if any row of the benchmark names one.
    pub class: Option<Arc<str>>,
    /// The budget in seconds.
    pub time_budget: u32,
}

impl Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {} s", self.benchmark, self.time_budget)
    }
}

/// How all the tools did in one block.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// Which block.
    pub id: BlockId,
    /// A cell for every tool, by name, even if it has no run here.
    pub cells: Vec<Cell>,
}

/// One tool's runs in one block.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// The entrant.
    pub tool: Arc<str>,
    /// The scores of the runs that count, ascending.
    pub scores: Vec<f64>,
    /// Their mean, or 0 if there are none.
    pub mean: f64,
    /// The rank of the mean in the block: 1 is best, and ties share the mean of their places.
    pub rank: f64,
}

/// What one run counts for.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RunScore {
    /// Which run.
    pub id: RunId,
    /// `None` if the run or its block is left out.
    pub score: Option<f64>,
}

/// A run that lacks a column which the formula weighs.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MissingRun {
    /// Which run.
    pub id: RunId,
    /// The first column that it lacks.
    pub column: &'static str,
    /// The harness is to blame. JUGE's rows have no status, so this is false for them.
    pub unmeasured: bool,
    /// What became of it.
    pub treatment: Missing,
}
