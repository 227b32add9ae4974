//! What several tests give back: a statistic with its p-value, or the reason that there is none.

use serde::Serialize;
use statrs::distribution::{self, ContinuousCDF};

/// Why a statistic has no value for some data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Undefined {
    /// A sample or a group has no value.
    #[error("a sample is empty")]
    Empty,
    /// A value is NaN or infinite.
    #[error("a value is not a finite number")]
    NotFinite,
    /// Paired samples, or blocks, differ in length.
    #[error("the samples differ in length")]
    UnequalLengths,
    /// There is nothing to compare.
    #[error("there are fewer than two groups")]
    TooFewGroups,
    /// A test on blocks needs two or more.
    #[error("there are fewer than two blocks")]
    TooFewBlocks,
    /// The values that would be compared are all equal.
    #[error("all values are tied")]
    AllTied,
    /// The groups differ, but no group's rank ever varies, so there is no error to divide by.
    #[error("no group's rank varies, so there is no error to test against")]
    NoVariance,
    /// An exact test was asked for on more values than it can take.
    #[error("there are too many values for an exact test; use the normal approximation")]
    TooManyValues,
    /// A probability, or a number of degrees of freedom, is not in its range.
    #[error("a probability or the degrees of freedom are out of range")]
    OutOfRange,
}

/// The outcome of a test of whether any of several groups differs from the others.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChiSquared {
    /// The statistic, corrected for ties.
    pub statistic: f64,
    /// Degrees of freedom: one less than the number of groups.
    pub df: usize,
    /// The upper tail of the chi-squared distribution at the statistic.
    pub p: f64,
}

impl ChiSquared {
    pub(super) fn new(statistic: f64, df: usize) -> Result<Self, Undefined> {
        let null = distribution::ChiSquared::new(df as f64).or(Err(Undefined::TooFewGroups))?;
        let p = null.sf(statistic);
        Ok(Self { statistic, df, p })
    }
}

/// Refuses a sample that is empty, or holds anything but finite numbers.
pub(super) fn check(sample: &[f64]) -> Result<(), Undefined> {
    if sample.is_empty() {
        Err(Undefined::Empty)
    } else if sample.iter().all(|value| value.is_finite()) {
        Ok(())
    } else {
        Err(Undefined::NotFinite)
    }
}
