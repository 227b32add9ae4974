//! SETTE's five verdicts.

use std::cmp::Reverse;
use std::fmt;

use serde::{Deserialize, Serialize};

/// What became of a tool's run on one snippet, from the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Verdict {
    /// The tool does not support the snippet.
    #[serde(rename = "N/A")]
    NotAvailable,
    /// It stopped on an exception.
    #[serde(rename = "EX")]
    Exception,
    /// It ran out of time or memory.
    #[serde(rename = "T/M")]
    Exhausted,
    /// It ended by itself, short of the required coverage.
    #[serde(rename = "NC")]
    NotCovered,
    /// It reached the required coverage.
    #[serde(rename = "C")]
    Covered,
}

impl Verdict {
    /// All of them, in their order.
    pub(crate) const ALL: [Self; 5] = [
        Self::NotAvailable,
        Self::Exception,
        Self::Exhausted,
        Self::NotCovered,
        Self::Covered,
    ];

    /// As in SETTE's tables.
    pub(crate) fn name(self) -> &'static str {
        ["N/A", "EX", "T/M", "NC", "C"][self as usize]
    }

    /// Both numbers are in percent. As in SETTE, the coverage may be 0.1 short.
    pub(crate) fn by_coverage(coverage: f64, required: f64) -> Self {
        if coverage + 0.1 >= required {
            Self::Covered
        } else {
            Self::NotCovered
        }
    }

    /// The most frequent, and of those the worst.
    pub(crate) fn most_frequent(verdicts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let counts = Self::counts(verdicts);
        let seen = Self::ALL
            .into_iter()
            .filter(|&verdict| counts[verdict as usize] > 0);
        seen.min_by_key(|&verdict| Reverse(counts[verdict as usize]))
    }

    /// How many there are of each, in the order of [`Verdict::ALL`].
    pub(crate) fn counts(verdicts: impl IntoIterator<Item = Self>) -> [usize; 5] {
        let mut counts = [0; 5];
        for verdict in verdicts {
            counts[verdict as usize] += 1;
        }
        counts
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{self, Covered, Exception, Exhausted, NotCovered};

    #[test]
    fn a_tie_goes_to_the_worse_verdict() {
        assert_eq!(
            Verdict::most_frequent([Covered, NotCovered, Covered]),
            Some(Covered)
        );
        assert_eq!(
            Verdict::most_frequent([Covered, NotCovered]),
            Some(NotCovered)
        );
        assert_eq!(
            Verdict::most_frequent([Exhausted, Covered, Exception]),
            Some(Exception)
        );
        assert_eq!(Verdict::most_frequent([]), None);
    }

    #[test]
    fn a_tenth_of_a_percent_is_forgiven() {
        let verdicts =
            [66.0, 66.7, 66.8, 71.0].map(|required| Verdict::by_coverage(800.0 / 12.0, required));
        assert_eq!(verdicts, [Covered, Covered, NotCovered, NotCovered]);
    }
}
