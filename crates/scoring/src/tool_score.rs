//! One tool's total, and how sure it is.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::Parts;

/// One line of the leaderboard.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ToolScore {
    /// The tool's name.
    #[serde(serialize_with = "str::serialize")]
    pub tool: Arc<str>,
    /// 1 more than the number of tools with a higher score.
    pub place: usize,
    /// The sum of the means of its cells.
    pub score: f64,
    /// The mean of its ranks in the blocks; 1 is best.
    pub mean_rank: f64,
    /// The score split by budget, in seconds.
    pub by_budget: BTreeMap<u32, f64>,
    /// The standard deviations of its cells, added up by budget as JUGE does. Undefined if one is.
    pub sd_by_budget: BTreeMap<u32, Option<f64>>,
    /// The score split by what earned or cost it.
    pub parts: Parts,
    /// How sure the score is. `None` without resamples, or with only one benchmark.
    pub confidence: Option<Confidence>,
}

/// How sure a tool's total is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Confidence {
    /// The lower end of the interval for the total that the tool would average on as many
    /// benchmarks of the same kind.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
    /// The share of random halves of the benchmarks that the tool wins, from 0 to 1. It is above
    /// [`Self::LEVEL`] only for the [winner](crate::Scores::winner).
    pub chance_first: f64,
}

impl Confidence {
    /// The share of contests in which the interval is to hold the true total.
    pub const LEVEL: f64 = 0.95;
}
