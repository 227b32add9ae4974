//! Signs that the mutation analysis, which decides most of a score, went wrong.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::runs::{Run, Runs};
use crate::warning::count_and_first;
use crate::{Warning, WarningKind};

/// A tool's runs on a few easy classes may well kill all that they cover.
const FEWEST_RUNS: usize = 5;

/// "Nearly always", in percent.
const NEARLY_ALWAYS: usize = 90;

/// A benchmark and a class. Two benchmarks may be two versions of one class, with other mutants.
type ClassId<'a> = (&'a str, Option<&'a str>);

/// The smallest and largest `mutantsTotal` of each class.
pub(super) struct MutantTotals<'a>(BTreeMap<ClassId<'a>, RangeInclusive<i64>>);

impl<'a> MutantTotals<'a> {
    pub(super) fn of(runs: &'a Runs<'_>) -> Self {
        let mut ranges = BTreeMap::new();
        for run in &runs.runs {
            // JUGE writes 0 where there was no suite to try mutants on.
            let is_real = |&total: &i64| total != 0 || run.row.covers_a_line();
            if let Some(total) = run.row.mutants_total.filter(is_real) {
                let range = ranges.entry(class_of(runs, run)).or_insert(total..=total);
                *range = total.min(*range.start())..=total.max(*range.end());
            }
        }
        Self(ranges)
    }

    pub(super) fn varying(&self) -> Option<Warning> {
        let varying = self.0.iter().filter(|(_, all)| all.start() < all.end());
        let (classes, ((benchmark, _), range)) = count_and_first(varying, "class")?;
        Some(WarningKind::MutantsVary.saying(format!(
            "{classes} whose mutantsTotal varies between runs, such as {benchmark} ({} to {}); \
             those runs did not face the same mutants",
            range.start(),
            range.end()
        )))
    }

    /// JUGE writes 0 where its mutation analysis failed. Tiltyard does not, so its zeros are true.
    pub(super) fn no_kills(&self, runs: &'a Runs<'_>) -> Option<Warning> {
        let suspects = runs.runs.iter().filter(|run| {
            !run.row.is_from_tiltyard()
                && run.row.mutants_killed == Some(0)
                && run.row.lines_coverage_ratio >= Some(50.0)
                && (self.0.get(&class_of(runs, run))).is_some_and(|range| *range.end() > 0)
        });
        let (count, first) = count_and_first(suspects, "run")?;
        Some(WarningKind::NoKills.saying(format!(
            "{count} covered half the lines or more and killed no mutant, such as {}; \
             the mutation analysis may have failed",
            runs.id(first)
        )))
    }
}

fn class_of<'a>(runs: &'a Runs<'_>, run: &Run<'_>) -> ClassId<'a> {
    let block = &runs.blocks[run.block];
    (&block.benchmark, block.class.as_deref())
}

pub(super) fn kills_all_covered(runs: &Runs<'_>) -> Option<Warning> {
    // For each tool, its runs that cover any mutant, and those of them that kill all they cover.
    let mut covering = vec![0; runs.tools.len()];
    let mut perfect = covering.clone();
    for Run { row, tool, .. } in &runs.runs {
        if let (Some(covered @ 1..), Some(killed)) = (row.mutants_covered, row.mutants_killed) {
            covering[*tool] += 1;
            perfect[*tool] += usize::from(killed == covered);
        }
    }
    let suspects = (0..runs.tools.len()).filter(|&tool| {
        covering[tool] >= FEWEST_RUNS && 100 * perfect[tool] >= NEARLY_ALWAYS * covering[tool]
    });
    let (tools, first) = count_and_first(suspects, "tool")?;
    Some(WarningKind::KillsAllCovered.saying(format!(
        "{tools} nearly always killed exactly the mutants covered, such as {} ({} of {} runs); \
         its tests may fail whatever the mutant",
        runs.tools[first], perfect[first], covering[first]
    )))
}
