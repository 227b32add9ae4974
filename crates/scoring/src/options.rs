//! What a caller can choose about scoring, and which rows those choices admit.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Formula, Row, Weights};

/// How to score. The default is the contest's written rule, on every row.
///
/// ```
/// use tiltyard_scoring::{Formula, Options};
///
/// let mut options = Options::default();
/// options.formula = Formula::Juge;
/// options.only_budgets = vec![60, 180];
/// assert_eq!(options.weights.mutants, 4.0);
/// ```
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Options {
    /// The rule for one run.
    pub formula: Formula,
    /// What each achievement is worth.
    pub weights: Weights,
    /// What becomes of rows that cannot be scored. If `None`, a row without a status counts 0,
    /// and a row with one is left out and makes the scores provisional.
    pub missing: Option<Missing>,
    /// The budgets to score, in seconds; all if empty.
    pub only_budgets: Vec<u32>,
    /// The tools to score; all if empty.
    pub only_tools: Vec<String>,
    /// The benchmarks to score; all if empty.
    pub only_benchmarks: Vec<String>,
    /// How many halves of the benchmarks are drawn for the chance of being first: 2,000 by default,
    /// 0 for no chances and no intervals, and otherwise from 100 to 100,000.
    pub resamples: u32,
    /// The seed of those draws, 1 by default. It changes nothing but the chances.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            formula: Formula::default(),
            weights: Weights::default(),
            missing: None,
            only_budgets: Vec::new(),
            only_tools: Vec::new(),
            only_benchmarks: Vec::new(),
            resamples: 2000,
            seed: 1,
        }
    }
}

impl Options {
    /// Fewer resamples than these cannot give a chance to the nearest percent.
    #[doc(hidden)]
    pub const RESAMPLES: RangeInclusive<u32> = 100..=100_000;

    /// What becomes of this row if it cannot be scored.
    #[doc(hidden)]
    pub fn treatment(&self, row: &Row) -> Missing {
        match self.missing {
            Some(chosen) => chosen,
            None if row.is_from_tiltyard() => Missing::Drop,
            None => Missing::Zero,
        }
    }

    pub(crate) fn admits(&self, row: &Row) -> bool {
        let listed =
            |names: &[String], name: &str| names.is_empty() || names.iter().any(|n| n == name);
        (self.only_budgets.is_empty() || self.only_budgets.contains(&row.time_budget))
            && listed(&self.only_tools, &row.tool)
            && listed(&self.only_benchmarks, &row.benchmark)
    }
}

/// What becomes of a row that lacks a column which the formula weighs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Missing {
    /// It counts 0 in its cell.
    Zero,
    /// It is left out of its cell.
    Drop,
}

impl Missing {
    /// Every choice.
    #[doc(hidden)]
    pub const ALL: &[Self] = &[Self::Zero, Self::Drop];

    /// The name on the command line and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Zero => "zero",
            Self::Drop => "drop",
        }
    }
}
