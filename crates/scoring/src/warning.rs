//! What a reader should know before trusting the scores: one line for each kind of thing.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::Formula;

/// Something about the rows that may have swayed the scores. It displays as its message.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about.
    pub kind: WarningKind,
    /// One line, which says how often it happened and gives an example.
    pub message: String,
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// What a [`Warning`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningKind {
    /// Tiltyard failed to measure some runs.
    Unmeasured,
    /// Some of JUGE's rows lack a column that the formula weighs.
    MissingValues,
    /// No run had its mutants measured, so they are given no weight.
    WithoutMutants,
    /// Some rows repeat another, and count once.
    Duplicates,
    /// Some tools have no run at some budgets, and so score 0 for all of those.
    AbsentBudgets,
    /// Some tools lack single blocks of a budget that they ran, and score 0 there.
    AbsentCells,
    /// Runs on one class disagree about how many mutants it has.
    MutantsVary,
    /// Runs cover half the lines or more of a class that has mutants, and kill none.
    NoKills,
    /// Tools nearly always kill exactly the mutants that they cover.
    KillsAllCovered,
    /// Runs have counts that cannot all be true. They are scored as written.
    ImpossibleCounts,
    /// On some benchmarks no run of any tool gave tests that cover a line.
    AllFailed,
    /// Names differ only in case, blanks, their Unicode form, a final stop or `_` for `-`.
    SimilarNames,
    /// Tools made most of their runs on machines that some other tool never used.
    DifferentNodes,
    /// One tool made a far larger share of its runs on some model of processor than another.
    DifferentProcessors,
    /// The tools were not compared pair by pair, as that table would not fit in memory.
    TooManyPairs,
    /// This other formula would give other totals.
    OtherFormula(Formula),
}

impl WarningKind {
    pub(crate) fn saying(self, message: String) -> Warning {
        Warning {
            kind: self,
            message,
        }
    }
}

/// `1 run`, `2 classes`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// How many items there are, as in `3 runs`, and the first of them. `None` if there is none.
pub(crate) fn count_and_first<T>(
    mut items: impl Iterator<Item = T>,
    noun: &str,
) -> Option<(String, T)> {
    let first = items.next()?;
    Some((counted(1 + items.count(), noun), first))
}

/// Joins the first few items, so that a message stays one line.
pub(crate) fn short_list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 8;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN).map(|item| item.to_string());
    let list = shown.collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}
