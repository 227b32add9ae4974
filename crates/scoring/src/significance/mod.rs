//! Whether the tools differ by more than chance, with each benchmark counted once.

mod exact;
mod leads;
mod ranks;

use serde::Serialize;

pub use self::leads::Lead;
use crate::benchmarks::BenchmarkTotals;
use crate::stats::{ChiSquared, Nemenyi, Pair, Undefined};
use crate::{Block, Formula};

/// The tests on the benchmarks' totals, each with the reason if it cannot be made.
///
/// The verdict rests on [`Self::leads`] alone. The others see ranks, so they ask which tool is ahead
/// more often, and not which has the higher score.
///
/// A [`Pair`] holds indices into [`Scores::tools`](crate::Scores::tools), so `a` has the higher
/// score, and its statistic is positive if `a` also has the better ranks.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Significance {
    /// Which scores differ, for every pair of tools. This is the test to cite.
    pub leads: Result<Vec<Lead>, Undefined>,
    /// Whether any tool's ranks differ from the others'. With two or three tools the p-value is the
    /// exact one where that is larger.
    pub friedman: Result<ChiSquared, Undefined>,
    /// Which pairs' ranks differ, with p-values raised in the same way.
    pub nemenyi: Result<Nemenyi, Undefined>,
    /// Conover's test on the same ranks, with Holm's adjustment. No p-value is below Friedman's.
    pub conover: Result<Vec<Pair>, Undefined>,
    /// Conover's test after Kruskal-Wallis, single-step, for JUGE's `kruskal.txt`. No p-value is
    /// below Friedman's, except under [`Formula::Juge`], where it is made over blocks as JUGE does.
    pub kruskal: Result<Vec<Pair>, Undefined>,
    /// Under [`Formula::Juge`], Friedman's test as JUGE publishes it. It counts every budget as new
    /// evidence, so with several its p-value is too small.
    pub friedman_by_block: Option<Result<ChiSquared, Undefined>>,
}

impl Significance {
    /// `order` has the indices of the cells, best tool first.
    pub(crate) fn of(
        totals: &BenchmarkTotals,
        blocks: &[Block],
        order: &[usize],
        formula: Formula,
    ) -> Self {
        let by_benchmark = ranks::RankedTable::new(&totals.rows);
        let friedman = by_benchmark.friedman();
        let after_friedman = |pairs: Result<Vec<Pair>, Undefined>| {
            let least = friedman?.p;
            let raised = |pair: Pair| Pair {
                p: pair.p.max(least),
                ..pair
            };
            Ok(pairs?.into_iter().map(raised).collect())
        };
        let means = |block: &Block| order.iter().map(|&tool| block.cells[tool].mean).collect();
        let by_block = (formula == Formula::Juge).then(|| Vec::from_iter(blocks.iter().map(means)));
        Self {
            leads: friedman.and_then(|_| leads::of(totals)),
            friedman,
            nemenyi: friedman.and_then(|_| by_benchmark.nemenyi()),
            conover: after_friedman(by_benchmark.conover()),
            kruskal: match &by_block {
                Some(means) => ranks::kruskal(means),
                None => after_friedman(ranks::kruskal(&totals.rows)),
            },
            friedman_by_block: by_block.map(|means| ranks::plain_friedman(&means)),
        }
    }
}
