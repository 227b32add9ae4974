//! What a reader should know before trusting the scores: one line for each kind of thing.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::sync::Arc;

use crate::error::short_list;
use crate::{Block, BlockId, Formula, Missing, RunId, Scores};

/// Something about the rows that may have swayed the scores. It displays as one line.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Some runs lack a column that the formula weighs.
    #[non_exhaustive]
    Missing {
        /// How many.
        count: usize,
        /// The first of them.
        example: RunId,
        /// A column that the example lacks.
        column: &'static str,
        /// The harness is to blame.
        unmeasured: bool,
        /// What became of them.
        treatment: Missing,
    },
    /// Some rows repeat another, and count once.
    #[non_exhaustive]
    Duplicates {
        /// How many rows were skipped.
        count: usize,
    },
    /// Some tools have no run at a budget, and so score 0 for all of it.
    #[non_exhaustive]
    AbsentBudget {
        /// The budget in seconds.
        time_budget: u32,
        /// The tools without a run.
        tools: Vec<Arc<str>>,
    },
    /// Some tools lack single blocks of a budget that they ran, and score 0 there.
    #[non_exhaustive]
    AbsentCells {
        /// How many cells are empty.
        count: usize,
        /// The tool of the first.
        tool: Arc<str>,
        /// The block of the first.
        block: BlockId,
    },
    /// Another formula would give other totals.
    #[non_exhaustive]
    OtherFormula {
        /// That formula.
        formula: Formula,
    },
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing {
                count,
                example,
                column,
                unmeasured,
                treatment,
            } => {
                let runs = counted(*count, "run");
                let cause = if *unmeasured {
                    "that the harness did not measure"
                } else {
                    "with missing values"
                };
                let fate = match treatment {
                    Missing::Zero => "counted as 0",
                    Missing::Drop => "left out",
                };
                write!(f, "{runs} {cause} {fate}, such as {example} (no {column})")
            }
            Self::Duplicates { count } => {
                write!(f, "{} skipped", counted(*count, "repeated row"))
            }
            Self::AbsentBudget { time_budget, tools } => write!(
                f,
                "the {time_budget} s budget counts as 0 for tools without a run there: {}",
                short_list(tools)
            ),
            Self::AbsentCells { count, tool, block } => write!(
                f,
                "{} without a run counted as 0, such as {tool} on {block}",
                counted(*count, "cell")
            ),
            Self::OtherFormula { formula } => {
                write!(f, "the {formula} formula would give other totals")
            }
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The warnings that can be read from finished scores.
pub(crate) fn about(scores: &Scores, duplicates: usize) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for unmeasured in [true, false] {
        let mut runs = (scores.missing.iter()).filter(|run| run.unmeasured == unmeasured);
        if let Some(first) = runs.next() {
            warnings.push(Warning::Missing {
                count: 1 + runs.count(),
                example: first.id.clone(),
                column: first.column,
                unmeasured,
                treatment: first.treatment,
            });
        }
    }
    if duplicates > 0 {
        warnings.push(Warning::Duplicates { count: duplicates });
    }
    warnings.extend(absences(&scores.blocks));
    warnings
}

fn absences(blocks: &[Block]) -> Vec<Warning> {
    let cells = || {
        let blocks = blocks.iter();
        blocks.flat_map(|block| block.cells.iter().map(|cell| (&block.id, cell)))
    };
    let mut ran = BTreeSet::new();
    for (block, cell) in cells().filter(|(_, cell)| !cell.scores.is_empty()) {
        ran.insert((block.time_budget, &cell.tool));
    }

    let mut budgets: BTreeMap<u32, BTreeSet<Arc<str>>> = BTreeMap::new();
    let mut gaps = Vec::new();
    for (block, cell) in cells().filter(|(_, cell)| cell.scores.is_empty()) {
        if ran.contains(&(block.time_budget, &cell.tool)) {
            gaps.push((block, cell));
        } else {
            let tools = budgets.entry(block.time_budget).or_default();
            tools.insert(cell.tool.clone());
        }
    }

    let budgets = budgets.into_iter().map(|(time_budget, tools)| {
        let tools = tools.into_iter().collect();
        Warning::AbsentBudget { time_budget, tools }
    });
    let gaps = gaps.first().map(|&(block, cell)| Warning::AbsentCells {
        count: gaps.len(),
        tool: cell.tool.clone(),
        block: block.clone(),
    });
    budgets.chain(gaps).collect()
}
