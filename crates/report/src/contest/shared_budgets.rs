//! The fair comparison of tools that did not all run the same budgets.

use std::collections::{BTreeMap, BTreeSet};

use tiltyard_scoring::{Row, Scores, score};

use crate::wording::listed;

/// The budgets that every tool ran. A tool's total would otherwise grow with each one that it ran.
pub(super) struct SharedBudgets {
    budgets: Vec<String>,
    /// The scores at those budgets alone, if there are any.
    pub(super) scores: Option<Scores>,
}

impl SharedBudgets {
    /// `None` if all tools ran the same budgets.
    pub(super) fn of(rows: &[Row], scores: &Scores) -> Option<Self> {
        let mut entrants = BTreeMap::<u32, BTreeSet<&str>>::new();
        for run in &scores.runs {
            entrants
                .entry(run.id.block.time_budget)
                .or_default()
                .insert(&run.id.tool);
        }
        let all = entrants.len();
        entrants.retain(|_, tools| tools.len() >= scores.tools.len());
        if entrants.len() == all {
            return None;
        }
        let mut options = scores.options.clone();
        options.only_budgets = entrants.keys().copied().collect();
        let shared = (!entrants.is_empty())
            .then(|| score(rows, &options).ok())
            .flatten();
        Some(Self {
            budgets: entrants.keys().map(u32::to_string).collect(),
            scores: shared.filter(|it| !it.tools.is_empty()),
        })
    }

    /// Such as `at 60 and 180 s`.
    pub(super) fn in_words(&self) -> String {
        format!("at {} s", listed(&self.budgets))
    }

    /// What the leaderboard's totals are, and are not.
    pub(super) fn caveat(&self) -> String {
        let totals = "The tools ran different budgets. The score counts 0 for each budget that a tool did not run, so it favours those that ran more.";
        match self.scores {
            None => totals.into(),
            Some(_) => format!(
                "{totals} The verdict and its tests use only the runs {}, as --only-budgets {} does.",
                self.in_words(),
                self.budgets.join(",")
            ),
        }
    }
}
