//! P-values for every pair among several groups.

use std::f64::consts::SQRT_2;

use serde::Serialize;
use statrs::function::beta::checked_beta_reg;

use super::range::StudentizedRange;
use super::{Undefined, holm};

/// How a post-hoc test allows for comparing every pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Adjustment {
    /// By the studentized range, which is the default of R's PMCMRplus.
    #[default]
    SingleStep,
    /// Two-sided p-values from Student's t, adjusted by [`holm`].
    Holm,
    /// Two-sided p-values from Student's t, not adjusted.
    None,
}

/// Two of several groups, compared. Pairs come in the order (0, 1), (0, 2), (1, 2), (0, 3) and so on.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The index of the earlier group.
    pub a: usize,
    /// The index of the later group.
    pub b: usize,
    /// On the scale of the studentized range, so √2 times t or z. Positive if `a` has the larger
    /// values.
    pub statistic: f64,
    /// The two-sided p-value.
    pub p: f64,
}

/// The distribution that the p-values come from, with its degrees of freedom.
pub(super) enum Reference {
    Range(f64),
    T(f64),
    HolmT(f64),
}

impl Adjustment {
    pub(super) fn reference(self, range_df: f64, t_df: f64) -> Reference {
        match self {
            Self::SingleStep => Reference::Range(range_df),
            Self::Holm => Reference::HolmT(t_df),
            Self::None => Reference::T(t_df),
        }
    }
}

/// Compares every pair of `groups`, given the t or z of each.
pub(super) fn all_pairs(
    groups: usize,
    reference: Reference,
    t_of: impl Fn(usize, usize) -> f64,
) -> Result<Vec<Pair>, Undefined> {
    let indices = || (1..groups).flat_map(|b| (0..b).map(move |a| (a, b)));
    let t: Vec<f64> = indices().map(|(a, b)| t_of(a, b)).collect();
    let student = |df| -> Result<Vec<_>, _> { t.iter().map(|&t| both_tails(t, df)).collect() };
    let p = match reference {
        Reference::Range(df) => {
            let mut range = StudentizedRange::new(groups, df)?;
            t.iter().map(|t| range.tail(SQRT_2 * t.abs())).collect()
        }
        Reference::T(df) => student(df)?,
        Reference::HolmT(df) => holm(&student(df)?)?,
    };
    let pairs = indices().zip(t).zip(p).map(|(((a, b), t), p)| Pair {
        a,
        b,
        statistic: SQRT_2 * t,
        p,
    });
    Ok(pairs.collect())
}

/// Of Student's t. The smaller of the two shares is passed on, as the larger rounds towards 1.
fn both_tails(t: f64, df: f64) -> Result<f64, Undefined> {
    let whole = df + t * t;
    let p = if t.abs() < 1.0 {
        checked_beta_reg(0.5, df / 2.0, t * t / whole).map(|inside| 1.0 - inside)
    } else {
        checked_beta_reg(df / 2.0, 0.5, df / whole)
    };
    p.or(Err(Undefined::OutOfRange))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn students_t_keeps_its_digits_near_zero_and_far_out() {
        // With one degree of freedom it is Cauchy's distribution.
        for t in [1e-9_f64, 0.5, 1.0, 2.0, 1e6] {
            let expected = std::f64::consts::FRAC_2_PI * t.recip().atan();
            let p = both_tails(-t, 1.0).unwrap();
            assert!((p / expected - 1.0).abs() < 1e-12, "{p} is not {expected}");
        }
    }
}
