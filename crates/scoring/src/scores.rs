//! Finished scores: plain data for reports and for statistics.

use serde::Serialize;

use crate::block::by_benchmark;
use crate::{
    Block, BlockId, Faults, Lead, Missing, Options, Robustness, RunId, Significance, Summary,
    ToolScore, Warning,
};

/// The outcome of a contest. Every number in it is finite.
///
/// It serialises field by field. That is more than `scores.json` holds, and has another layout.
#[derive(Debug, Clone, PartialEq, Serialize)]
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
    pub tests: Significance,
    /// Whether their order survives other weights, and the loss of a project.
    pub robustness: Robustness,
    /// Each tool's mean compile rate, pass rate, coverage and mutation score.
    pub summary: Summary,
    /// Who found which real fault.
    pub faults: Faults,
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

/// What one run counts for.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RunScore {
    /// Which run.
    #[serde(flatten)]
    pub id: RunId,
    /// The index of its row. A row that names no class stands for a run in each of its
    /// benchmark's classes.
    pub row: usize,
    /// `None` if the run or its block is left out.
    pub score: Option<f64>,
}

/// A run that lacks a column which the formula weighs.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MissingRun {
    /// Which run.
    #[serde(flatten)]
    pub id: RunId,
    /// The first column that it lacks.
    pub column: &'static str,
    /// The harness is to blame. JUGE's rows have no status, so this is false for them.
    pub unmeasured: bool,
    /// What became of it.
    pub treatment: Missing,
}
