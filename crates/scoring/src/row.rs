//! One row of a transcript: what was measured of one run. This type defines the columns.

use std::fmt::{self, Display};
use std::sync::Arc;

/// The number in the `format` column. It rises when a column changes its meaning.
pub const FORMAT: u32 = 1;

/// The columns of a stored transcript, in order: JUGE's 25, then ours.
pub const COLUMNS: [&str; 35] = [
    "tool",
    "benchmark",
    "class",
    "run",
    "preparationTime",
    "generationTime",
    "executionTime",
    "testcaseNumber",
    "uncompilableNumber",
    "brokenTests",
    "failTests",
    "linesTotal",
    "linesCovered",
    "linesCoverageRatio",
    "conditionsTotal",
    "conditionsCovered",
    "conditionsCoverageRatio",
    "mutantsTotal",
    "mutantsCovered",
    "mutantsCoverageRatio",
    "mutantsKilled",
    "mutantsKillRatio",
    "mutantsAlive",
    "timeBudget",
    "totalTestClasses",
    "status",
    "ending",
    "node",
    "processor",
    "format",
    "uncompilableTests",
    "otherRepairs",
    "flakyTests",
    "fault",
    "incompatibleTests",
];

/// One run of one tool on one benchmark. `None` means not measured. Each optional field has a
/// setter of the same name, so that a row is built in one expression.
///
/// Names are shared strings, because a large transcript repeats a few of them a million times.
/// Counts are signed, because real transcripts hold impossible ones.
///
/// ```
/// use tiltyard_scoring::Row;
///
/// let row = Row::new("evosuite", "GSON-1", 1, 60)
///     .class("com.google.gson.JsonPrimitive")
///     .preparation_time(250);
/// assert_eq!(row.preparation_time, Some(250));
/// assert_eq!(row.generation_time, None);
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Row {
    /// The tool's name.
    pub tool: Arc<str>,
    /// The benchmark's id, such as `GSON-1`.
    pub benchmark: Arc<str>,
    /// The class under test.
    pub class: Option<Arc<str>>,
    /// The run's number.
    pub run: u32,
    /// Milliseconds that the tool took to get ready.
    pub preparation_time: Option<i64>,
    /// Milliseconds that the tool took to write the suite.
    pub generation_time: Option<i64>,
    /// Milliseconds that the suite took to run.
    pub execution_time: Option<i64>,
    /// Tests in the suite.
    pub testcase_number: Option<i64>,
    /// Test classes that do not compile.
    pub uncompilable_number: Option<i64>,
    /// Tests that are flaky, or fail on the class that they were written for.
    pub broken_tests: Option<i64>,
    /// Tests that reveal a real fault.
    pub fail_tests: Option<i64>,
    /// Lines in the class.
    pub lines_total: Option<i64>,
    /// Lines that the suite reaches.
    pub lines_covered: Option<i64>,
    /// Percentage of lines reached.
    pub lines_coverage_ratio: Option<f64>,
    /// Branches in the class.
    pub conditions_total: Option<i64>,
    /// Branches that the suite takes.
    pub conditions_covered: Option<i64>,
    /// Percentage of branches taken.
    pub conditions_coverage_ratio: Option<f64>,
    /// Mutants of the class.
    pub mutants_total: Option<i64>,
    /// Mutants that the suite reaches.
    pub mutants_covered: Option<i64>,
    /// Percentage of mutants reached.
    pub mutants_coverage_ratio: Option<f64>,
    /// Mutants that the suite kills.
    pub mutants_killed: Option<i64>,
    /// Percentage of mutants killed.
    pub mutants_kill_ratio: Option<f64>,
    /// All mutants less the killed ones.
    pub mutants_alive: Option<i64>,
    /// Seconds that the tool was given.
    pub time_budget: u32,
    /// Test classes in the suite, whether or not they compile.
    pub total_test_classes: Option<i64>,
    /// Whether the harness did its part. JUGE's transcripts do not say.
    pub status: Option<Status>,
    /// How the tool's run ended.
    pub ending: Option<Arc<str>>,
    /// The machine that it ran on.
    pub node: Option<Arc<str>>,
    /// The model of that machine's processor.
    pub processor: Option<Arc<str>>,
    /// Tests that do not compile, and were dropped with their file or on their own.
    pub uncompilable_tests: Option<i64>,
    /// Repairs of salvage that dropped no test.
    pub other_repairs: Option<i64>,
    /// Those of the broken tests that pass in some runs.
    pub flaky_tests: Option<i64>,
    /// The name of the benchmark's real fault, if it has one. Several benchmarks may share it.
    pub fault: Option<Arc<str>>,
    /// Tests that tell the faulty version from the fixed one only by a missing class, method or field.
    pub incompatible_tests: Option<i64>,
}

/// Defines a chainable setter for each of these optional fields.
macro_rules! setters {
    ($type:ty: $($field:ident),+) => {$(
        #[doc = concat!("Sets `", stringify!($field), "`.")]
        #[must_use]
        pub fn $field(mut self, value: $type) -> Self {
            self.$field = Some(value.into());
            self
        }
    )+};
}

impl Row {
    /// A run of which nothing has been measured yet. The budget is in seconds.
    pub fn new(
        tool: impl AsRef<str>,
        benchmark: impl AsRef<str>,
        run: u32,
        time_budget: u32,
    ) -> Self {
        Self {
            tool: tool.as_ref().into(),
            benchmark: benchmark.as_ref().into(),
            run,
            time_budget,
            ..Self::default()
        }
    }

    /// Sets all the counts of a suite that is one class with this many tests, which all pass.
    #[must_use]
    pub fn passing_tests(self, count: i64) -> Self {
        self.testcase_number(count)
            .total_test_classes(1)
            .uncompilable_number(0)
            .broken_tests(0)
            .fail_tests(0)
    }

    setters!(&str: class, ending, node, processor, fault);
    setters!(Status: status);
    setters!(i64: preparation_time, generation_time, execution_time);
    setters!(i64: testcase_number, total_test_classes, uncompilable_number, broken_tests, fail_tests);
    setters!(i64: uncompilable_tests, other_repairs, flaky_tests, incompatible_tests);
    setters!(i64: lines_total, lines_covered, conditions_total, conditions_covered);
    setters!(i64: mutants_total, mutants_covered, mutants_killed, mutants_alive);
    setters!(f64: lines_coverage_ratio, conditions_coverage_ratio);
    setters!(f64: mutants_coverage_ratio, mutants_kill_ratio);

    /// Only Tiltyard writes a status. It also measures a tool's failure, so a gap in such a row is
    /// never the tool's fault.
    pub(crate) fn is_from_tiltyard(&self) -> bool {
        self.status.is_some()
    }

    pub(crate) fn covers_a_line(&self) -> bool {
        self.lines_covered > Some(0) || self.lines_coverage_ratio > Some(0.0)
    }

    /// The CSV cells in the order of [`COLUMNS`], unquoted, with `?` for what was not measured.
    #[doc(hidden)]
    pub fn fields(&self) -> Vec<String> {
        vec![
            self.tool.to_string(),
            self.benchmark.to_string(),
            field(self.class.as_ref()),
            self.run.to_string(),
            field(self.preparation_time),
            field(self.generation_time),
            field(self.execution_time),
            field(self.testcase_number),
            field(self.uncompilable_number),
            field(self.broken_tests),
            field(self.fail_tests),
            field(self.lines_total),
            field(self.lines_covered),
            ratio_field(self.lines_coverage_ratio),
            field(self.conditions_total),
            field(self.conditions_covered),
            ratio_field(self.conditions_coverage_ratio),
            field(self.mutants_total),
            field(self.mutants_covered),
            ratio_field(self.mutants_coverage_ratio),
            field(self.mutants_killed),
            ratio_field(self.mutants_kill_ratio),
            field(self.mutants_alive),
            self.time_budget.to_string(),
            field(self.total_test_classes),
            field(self.status),
            field(self.ending.as_ref()),
            field(self.node.as_ref()),
            field(self.processor.as_ref()),
            FORMAT.to_string(),
            field(self.uncompilable_tests),
            field(self.other_repairs),
            field(self.flaky_tests),
            field(self.fault.as_ref()),
            field(self.incompatible_tests),
        ]
    }
}

/// Whether the harness managed to measure a run. A tool's own failure is still [`Status::Ok`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The row says what the tool achieved.
    Ok,
    /// The harness failed, so the row says nothing about the tool.
    Unmeasured,
}

impl Status {
    /// The word in the `status` column.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Unmeasured => "unmeasured",
        }
    }
}

impl Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

fn field(value: Option<impl Display>) -> String {
    value.map_or_else(|| "?".to_owned(), |value| value.to_string())
}

/// Whole percentages keep their `.0`, as in JUGE, so that readers that guess types see fractions.
fn ratio_field(ratio: Option<f64>) -> String {
    let finite = ratio.filter(|ratio| ratio.is_finite());
    field(finite.map(|ratio| format!("{ratio:?}")))
}
