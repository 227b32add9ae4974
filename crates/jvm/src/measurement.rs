//! What measuring a suite finds. A stage that could not be measured is `None`, never zero.

use std::collections::BTreeMap;
use std::time::Instant;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use tiltyard_supervisor::programs::paths_in;

use tiltyard_supervisor::Enforcement;

use crate::{Engine, Jdk, TestCoverage};

/// The result of measuring one suite.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// Why the stages that are `None` could not be measured.
    #[serde(skip)]
    pub unmeasured: Option<String>,
    /// The JDK that compiled and ran the tests.
    pub jdk: Option<Jdk>,
    /// Its options for assertions, locale, time zone and encoding.
    pub jvm_options: &'static [&'static str],
    /// What held the tests to their limits.
    pub containment: Option<Enforcement>,
    /// The engine that gave the result.
    pub engine: Engine,
    /// What compiled.
    pub compilation: Option<Compilation>,
    /// Which tests are broken.
    pub stability: Option<Stability>,
    /// What the stable tests cover.
    pub coverage: Option<Coverage>,
    /// The stable tests that fail on the subject's faulty version; none, if it has no such version.
    pub faults: Option<Vec<BrokenTest>>,
    /// Every test that could be run, once all stages are finished.
    #[serde(skip)]
    pub tests: Option<Vec<TestRecord>>,
    /// One judgement for each of the target's mutants, in their order.
    #[serde(skip)]
    pub judgements: Option<Vec<MutantResult>>,
    /// Why the fast engine gave up a shortcut, and how often.
    pub fallbacks: BTreeMap<String, usize>,
    /// Wall time by stage.
    pub stage_ms: BTreeMap<&'static str, u128>,
}

impl Measurement {
    pub(crate) fn timed<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        *self.stage_ms.entry(stage).or_default() += start.elapsed().as_millis();
        result
    }
}

/// The suite as the compiler saw it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Compilation {
    /// Declared tests, those in dropped files included and ignored ones not.
    pub tests: usize,
    /// Files that declare tests.
    pub test_classes: usize,
    /// Those of them that were dropped.
    pub uncompilable: usize,
    /// Every dropped file.
    pub dropped: Vec<DroppedFile>,
}

/// A file that takes no part.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DroppedFile {
    /// Its path within the suite.
    pub file: String,
    /// The compiler's first messages, or our reason.
    pub messages: Vec<String>,
    /// Whether it may be sound, and needs a framework, a language or a processor that we do not run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unsupported: bool,
}

/// The result of running the suite until the remaining tests passed five times in a row.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stability {
    /// The tests that take no further part.
    pub broken: Vec<BrokenTest>,
    /// What the remaining tests took in a fresh JVM, without its start.
    pub execution_ms: u64,
}

/// A test that failed, hung or took the JVM down.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BrokenTest {
    /// As `class#method`.
    pub test: String,
    /// What happened.
    pub reason: String,
}

/// One test's part in a measurement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestRecord {
    /// As `class#method`, or as its driver names it.
    pub name: String,
    /// How it fared on the subject.
    pub standing: TestStatus,
    /// How it fared on the faulty version, if there is one and it is stable.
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
    pub(crate) fn new(name: String, standing: TestStatus) -> Self {
        Self {
            name,
            standing,
            on_faulty: None,
            trace: None,
            undecided: Vec::new(),
        }
    }
}

/// How a test fared on an unmutated version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TestStatus {
    /// It passed every time.
    Passes,
    /// It failed, hung or ended the JVM.
    Fails,
    /// Its driver gave no verdict.
    Undecided,
}

/// JaCoCo's counters for the class under test.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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
    /// Numbers for those, the same for every suite; `None` if they could not be told apart.
    pub covered_branches: Option<Vec<u32>>,
    /// Instructions that ran, which a class without line numbers has too.
    pub instructions_covered: usize,
}

/// What became of one mutant.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct MutantResult {
    /// Whether and how it was killed.
    pub verdict: Verdict,
    /// The test that killed it, as `class#method`; just the class if its set-up did.
    pub killed_by: Option<String>,
    /// With a full matrix, every test that kills it, in the order of their names.
    pub killers: Vec<String>,
    /// How it was run; `None` if that was not needed.
    pub isolation: Option<Isolation>,
    /// Whether the kill has been seen twice already, or is proved to repeat.
    pub(crate) has_repeated: bool,
    /// A test that failed on the mutant in an earlier run, and not in this one.
    pub(crate) doubted: Option<String>,
}

impl MutantResult {
    /// A verdict that names no test.
    pub(crate) fn bare(verdict: Verdict, isolation: Option<Isolation>) -> Self {
        Self {
            verdict,
            killed_by: None,
            killers: Vec::new(),
            isolation,
            has_repeated: false,
            doubted: None,
        }
    }
}

/// How a mutant was kept apart from the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Isolation {
    /// In a fork of an unmutated run, made just before the mutant first makes a difference.
    LateFork,
    /// In a fork of a JVM that has run no test of any suite; it met every test.
    Fork,
    /// In a JVM of its own; it met every test.
    FreshJvm,
}

/// The fate of a mutant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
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
    /// Whether it counts as killed, in any of the four ways.
    pub fn is_killed(self) -> bool {
        !matches!(self, Self::Survived | Self::Uncovered)
    }

    /// Whether two engines agree. They may differ in which of the four ways a mutant is killed.
    pub fn agrees_with(self, other: Self) -> bool {
        self == other || self.is_killed() && other.is_killed()
    }

    /// The verdict with this word.
    pub fn named(word: &str) -> Option<Self> {
        use Verdict::{Exit, Killed, Memory, Survived, Timeout, Uncovered};
        [Killed, Timeout, Memory, Exit, Survived, Uncovered]
            .into_iter()
            .find(|verdict| verdict.name() == word)
    }

    /// Its word in `mutants.csv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Killed => "killed",
            Self::Timeout => "timeout",
            Self::Memory => "memory",
            Self::Exit => "exit",
            Self::Survived => "survived",
            Self::Uncovered => "uncovered",
        }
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
