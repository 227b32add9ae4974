//! Finished scores: plain data for reports and for statistics.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use crate::{
    Comparison, Confidence, Lead, Missing, Options, Parts, Robustness, RunId, Tests, Warning,
};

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
    /// Whether the tools differ by more than chance.
    pub tests: Tests,
    /// Whether their order survives other weights, and the loss of a project.
    pub robustness: Robustness,
    /// What a reader should know before trusting the numbers.
    pub warnings: Vec<Warning>,
}

impl Scores {
    /// The number of benchmarks in the blocks that count.
    pub fn benchmarks(&self) -> usize {
        by_benchmark(&self.blocks).count()
    }

    /// The tool whose score is significantly above that of every other, if there is one.
    pub fn winner(&self) -> Option<&ToolScore> {
        let leads = self.tests.leads.as_ref().ok()?;
        let is_clear = leads
            .iter()
            .filter(|lead| lead.a == 0)
            .all(Lead::is_significant);
        self.tools.first().filter(|_| is_clear)
    }
}

/// The blocks of each benchmark, given sorted blocks.
pub(crate) fn by_benchmark(blocks: &[Block]) -> impl Iterator<Item = &[Block]> {
    blocks.chunk_by(|a, b| a.id.benchmark == b.id.benchmark)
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
    /// The standard deviations of its cells, added up by budget as JUGE does. Undefined if one is.
    pub sd_by_budget: BTreeMap<u32, Option<f64>>,
    /// The score split by what earned or cost it.
    pub parts: Parts,
    /// How sure the score is. `None` if [`Options::resamples`] is 0, or if there is only one
    /// benchmark, which says nothing of others.
    pub confidence: Option<Confidence>,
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

impl BlockId {
    /// The benchmark's id without the number at its end: `GSON` for `GSON-1` or `GSON_1`.
    pub fn project(&self) -> &str {
        let numbered = |&(name, number): &(&str, &str)| {
            !name.is_empty() && !number.is_empty() && number.bytes().all(|b| b.is_ascii_digit())
        };
        let split = self.benchmark.rsplit_once(['-', '_']).filter(numbered);
        split.map_or(&self.benchmark, |(name, _)| name)
    }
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
    /// Every pair of cells that both have two runs or more, unless [`Warning::TooManyPairs`] was
    /// given. A single run shows nothing of how a tool's runs vary.
    pub comparisons: Vec<Comparison>,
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
    /// Their sample standard deviation: undefined for one run, and 0 if there are none.
    pub sd: Option<f64>,
    /// The index in [`Scores::runs`] of the first of them.
    pub first_run: Option<usize>,
    /// The rank of the mean in the block: 1 is best, and ties share the mean of their places.
    pub rank: f64,
}

/// What one run counts for.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RunScore {
    /// Which run.
    pub id: RunId,
    /// The index of its row. A row that names no class stands for a run in each of its
    /// benchmark's classes.
    pub row: usize,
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
