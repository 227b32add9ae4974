//! Whether two samples differ: Mann-Whitney for independent ones, signed ranks for pairs.

use foldhash::HashMap;
use serde::Serialize;

use super::Undefined;
use super::outcome::check;
use super::permutations::{MOST_RANKS, RankSums};
use super::range::normal_below;
use super::ranks::{has_ties, ranks, spread, wins};

/// From this many values in a sample, R stops counting and approximates.
const APPROXIMATE_FROM: usize = 50;

/// What a small p-value would be evidence for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Alternative {
    /// The samples differ. The p-value is twice the smaller one-sided one, and at most 1.
    #[default]
    TwoSided,
    /// The first sample is the smaller.
    Less,
    /// The first sample is the greater.
    Greater,
}

/// How to find a p-value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Method {
    /// As R 4.5's `wilcox.test`: `Exact` below 50 values per sample if there is no tie and no
    /// zero difference, and otherwise `Normal`.
    #[default]
    Auto,
    /// Counts every permutation of the ranks, tied ones included. Takes up to 400 ranks.
    Exact,
    /// The normal approximation, corrected for ties and for continuity.
    Normal,
    /// The normal approximation, corrected for ties only.
    NormalUncorrected,
}

/// The outcome of a test on two samples.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankTest {
    /// Mann-Whitney's U of the first sample (R's W), or the sum of the positive ranks (R's V).
    pub statistic: f64,
    /// The p-value.
    pub p: f64,
    /// Whether it was counted rather than approximated.
    pub exact: bool,
}

/// The Mann-Whitney U test, or Wilcoxon's rank-sum test, of two independent samples.
///
/// ```
/// use tiltyard_scoring::stats::{Alternative, Method, mann_whitney};
///
/// let (x, y) = ([4.0, 5.0, 6.0], [1.0, 2.0, 3.0]);
/// let test = mann_whitney(&x, &y, Alternative::TwoSided, Method::Auto)?;
/// assert_eq!((test.statistic, test.p, test.exact), (9.0, 0.1, true));
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined if a sample is empty, a value is not finite, or there are too many for
/// [`Method::Exact`]. If all values are equal the two-sided test is undefined and a one-sided
/// one gives 1, as in R.
pub fn mann_whitney(
    x: &[f64],
    y: &[f64],
    alternative: Alternative,
    method: Method,
) -> Result<RankTest, Undefined> {
    MannWhitney::default().test(x, y, alternative, method)
}

/// Wilcoxon's signed-rank test of `x[i] - y[i]`. Pairs that are equal are left out.
///
/// ```
/// use tiltyard_scoring::stats::{Alternative, Method, signed_rank};
///
/// let (x, y) = ([2.0, 4.0, 6.0], [1.0, 2.0, 3.0]);
/// let test = signed_rank(&x, &y, Alternative::Greater, Method::Auto)?;
/// assert_eq!((test.statistic, test.p, test.exact), (6.0, 0.125, true));
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined if the samples are empty or differ in length, a value is not finite, or there are
/// too many for [`Method::Exact`]. If every pair is equal the two-sided test is undefined and a
/// one-sided one gives 1, as in R.
pub fn signed_rank(
    x: &[f64],
    y: &[f64],
    alternative: Alternative,
    method: Method,
) -> Result<RankTest, Undefined> {
    check(x).and(check(y))?;
    if x.len() != y.len() {
        return Err(Undefined::UnequalLengths);
    }
    let differences = x.iter().zip(y).map(|(x, y)| x - y).filter(|&d| d != 0.0);
    let ranks = ranks(&differences.clone().map(f64::abs).collect::<Vec<_>>());
    let positive = differences.zip(&ranks).filter(|&(d, _)| d > 0.0);
    let null = NullDistribution {
        statistic: positive.fold(0.0, |sum, (_, rank)| sum + rank),
        mean: ranks.iter().sum::<f64>() / 2.0,
        variance: ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0,
        ranks: ranks.len(),
        countable: x.len() < APPROXIMATE_FROM && ranks.len() == x.len() && !has_ties(&ranks),
    };
    null.test(alternative, method, || {
        RankSums::of_any_size(&ranks).tails(null.statistic)
    })
}

/// Makes many Mann-Whitney tests, counting permutations once for each pair of sample sizes.
#[derive(Default)]
pub(crate) struct MannWhitney {
    untied: HashMap<(usize, usize), RankSums>,
}

impl MannWhitney {
    pub(crate) fn test(
        &mut self,
        x: &[f64],
        y: &[f64],
        alternative: Alternative,
        method: Method,
    ) -> Result<RankTest, Undefined> {
        check(x).and(check(y))?;
        let ranks = ranks(&[x, y].concat());
        let own = &ranks[..x.len()];
        let tied = has_ties(&ranks);
        let m = x.len() as f64;
        let n = y.len() as f64;
        let null = NullDistribution {
            statistic: wins(own),
            mean: m * n / 2.0,
            variance: m * n * spread(&ranks) / ((m + n) * (m + n - 1.0)),
            ranks: ranks.len(),
            countable: x.len().max(y.len()) < APPROXIMATE_FROM && !tied,
        };
        null.test(alternative, method, || {
            let count = || RankSums::of_size(&ranks, x.len());
            let sum = own.iter().sum();
            if tied {
                return count().tails(sum);
            }
            let known = self.untied.entry((x.len(), y.len()));
            known.or_insert_with(count).tails(sum)
        })
    }
}

/// A statistic, and how it is distributed if the samples do not differ.
struct NullDistribution {
    statistic: f64,
    mean: f64,
    variance: f64,
    ranks: usize,
    /// Whether [`Method::Auto`] is exact.
    countable: bool,
}

impl NullDistribution {
    fn test(
        &self,
        alternative: Alternative,
        method: Method,
        count_tails: impl FnOnce() -> (f64, f64),
    ) -> Result<RankTest, Undefined> {
        let exact = method == Method::Exact || (method == Method::Auto && self.countable);
        let (less, greater) = match (self.variance == 0.0, alternative) {
            (true, Alternative::TwoSided) => return Err(Undefined::AllTied),
            (true, _) => (1.0, 1.0),
            _ if exact && self.ranks > MOST_RANKS => return Err(Undefined::TooManyValues),
            _ if exact => count_tails(),
            _ if method == Method::NormalUncorrected => self.normal_tails(0.0),
            _ => self.normal_tails(0.5),
        };
        let p = match alternative {
            Alternative::TwoSided => (2.0 * less.min(greater)).min(1.0),
            Alternative::Less => less,
            Alternative::Greater => greater,
        };
        Ok(RankTest {
            statistic: self.statistic,
            p,
            exact,
        })
    }

    fn normal_tails(&self, continuity: f64) -> (f64, f64) {
        let tail = |distance: f64| normal_below((distance + continuity) / self.variance.sqrt());
        let excess = self.statistic - self.mean;
        (tail(excess), tail(-excess))
    }
}
