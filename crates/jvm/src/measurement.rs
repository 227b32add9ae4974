//! What measuring a suite finds. A stage that could not be measured is `None`, never zero.

use std::collections::BTreeMap;
use std::time::Instant;

use strum::IntoStaticStr;
use tiltyard_jdk::Jdk;
use tiltyard_supervisor::Enforcement;

use crate::context::Context;
use crate::probe_hits::ProbeHits;
use crate::{
    BrokenTest, Compilation, Coverage, Engine, Error, Stability, Target, TestRecord, Verdict,
};

/// The result of measuring one suite.
#[derive(Debug, Clone, Default)]
pub struct Measurement {
    /// Why the stages that are `None` could not be measured.
    pub unmeasured: Option<String>,
    /// The JDK that compiled and ran the tests.
    pub jdk: Option<Jdk>,
    /// The JVM options for assertions, locale, time zone and encoding.
    pub jvm_options: Vec<String>,
    /// What held the tests to their limits.
    pub containment: Option<Enforcement>,
    /// The engine that gave the result.
    pub engine: Engine,
    /// What compiled.
    pub compilation: Option<Compilation>,
    /// Which tests are broken.
    pub stability: Option<Stability>,
    /// What the stable tests cover of the target's first class.
    pub coverage: Option<Coverage>,
    /// The same for its other classes.
    pub(crate) other_coverage: Vec<Coverage>,
    /// The stable tests that fail on the subject's faulty version; none, if it has no such version.
    pub faults: Option<Vec<BrokenTest>>,
    /// The tests that tell the two versions apart only because one lacks something that they use.
    pub incompatible: Vec<BrokenTest>,
    /// Every test that could be run, once all stages are finished.
    pub tests: Option<Vec<TestRecord>>,
    /// One result for each of the target's mutants, in their order.
    pub mutant_results: Option<Vec<MutantResult>>,
    /// Why the fast engine gave up a shortcut, and how often.
    pub fallbacks: BTreeMap<String, usize>,
    /// Wall time by stage.
    pub stage_ms: BTreeMap<&'static str, u128>,
}

impl Measurement {
    /// Fills in the coverage, unless an earlier attempt has.
    pub(crate) fn cover(
        &mut self,
        context: &Context,
        target: &Target,
        hits: &ProbeHits,
    ) -> Result<(), Error> {
        if self.coverage.is_none() {
            let count = |owner| target.count(context, owner, hits);
            let others = (1..=target.subject.others.len()).map(count);
            self.other_coverage = others.collect::<Result<_, _>>()?;
            self.coverage = Some(count(0)?);
        }
        Ok(())
    }

    /// Whether the tests ran any code of the target.
    pub(crate) fn covers_any(&self) -> bool {
        let mut all = self.coverage.iter().chain(&self.other_coverage);
        all.any(|coverage| coverage.instructions_covered > 0)
    }

    pub(crate) fn timed<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        *self.stage_ms.entry(stage).or_default() += start.elapsed().as_millis();
        result
    }
}

/// What became of one mutant.
#[derive(Debug, Clone, PartialEq, Eq)]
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
    pub(crate) flaky: Option<String>,
}

impl MutantResult {
    /// A verdict that names no test.
    pub(crate) fn without_killer(verdict: Verdict, isolation: Option<Isolation>) -> Self {
        Self {
            verdict,
            killed_by: None,
            killers: Vec::new(),
            isolation,
            has_repeated: false,
            flaky: None,
        }
    }
}

/// How a mutant was kept apart from the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Isolation {
    /// In a fork of an unmutated run, made just before the mutant first makes a difference.
    LateFork,
    /// Every test ran on it, in a fork of a JVM that had run no suite.
    Fork,
    /// Every test ran on it, in a JVM of its own.
    FreshJvm,
}

impl Isolation {
    /// Its word in `metrics.json`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
