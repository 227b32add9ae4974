//! The score of one run.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::arithmetic::sum_in_order;
use crate::{Achievement, Row, Status, Weights};

/// The penalty for a suite of which no class compiles.
const NOTHING_COMPILES: f64 = 2.0;

/// No real percentage comes near this, and scores made of smaller ones cannot overflow.
const LARGEST_PERCENT: f64 = 1e100;

/// A rule that turns a row into a score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Formula {
    /// The contest's written rule: a bonus for a real fault, and scores may be negative.
    #[default]
    Documented,
    /// What JUGE's R script computes, and so the published scores since 2017: no bonus, nothing
    /// below 0, and broken tests as a share of the tests or the classes, whichever are more.
    Juge,
}

impl Formula {
    /// Every formula.
    #[doc(hidden)]
    pub const ALL: &[Self] = &[Self::Documented, Self::Juge];

    /// The name on the command line and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Documented => "documented",
            Self::Juge => "juge",
        }
    }

    /// Scores one run, or gives `None` if a column that this formula weighs holds no number.
    #[doc(hidden)]
    pub fn score(self, row: &Row, weights: &Weights) -> Option<f64> {
        self.assess(row, weights).ok().map(|(score, _)| score)
    }

    /// The weights as this formula applies them: [`Formula::Juge`] gives nothing for faults.
    #[doc(hidden)]
    pub fn effective(self, weights: Weights) -> Weights {
        match self {
            Self::Documented => weights,
            Self::Juge => weights.scaled(Achievement::Faults, 0.0),
        }
    }

    /// What the formula takes from a row before any weight is applied.
    #[doc(hidden)]
    pub fn terms(self, row: &Row) -> Terms {
        // A tool that crashed may have no times, and that is no failure of the harness.
        if row.status == Some(Status::Ok) && row.testcase_number == Some(0) {
            return Terms {
                shares: [Some(0.0); 4],
                deductions: Ok((1.0, 0.0)),
            };
        }
        let share = |percent: Option<f64>| {
            let percent = percent.filter(|percent| percent.abs() < LARGEST_PERCENT)?;
            Some(percent / 100.0)
        };
        let shares = [
            share(row.lines_coverage_ratio),
            share(row.conditions_coverage_ratio),
            share(row.mutants_kill_ratio),
            row.fail_tests.map(|tests| f64::from(tests > 0)),
        ];
        let empty = row.testcase_number == Some(0);
        Terms {
            shares: shares.map(|share| share.map(|share| if empty { 0.0 } else { share })),
            deductions: self.deductions(row),
        }
    }

    fn deductions(self, row: &Row) -> Result<(f64, f64), &'static str> {
        let taken = row.generation_time.ok_or("generationTime")?;
        let suite = Suite::of(row)?;
        let penalty = match self {
            _ if suite.tests == 0 => 0.0,
            Self::Documented => suite.penalty(suite.tests),
            // The script divides by zero here, and clamps the infinite penalty.
            Self::Juge if suite.classes == 0 && suite.uncompilable > 0 => f64::MAX,
            Self::Juge => suite.penalty(suite.tests.max(suite.classes)),
        };
        Ok((punctuality(row.time_budget, taken), penalty))
    }

    /// The score and what it is made of, or the first column that the row lacks.
    pub(crate) fn assess(self, row: &Row, weights: &Weights) -> Result<(f64, Parts), &'static str> {
        let terms = self.terms(row);
        let [lines, conditions, mutants, faults] = terms.shares;
        let weights = self.effective(*weights);
        let lines = weigh(weights.lines, lines).ok_or("linesCoverageRatio")?;
        let conditions = weigh(weights.conditions, conditions).ok_or("conditionsCoverageRatio")?;
        let mutants = weigh(weights.mutants, mutants).ok_or("mutantsKillRatio")?;
        let (punctuality, penalty) = terms.deductions?;
        let faults = weigh(weights.faults, faults).ok_or("failTests")?;

        let earned = lines + conditions + mutants + faults;
        let kept = earned * punctuality;
        let score = match self {
            Self::Documented => kept - penalty,
            Self::Juge => (kept - penalty).max(0.0),
        };
        let parts = Parts {
            lines,
            conditions,
            mutants,
            faults,
            lateness: kept - earned,
            penalties: score - kept,
        };
        Ok((score, parts))
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A run, ready to be scored under any weights: the weighted sum of its shares, times its
/// punctuality, less its penalty. [`Formula::Juge`] then raises a negative score to 0.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Terms {
    /// How much of each of [`Achievement::ALL`] the suite reaches, from 0 to 1. A share that was
    /// not measured makes the run missing, unless its weight is 0.
    pub shares: [Option<f64>; 4],
    /// The punctuality and the penalty, or a column for want of which the run is always missing.
    pub deductions: Result<(f64, f64), &'static str>,
}

/// What a score is made of. The six add up to it.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct Parts {
    /// Points for lines covered.
    pub lines: f64,
    /// Points for branches taken.
    pub conditions: f64,
    /// Points for mutants killed.
    pub mutants: f64,
    /// Points for real faults revealed.
    pub faults: f64,
    /// Points lost by overrunning the budget, as a negative number.
    pub lateness: f64,
    /// Points lost for broken tests and classes that do not compile, as a negative number.
    pub penalties: f64,
}

impl Parts {
    /// Adds up each part over `items`, and divides it by `count`.
    pub(crate) fn total(items: &[Self], count: usize) -> Self {
        let total = |part: fn(&Self) -> f64| sum_in_order(items.iter().map(part)) / count as f64;
        Self {
            lines: total(|parts| parts.lines),
            conditions: total(|parts| parts.conditions),
            mutants: total(|parts| parts.mutants),
            faults: total(|parts| parts.faults),
            lateness: total(|parts| parts.lateness),
            penalties: total(|parts| parts.penalties),
        }
    }
}

/// A column without weight need not have been measured.
fn weigh(weight: f64, share: Option<f64>) -> Option<f64> {
    if weight == 0.0 {
        return Some(0.0);
    }
    Some(weight * share?)
}

/// 1 within the budget, and the budget's share of the time taken beyond it.
fn punctuality(budget_seconds: u32, taken_millis: i64) -> f64 {
    let budget = 1000.0 * f64::from(budget_seconds);
    let taken = taken_millis as f64;
    if taken > budget { budget / taken } else { 1.0 }
}

/// The counts that the penalty is made of.
struct Suite {
    tests: i64,
    broken: i64,
    classes: i64,
    uncompilable: i64,
}

impl Suite {
    fn of(row: &Row) -> Result<Self, &'static str> {
        Ok(Self {
            tests: row.testcase_number.ok_or("testcaseNumber")?,
            broken: row.broken_tests.ok_or("brokenTests")?,
            classes: row.total_test_classes.ok_or("totalTestClasses")?,
            uncompilable: row.uncompilable_number.ok_or("uncompilableNumber")?,
        })
    }

    fn penalty(&self, broken_out_of: i64) -> f64 {
        if self.uncompilable == self.classes || self.classes <= 0 {
            return NOTHING_COMPILES;
        }
        // Real files count -1 tests, which must not turn the penalty into a reward.
        self.uncompilable as f64 / self.classes as f64
            + self.broken as f64 / broken_out_of.max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The documented and the JUGE score of a suite worth 0.5 + 2 x 0.25 + 4 x 0.5, once edited.
    fn scores(weights: Weights, edit: impl Fn(&mut Row)) -> [Option<f64>; 2] {
        let mut row = Row::new("a", "X", 1, 10)
            .passing_tests(8)
            .total_test_classes(4)
            .generation_time(10_000)
            .lines_coverage_ratio(50.0)
            .conditions_coverage_ratio(25.0)
            .mutants_kill_ratio(50.0);
        edit(&mut row);
        [Formula::Documented, Formula::Juge].map(|formula| formula.score(&row, &weights))
    }

    fn usual(edit: impl Fn(&mut Row)) -> [Option<f64>; 2] {
        scores(Weights::default(), edit)
    }

    #[test]
    fn speed_earns_nothing() {
        assert_eq!(usual(|_| ()), [Some(3.0); 2]);
        assert_eq!(usual(|row| row.generation_time = Some(0)), [Some(3.0); 2]);
    }

    #[test]
    fn lateness_scales_the_bonus_but_not_the_penalty() {
        let late = usual(|row| {
            row.generation_time = Some(20_000);
            row.fail_tests = Some(3);
            row.uncompilable_number = Some(1);
            row.broken_tests = Some(4);
        });
        assert_eq!(late, [Some(3.5 - 0.75), Some(1.5 - 0.75)]);
    }

    #[test]
    fn impossible_counts_give_finite_scores() {
        let no_classes = usual(|row| row.total_test_classes = Some(0));
        assert_eq!(no_classes, [Some(1.0); 2]);
        let more_than_none = usual(|row| {
            row.total_test_classes = Some(0);
            row.uncompilable_number = Some(1);
        });
        assert_eq!(more_than_none, [Some(1.0), Some(0.0)]);
        let negative_tests = usual(|row| {
            row.testcase_number = Some(-1);
            row.broken_tests = Some(1);
        });
        assert_eq!(negative_tests, [Some(2.0), Some(2.75)]);
    }

    #[test]
    fn only_weighed_columns_are_needed() {
        assert_eq!(usual(|row| row.fail_tests = None), [None, Some(3.0)]);
        assert_eq!(usual(|row| row.mutants_kill_ratio = None), [None; 2]);
        let nan = usual(|row| row.mutants_kill_ratio = Some(f64::NAN));
        assert_eq!(nan, [None; 2]);
        let weights = Weights {
            mutants: 0.0,
            ..Weights::default()
        };
        let unweighed = scores(weights, |row| row.mutants_kill_ratio = None);
        assert_eq!(unweighed, [Some(1.0); 2]);
    }

    #[test]
    fn a_tool_that_wrote_nothing_needs_no_times() {
        let crashed = usual(|row| {
            row.status = Some(Status::Ok);
            row.testcase_number = Some(0);
            row.generation_time = None;
        });
        assert_eq!(crashed, [Some(0.0); 2]);
    }

    #[test]
    fn only_a_status_and_an_empty_suite_together_excuse_a_run() {
        assert_eq!(usual(|row| row.status = Some(Status::Ok)), [Some(3.0); 2]);
        let unexplained = usual(|row| {
            row.testcase_number = Some(0);
            row.generation_time = None;
        });
        assert_eq!(unexplained, [None; 2]);
    }

    #[test]
    fn an_absurd_percentage_is_no_measurement() {
        let absurd = usual(|row| row.lines_coverage_ratio = Some(LARGEST_PERCENT));
        assert_eq!(absurd, [None; 2]);
    }
}
