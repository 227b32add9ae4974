//! Tests for independent groups. They ignore blocks, so they are the wrong ones for a contest.

use super::outcome::check;
use super::post_hoc::all_pairs;
use super::ranks::{ranks, spread};
use super::{Adjustment, ChiSquared, Pair, Undefined};

/// The Kruskal-Wallis test, corrected for ties.
///
/// ```
/// use tiltyard_scoring::stats::kruskal_wallis;
///
/// let test = kruskal_wallis(&[vec![1.0], vec![2.0, 3.0]])?;
/// assert_eq!((test.statistic, test.df), (1.5, 1));
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined for fewer than two groups, an empty one, a value that is not finite, or if all
/// values are equal.
pub fn kruskal_wallis(groups: &[impl AsRef<[f64]>]) -> Result<ChiSquared, Undefined> {
    let ranked = RankedGroups::new(groups)?;
    let middle = (ranked.count + 1.0) / 2.0;
    let each = ranked.groups.iter();
    let between: f64 = each.map(|g| g.size * (g.mean - middle).powi(2)).sum();
    let statistic = (ranked.count - 1.0) * between / ranked.spread;
    ChiSquared::new(statistic, groups.len() - 1)
}

/// Conover and Iman's test of every pair of groups on the ranks of [`kruskal_wallis`], as
/// PMCMRplus's `kwAllPairsConoverTest`.
///
/// ```
/// use tiltyard_scoring::stats::{Adjustment, conover_groups};
///
/// let groups = [[1.0, 2.0, 4.0], [3.0, 5.0, 6.0], [7.0, 8.0, 9.0]];
/// let pairs = conover_groups(&groups, Adjustment::SingleStep)?;
/// assert!(pairs[0].p > 0.05 && pairs[1].p < 0.01);
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined where [`kruskal_wallis`] is, and if no group holds two different values.
pub fn conover_groups(
    groups: &[impl AsRef<[f64]>],
    adjustment: Adjustment,
) -> Result<Vec<Pair>, Undefined> {
    let ranked = RankedGroups::new(groups)?;
    let within: f64 = ranked.groups.iter().map(|group| group.squares).sum();
    if within == 0.0 {
        return Err(Undefined::NoVariance);
    }
    let df = ranked.count - groups.len() as f64;
    all_pairs(groups.len(), adjustment.reference(df, df), |a, b| {
        let a = &ranked.groups[a];
        let b = &ranked.groups[b];
        (a.mean - b.mean) / (within / df * (1.0 / a.size + 1.0 / b.size)).sqrt()
    })
}

/// Groups, all ranked together.
struct RankedGroups {
    count: f64,
    spread: f64,
    groups: Vec<Group>,
}

/// The ranks of one group.
struct Group {
    size: f64,
    mean: f64,
    /// Their squared distances from that mean, added up.
    squares: f64,
}

impl RankedGroups {
    fn new(groups: &[impl AsRef<[f64]>]) -> Result<Self, Undefined> {
        if groups.len() < 2 {
            return Err(Undefined::TooFewGroups);
        }
        let groups: Vec<&[f64]> = groups.iter().map(AsRef::as_ref).collect();
        groups.iter().try_for_each(|group| check(group))?;
        let ranks = ranks(&groups.concat());
        let spread = spread(&ranks);
        if spread == 0.0 {
            return Err(Undefined::AllTied);
        }
        let mut rest = &ranks[..];
        let summary = |group: &&[f64]| {
            let own;
            (own, rest) = rest.split_at(group.len());
            let size = own.len() as f64;
            let mean = own.iter().sum::<f64>() / size;
            Group {
                size,
                mean,
                squares: own.iter().map(|rank| (rank - mean).powi(2)).sum(),
            }
        };
        Ok(Self {
            count: ranks.len() as f64,
            spread,
            groups: groups.iter().map(summary).collect(),
        })
    }
}
