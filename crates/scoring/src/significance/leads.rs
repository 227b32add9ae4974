//! Whether one tool's score is really above another's: the test behind the verdict.

use serde::Serialize;

use crate::arithmetic::{sum, tied};
use crate::benchmarks::BenchmarkTotals;
use crate::stats::{Undefined, holm, sign_flip};

/// One tool's lead in score over another. Pairs come in the order (0, 1), (0, 2), (1, 2), (0, 3).
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Lead {
    /// The index in [`Scores::tools`](crate::Scores::tools) of the tool that is ahead, or level.
    pub a: usize,
    /// The index of the other.
    pub b: usize,
    /// By how much it is ahead.
    pub points: f64,
    /// Two-sided, from the sign-flip test on its lead in each benchmark, and adjusted by Holm among
    /// all pairs.
    pub p: f64,
}

impl Lead {
    /// The most that the chance of even one false finding in a contest may be.
    pub const ALPHA: f64 = 0.05;

    /// Whether chance does not explain the lead.
    pub fn is_significant(&self) -> bool {
        self.p < Self::ALPHA
    }

    /// With fewer benchmarks, no lead among this many tools is significant, however large it is.
    ///
    /// ```
    /// use tiltyard_scoring::Lead;
    ///
    /// // One of two equal tools wins five benchmarks of five in 6% of contests.
    /// assert_eq!([2, 3, 5, 10].map(Lead::benchmarks_needed), [6, 7, 9, 11]);
    /// ```
    #[doc(hidden)]
    pub fn benchmarks_needed(tools: usize) -> usize {
        let ordered_pairs = tools as f64 * (tools as f64 - 1.0);
        (ordered_pairs / Self::ALPHA).log2() as usize + 1
    }
}

pub(super) fn of(totals: &BenchmarkTotals) -> Result<Vec<Lead>, Undefined> {
    let pairs = (1..totals.tools).flat_map(|b| (0..b).map(move |a| (a, b)));
    let mut leads = Vec::from_iter(pairs.map(|(a, b)| unadjusted(totals, a, b)));
    let adjusted = holm(&Vec::from_iter(leads.iter().map(|lead| lead.p)))?;
    for (lead, p) in leads.iter_mut().zip(adjusted) {
        lead.p = p;
    }
    Ok(leads)
}

fn unadjusted(totals: &BenchmarkTotals, a: usize, b: usize) -> Lead {
    let differing = totals.rows.iter().filter(|row| !tied(row[a], row[b]));
    let differences = Vec::from_iter(differing.map(|row| row[a] - row[b]));
    Lead {
        a,
        b,
        p: sign_flip(&differences),
        points: sum(differences).max(0.0),
    }
}
