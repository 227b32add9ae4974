//! What each stage of measuring finds after compiling: removing broken tests, coverage and mutants.

use std::collections::BTreeSet;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use tiltyard_supervisor::programs::paths_in;

use super::counters::Counters;

/// The result of running the suite until the remaining tests passed five times in a row.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Stability {
    /// The tests that take no further part.
    pub broken: Vec<BrokenTest>,
    /// The names of those among them that pass in some runs. `None` if that was not looked for.
    pub flaky: Option<Vec<String>>,
    /// What the remaining tests took in a fresh JVM, without its start.
    pub execution_ms: u64,
}

/// A test that failed, hung or took the JVM down.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BrokenTest {
    /// As `class#method`.
    pub test: String,
    /// What happened.
    pub reason: String,
}

/// What is known of one test, as `tests.json` lists it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRecord {
    /// As `class#method`, or as its driver names it.
    pub name: String,
    /// Its result on the subject.
    pub standing: TestStatus,
    /// Its result on the faulty version, if there is one and the test is stable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_faulty: Option<TestStatus>,
    /// What it runs; known of a stable test under a full matrix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<TestCoverage>,
    /// The ids of the mutants on which its driver gave no verdict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undecided: Vec<usize>,
}

impl TestRecord {
    /// A test of which nothing else is known yet.
    pub fn new(name: String, standing: TestStatus) -> Self {
        Self {
            name,
            standing,
            on_faulty: None,
            trace: None,
            undecided: Vec::new(),
        }
    }
}

/// The result of a test on an unmutated version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestStatus {
    /// It passed every time.
    Passes,
    /// It failed, hung or ended the JVM.
    Fails,
    /// Its driver gave no verdict, or it uses something that this version lacks.
    Undecided,
}

/// JaCoCo's counters for the class under test.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// Lines with code.
    pub lines_total: usize,
    /// The numbers of the lines that ran, wholly or in part.
    pub covered_lines: Vec<u32>,
    /// The numbers of the other lines with code.
    #[serde(default)]
    pub missed_lines: Vec<u32>,
    /// The methods that ran, with their descriptors, as in `add(I)V` or `$Inner.run()V`.
    #[serde(default)]
    pub covered_methods: Vec<String>,
    /// The other methods with code.
    #[serde(default)]
    pub missed_methods: Vec<String>,
    /// Branches.
    pub branches_total: usize,
    /// Branches taken.
    pub branches_covered: usize,
    /// Numbers for the branches taken, the same for every suite; `None` if they could not be told apart.
    pub covered_branches: Option<Vec<u32>>,
    /// Instructions that ran, which a class without line numbers has too.
    pub instructions_covered: usize,
    /// The counters by line and by method, which are stored in `details.json`.
    #[serde(default, skip_serializing)]
    pub counters: Counters,
}

/// What one test runs of the class under test, its class's set-up included.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestCoverage {
    /// The numbers of the lines.
    pub lines: BTreeSet<u32>,
    /// The methods, named as in [`Coverage`].
    pub methods: BTreeSet<String>,
    /// The ids of the mutants whose instructions it runs.
    pub mutants: BTreeSet<usize>,
}

/// What a suite did to a mutant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    /// A test failed.
    Killed,
    /// The tests did not end.
    Timeout,
    /// The heap ran out.
    Memory,
    /// The JVM ended.
    Exit,
    /// Every test passed.
    Survived,
    /// The mutated instruction never runs.
    Uncovered,
}

impl Verdict {
    /// Its word in `mutants.csv`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether it counts as killed, in any of the four ways.
    pub fn is_killed(self) -> bool {
        !matches!(self, Self::Survived | Self::Uncovered)
    }

    /// Whether two engines agree. They may differ in which of the four ways a mutant is killed.
    pub fn agrees_with(self, other: Self) -> bool {
        self == other || self.is_killed() && other.is_killed()
    }
}

impl BrokenTest {
    /// A file that is there, and that the test could not open since it was not given to it.
    pub fn refused_path(&self) -> Option<&Utf8Path> {
        const SIGNS: [&str; 4] = [
            "Permission denied",
            "AccessDenied",
            "No such file",
            "NoSuchFile",
        ];
        let is_refusal = SIGNS.iter().any(|sign| self.reason.contains(sign));
        let is_readable =
            |path: &&Utf8Path| path.is_absolute() && std::fs::File::open(path).is_ok();
        let mut paths = paths_in(&self.reason).filter(|path| path.is_file() || path.is_dir());
        paths.find(is_readable).filter(|_| is_refusal)
    }
}
