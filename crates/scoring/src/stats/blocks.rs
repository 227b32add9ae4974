//! Tests for groups that are each measured once in every block, such as tools on classes.

use std::f64::consts::SQRT_2;

use serde::Serialize;

use super::outcome::check;
use super::post_hoc::{Reference, all_pairs};
use super::range::StudentizedRange;
use super::ranks::{ranks, spread};
use super::{Adjustment, ChiSquared, Pair, Undefined};

/// The outcome of Nemenyi's test.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Nemenyi {
    /// Mean ranks that are further apart than this differ at the 5% level.
    pub critical_difference: f64,
    /// Every pair of groups.
    pub pairs: Vec<Pair>,
}

impl Nemenyi {
    /// The level of [`Self::critical_difference`].
    pub const ALPHA: f64 = 0.05;
}

/// Each group's rank, averaged over the blocks. `blocks[i][j]` is group `j` in block `i`, and the
/// smallest value of a block has rank 1.
///
/// ```
/// use tiltyard_scoring::stats::mean_ranks;
///
/// assert_eq!(mean_ranks(&[[0.1, 0.9], [0.5, 0.5]])?, [1.25, 1.75]);
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined if there is no value, one is not finite, or the blocks differ in length.
pub fn mean_ranks(blocks: &[impl AsRef<[f64]>]) -> Result<Vec<f64>, Undefined> {
    let ranked = RankedBlocks::new(blocks)?;
    Ok(ranked.sums.iter().map(|sum| sum / ranked.blocks).collect())
}

/// Friedman's test, corrected for ties. `blocks[i][j]` is group `j` in block `i`.
///
/// ```
/// use tiltyard_scoring::stats::friedman;
///
/// let test = friedman(&[[1.0, 2.0, 3.0], [1.0, 5.0, 9.0], [0.0, 4.0, 6.0]])?;
/// assert_eq!((test.statistic, test.df), (6.0, 2));
/// assert!(test.p < 0.05);
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined for fewer than two blocks or groups, blocks that differ in length, a value that is
/// not finite, or if every block is one tie.
pub fn friedman(blocks: &[impl AsRef<[f64]>]) -> Result<ChiSquared, Undefined> {
    let ranked = RankedBlocks::comparable(blocks)?;
    let df = ranked.sums.len() - 1;
    ChiSquared::new(df as f64 * ranked.between()? / ranked.spread, df)
}

/// Nemenyi's test of every pair of groups on Friedman's ranks, as PMCMRplus's
/// `frdAllPairsNemenyiTest`. It makes no correction for ties, so they make it cautious.
///
/// ```
/// use tiltyard_scoring::stats::nemenyi;
///
/// let test = nemenyi(&[[1.0, 2.0, 3.0]; 10])?;
/// let differing: Vec<_> = test.pairs.iter().filter(|pair| pair.p < 0.05).collect();
/// assert_eq!((differing.len(), differing[0].a, differing[0].b), (1, 0, 2));
/// assert_eq!(format!("{:.3}", test.critical_difference), "1.048");
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined for fewer than two blocks or groups, blocks that differ in length, or a value that
/// is not finite.
pub fn nemenyi(blocks: &[impl AsRef<[f64]>]) -> Result<Nemenyi, Undefined> {
    let ranked = RankedBlocks::comparable(blocks)?;
    let groups = ranked.sums.len();
    let error = ranked.blocks * mean_rank_error(groups, blocks.len());
    Ok(Nemenyi {
        critical_difference: critical_difference(groups, blocks.len(), Nemenyi::ALPHA)?,
        pairs: ranked.pairs(Reference::Range(f64::INFINITY), error)?,
    })
}

/// How far apart two mean ranks must be for Nemenyi's test to tell them apart at the level `alpha`.
///
/// ```
/// use tiltyard_scoring::stats::critical_difference;
///
/// assert_eq!(format!("{:.3}", critical_difference(2, 100, 0.05)?), "0.196");
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined for fewer than two groups or blocks, or an `alpha` not strictly between 0 and 1.
pub fn critical_difference(groups: usize, blocks: usize, alpha: f64) -> Result<f64, Undefined> {
    if blocks < 2 {
        return Err(Undefined::TooFewBlocks);
    }
    let q = StudentizedRange::new(groups, f64::INFINITY)?.with_tail(alpha)?;
    Ok(q / SQRT_2 * mean_rank_error(groups, blocks))
}

/// Conover's test of every pair of groups on Friedman's ranks, as PMCMRplus's
/// `frdAllPairsConoverTest`. It corrects for ties, and finds more differences than [`nemenyi`].
///
/// ```
/// use tiltyard_scoring::stats::{Adjustment, conover_blocks};
///
/// let blocks = [[1.0, 2.0, 3.0], [1.0, 2.0, 3.0], [2.0, 1.0, 3.0], [1.0, 2.0, 3.0]];
/// let pairs = conover_blocks(&blocks, Adjustment::Holm)?;
/// assert!(pairs[0].p > 0.05 && pairs[1].p < 0.01);
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined where [`friedman`] is, and if every block ranks the groups alike.
pub fn conover_blocks(
    blocks: &[impl AsRef<[f64]>],
    adjustment: Adjustment,
) -> Result<Vec<Pair>, Undefined> {
    let ranked = RankedBlocks::comparable(blocks)?;
    // Sums of quarters are exact, so perfect agreement leaves exactly 0.
    let residual = ranked.blocks * ranked.spread - ranked.between()?;
    if residual <= 0.0 {
        return Err(Undefined::NoVariance);
    }
    let df = (ranked.blocks - 1.0) * (ranked.sums.len() - 1) as f64;
    let error = (2.0 * residual / df).sqrt();
    ranked.pairs(adjustment.reference(f64::INFINITY, df), error)
}

/// The standard error of the difference of two mean ranks, without ties.
fn mean_rank_error(groups: usize, blocks: usize) -> f64 {
    (groups as f64 * (groups as f64 + 1.0) / (6.0 * blocks as f64)).sqrt()
}

/// Blocks, each ranked by itself.
struct RankedBlocks {
    blocks: f64,
    /// Each group's ranks, added up.
    sums: Vec<f64>,
    /// The [`spread`] of each block, added up.
    spread: f64,
}

impl RankedBlocks {
    fn new(blocks: &[impl AsRef<[f64]>]) -> Result<Self, Undefined> {
        let groups = blocks.first().ok_or(Undefined::Empty)?.as_ref().len();
        let mut ranked = Self {
            blocks: blocks.len() as f64,
            sums: vec![0.0; groups],
            spread: 0.0,
        };
        for block in blocks.iter().map(AsRef::as_ref) {
            if block.len() != groups {
                return Err(Undefined::UnequalLengths);
            }
            check(block)?;
            let ranks = ranks(block);
            ranked.spread += spread(&ranks);
            for (sum, rank) in ranked.sums.iter_mut().zip(ranks) {
                *sum += rank;
            }
        }
        Ok(ranked)
    }

    fn comparable(blocks: &[impl AsRef<[f64]>]) -> Result<Self, Undefined> {
        match Self::new(blocks)? {
            ranked if ranked.sums.len() < 2 => Err(Undefined::TooFewGroups),
            _ if blocks.len() < 2 => Err(Undefined::TooFewBlocks),
            ranked => Ok(ranked),
        }
    }

    /// The squared distances of the rank sums from what chance would give, if any rank varies.
    fn between(&self) -> Result<f64, Undefined> {
        if self.spread == 0.0 {
            return Err(Undefined::AllTied);
        }
        let expected = self.blocks * (self.sums.len() + 1) as f64 / 2.0;
        Ok(self.sums.iter().map(|sum| (sum - expected).powi(2)).sum())
    }

    /// `error` is the standard error of the difference of two rank sums.
    fn pairs(&self, reference: Reference, error: f64) -> Result<Vec<Pair>, Undefined> {
        let t = |a: usize, b: usize| (self.sums[a] - self.sums[b]) / error;
        all_pairs(self.sums.len(), reference, t)
    }
}
