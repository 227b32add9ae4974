//! What each achievement is worth.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// Something that a suite earns points for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Achievement {
    /// Covering lines.
    Lines,
    /// Taking branches.
    Conditions,
    /// Killing mutants.
    Mutants,
    /// Revealing a real fault.
    Faults,
}

impl Achievement {
    /// Every achievement.
    #[doc(hidden)]
    pub const ALL: &[Self] = &[Self::Lines, Self::Conditions, Self::Mutants, Self::Faults];

    /// The name of its field in [`Weights`], and in flags and files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Conditions => "conditions",
            Self::Mutants => "mutants",
            Self::Faults => "faults",
        }
    }
}

impl Display for Achievement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What each achievement is worth. The default is the contest's: 1, 2, 4 and 4.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Weights {
    /// For covering every line.
    pub lines: f64,
    /// For taking every branch.
    pub conditions: f64,
    /// For killing every mutant.
    pub mutants: f64,
    /// For revealing a real fault. [`Formula::Juge`](crate::Formula::Juge) ignores it.
    pub faults: f64,
}

impl Weights {
    /// The largest weight. The smallest is 0.
    #[doc(hidden)]
    pub const MAX: f64 = 1e6;

    pub(crate) fn of(mut self, achievement: Achievement) -> f64 {
        *self.field(achievement)
    }

    pub(crate) fn scaled(mut self, achievement: Achievement, factor: f64) -> Self {
        *self.field(achievement) *= factor;
        self
    }

    fn field(&mut self, achievement: Achievement) -> &mut f64 {
        match achievement {
            Achievement::Lines => &mut self.lines,
            Achievement::Conditions => &mut self.conditions,
            Achievement::Mutants => &mut self.mutants,
            Achievement::Faults => &mut self.faults,
        }
    }
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            lines: 1.0,
            conditions: 2.0,
            mutants: 4.0,
            faults: 4.0,
        }
    }
}

impl Display for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each = Achievement::ALL.iter();
        let each: Vec<_> = each.map(|&a| format!("{a} {}", self.of(a))).collect();
        f.pad(&each.join(", "))
    }
}
