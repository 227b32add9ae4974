//! The rates of one run.

use serde::Serialize;

use crate::Row;

/// A rate in percent. It is undefined for a run in which it would be 0 of 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The tests that compile, out of all tests and all repairs that dropped no test.
    CompileRate,
    /// The tests that compile and always pass, out of all tests.
    PassRate,
    /// The lines that run.
    LineCoverage,
    /// The branches that are taken.
    BranchCoverage,
    /// The killed mutants, out of all.
    MutationScore,
    /// The killed mutants, out of those that a test reaches.
    TestStrength,
}

impl Measure {
    /// In the order of the columns.
    pub const ALL: [Self; 6] = [
        Self::CompileRate,
        Self::PassRate,
        Self::LineCoverage,
        Self::BranchCoverage,
        Self::MutationScore,
        Self::TestStrength,
    ];

    /// The name of its column.
    pub fn name(self) -> &'static str {
        match self {
            Self::CompileRate => "compile_rate",
            Self::PassRate => "pass_rate",
            Self::LineCoverage => "line_coverage",
            Self::BranchCoverage => "branch_coverage",
            Self::MutationScore => "mutation_score",
            Self::TestStrength => "test_strength",
        }
    }

    /// Its value for one run. `None` if it is undefined, or was not measured.
    pub fn of(self, row: &Row) -> Option<f64> {
        let counts = TestCounts::of(row);
        let compiled = || counts.tests?.checked_sub(counts.uncompilable?);
        let (part, ratio) = match self {
            Self::CompileRate => (compiled(), None),
            Self::PassRate => (compiled()?.checked_sub(row.broken_tests?), None),
            Self::LineCoverage => (row.lines_covered, row.lines_coverage_ratio),
            Self::BranchCoverage => (row.conditions_covered, row.conditions_coverage_ratio),
            Self::MutationScore => (row.mutants_killed, row.mutants_kill_ratio),
            Self::TestStrength => (row.mutants_killed, None),
        };
        let percent = match (part, self.whole(row)) {
            (_, Some(..=0)) => None,
            (Some(part), Some(whole)) => Some(100.0 * part as f64 / whole as f64),
            _ => ratio,
        };
        // Real transcripts of JUGE hold impossible counts.
        percent.filter(|percent| (0.0..=100.0).contains(percent))
    }

    /// What it is a share of.
    pub(super) fn whole(self, row: &Row) -> Option<i64> {
        match self {
            Self::CompileRate => row
                .testcase_number?
                .checked_add(row.other_repairs.unwrap_or(0)),
            Self::PassRate => row.testcase_number,
            Self::LineCoverage => row.lines_total,
            Self::BranchCoverage => row.conditions_total,
            Self::MutationScore => row.mutants_total,
            Self::TestStrength => row.mutants_covered,
        }
    }

    /// Whether it is a share of something that the class has, whatever the suite.
    pub(super) fn is_of_the_class(self) -> bool {
        matches!(
            self,
            Self::LineCoverage | Self::BranchCoverage | Self::MutationScore
        )
    }
}

/// The tests of some runs, by what became of them. A count is `None` if any run lacks it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TestCounts {
    /// All that are declared.
    pub tests: Option<i64>,
    /// Those that do not compile.
    pub uncompilable: Option<i64>,
    /// Those that fail every time.
    pub failing: Option<i64>,
    /// Those that pass in some runs and fail in others.
    pub flaky: Option<i64>,
}

impl TestCounts {
    /// Older transcripts lack two of the columns. Their values are known where they must be 0, or all.
    pub(super) fn of(row: &Row) -> Self {
        let by_files = match row.uncompilable_number {
            Some(0) => Some(0),
            Some(_) if row.uncompilable_number == row.total_test_classes => row.testcase_number,
            _ => None,
        };
        let flaky = row
            .flaky_tests
            .or(row.broken_tests.filter(|&broken| broken == 0));
        Self {
            tests: row.testcase_number.filter(|&tests| tests >= 0),
            uncompilable: row.uncompilable_tests.or(by_files),
            failing: row
                .broken_tests
                .zip(flaky)
                .and_then(|(broken, flaky)| broken.checked_sub(flaky)),
            flaky,
        }
    }

    pub(super) fn sum(all: impl Iterator<Item = Self> + Clone) -> Self {
        let sum = |count: fn(Self) -> Option<i64>| {
            all.clone()
                .map(count)
                .reduce(|sum, next| sum?.checked_add(next?))?
        };
        Self {
            tests: sum(|it| it.tests),
            uncompilable: sum(|it| it.uncompilable),
            failing: sum(|it| it.failing),
            flaky: sum(|it| it.flaky),
        }
    }
}
