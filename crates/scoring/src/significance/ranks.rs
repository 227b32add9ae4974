//! The rank tests that papers in this field cite, on tables with a column for each tool.

use super::exact::ExactRankSums;
use crate::arithmetic::ranks;
use crate::stats::{self, Adjustment, ChiSquared, Nemenyi, Pair, Undefined};

/// A table with each row ranked by itself.
pub(super) struct RankedTable {
    standings: Vec<Vec<f64>>,
    exact: Option<ExactRankSums>,
}

impl RankedTable {
    pub(super) fn new(table: &[Vec<f64>]) -> Self {
        let standings = Vec::from_iter(table.iter().map(|row| standings(row)));
        Self {
            exact: ExactRankSums::of(&standings),
            standings,
        }
    }

    pub(super) fn friedman(&self) -> Result<ChiSquared, Undefined> {
        let mut test = stats::friedman(&self.standings)?;
        if let Some(exact) = &self.exact {
            test.p = test.p.max(exact.friedman_p());
        }
        Ok(test)
    }

    pub(super) fn nemenyi(&self) -> Result<Nemenyi, Undefined> {
        let mut test = stats::nemenyi(&self.standings)?;
        if let Some(exact) = &self.exact {
            for pair in &mut test.pairs {
                pair.p = pair.p.max(exact.nemenyi_p(pair.a, pair.b));
            }
            let difference = exact.critical_gap(Nemenyi::ALPHA) / self.standings.len() as f64;
            test.critical_difference = test.critical_difference.max(difference);
        }
        Ok(test)
    }

    pub(super) fn conover(&self) -> Result<Vec<Pair>, Undefined> {
        stats::conover_blocks(&self.standings, Adjustment::Holm)
    }
}

/// Friedman's test as R makes it, with the chi-squared p-value however few the rows are.
pub(super) fn plain_friedman(table: &[Vec<f64>]) -> Result<ChiSquared, Undefined> {
    stats::friedman(&Vec::from_iter(table.iter().map(|row| standings(row))))
}

/// Conover's test on the ranks of all values together.
pub(super) fn kruskal(table: &[Vec<f64>]) -> Result<Vec<Pair>, Undefined> {
    let tools = table.first().map_or(0, Vec::len);
    let column = |tool: usize| table.iter().map(move |row| row[tool]);
    let pooled = standings(&Vec::from_iter((0..tools).flat_map(column)));
    let by_tool = Vec::from_iter(pooled.chunks(table.len().max(1)));
    stats::conover_groups(&by_tool, Adjustment::SingleStep)
}

/// Negated ranks, so that larger is better. Given these and not scores, the tests see the ties
/// that the leaderboard does.
fn standings(scores: &[f64]) -> Vec<f64> {
    ranks(scores).into_iter().map(|rank| -rank).collect()
}
