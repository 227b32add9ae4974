//! Whether the tools differ by more than chance, over all blocks.

use crate::Block;
use crate::arithmetic::ranks;
use crate::stats::{self, Adjustment, ChiSquared, Nemenyi, Pair, Undefined};

/// The tests on the means of the cells, each with the reason if it cannot be made.
///
/// A [`Pair`] holds indices into [`Scores::tools`](crate::Scores::tools), so `a` has the higher
/// score, and its statistic is positive if `a` also has the better ranks.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Tests {
    /// Whether any tool differs from the others.
    pub friedman: Result<ChiSquared, Undefined>,
    /// Which pairs differ. This is the test to cite. It is made only if Friedman's can be.
    pub nemenyi: Result<Nemenyi, Undefined>,
    /// Conover's test on the same ranks, with Holm's adjustment.
    pub conover: Result<Vec<Pair>, Undefined>,
    /// Conover's test after Kruskal-Wallis, single-step. It ignores blocks, and is kept because
    /// JUGE's `kruskal.txt` holds it.
    pub kruskal: Result<Vec<Pair>, Undefined>,
}

impl Tests {
    /// `order` has the indices of the cells, best tool first.
    pub(crate) fn of(blocks: &[Block], order: &[usize]) -> Self {
        // The tests are given ranks, not means, so that they see the ties that the leaderboard does.
        let goodness = |block: &Block| order.iter().map(|&tool| -block.cells[tool].rank).collect();
        let by_block: Vec<Vec<f64>> = blocks.iter().map(goodness).collect();

        let means_of = |&tool: &usize| blocks.iter().map(move |block| block.cells[tool].mean);
        let means: Vec<f64> = order.iter().flat_map(means_of).collect();
        let pooled: Vec<f64> = ranks(&means).iter().map(|rank| -rank).collect();
        let by_tool: Vec<&[f64]> = pooled.chunks(blocks.len().max(1)).collect();

        let friedman = stats::friedman(&by_block);
        Self {
            friedman,
            nemenyi: friedman.and_then(|_| stats::nemenyi(&by_block)),
            conover: stats::conover_blocks(&by_block, Adjustment::Holm),
            kruskal: stats::conover_groups(&by_tool, Adjustment::SingleStep),
        }
    }
}
