//! What one run of the tests showed.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::time::Duration;

use super::timeout::StepTimes;
use crate::load::Retry;
use crate::probe_hits::ProbeHits;
use crate::test_method::{self, TestMethod};
use crate::{BrokenTest, Isolation, MutantResult, Verdict};

#[derive(Default)]
pub(crate) struct TestRun {
    pub(crate) failures: Vec<Failure>,
    /// Whether the last failure ended the JVM, so that later tests did not run.
    pub(crate) cut_short: bool,
    /// Whether the JVM was ended by a signal that may have come from outside.
    pub(crate) was_killed: bool,
    /// Why the JVM refuses the version of the class that it was given, if it does.
    pub(crate) invalid_class: Option<String>,
    /// Whether its last step kept a core busy until its time was up.
    pub(crate) was_busy_at_timeout: bool,
    pub(crate) times: StepTimes,
    /// By the range of one test, or by that of a class for the code that runs outside its tests.
    pub(crate) hits_by_test: HashMap<Range<usize>, ProbeHits>,
    /// What each step took, in their order.
    pub(crate) step_times: Vec<Duration>,
    /// By probe, the numbers of the steps that set it.
    pub(crate) hit_steps: HashMap<usize, Vec<usize>>,
    /// The step before which a late fork has stopped, and a hash of its static state there.
    pub(crate) stop: Option<(usize, i64)>,
    /// The mutants that were reached where they would have done what the original did.
    pub(crate) unchanged: BTreeSet<usize>,
    /// The tests that began.
    pub(crate) started: BTreeSet<usize>,
    /// Whether the mutant that was switched on ran.
    pub(crate) met: bool,
    /// Whether a late fork's failure follows from the mutant and the leader's state alone.
    pub(crate) is_determined: bool,
    /// The classes that the tests loaded, if they were asked for.
    pub(crate) classes: Vec<LoadedClass>,
    /// The classes that Mockito has mocked, likewise.
    pub(crate) mocked: BTreeSet<String>,
    /// The run's parts, if they were asked for. The last one is what follows the last test.
    pub(crate) parts: Vec<RunPart>,
    pub(crate) retry: Option<Retry>,
}

pub(crate) struct Failure {
    pub(crate) tests: Range<usize>,
    pub(crate) verdict: Verdict,
    pub(crate) reason: String,
    /// Whether a time limit ran out: ours, or one of the test's own.
    pub(crate) is_late: bool,
}

#[derive(Clone)]
pub(crate) struct LoadedClass {
    pub(crate) name: String,
    /// `jdk`, `path` for the class path, or `other` if a loader of the suite's defined it.
    pub(crate) origin: String,
    /// Whether it may use collections whose order differs from one JVM to the next.
    pub(crate) has_random_order: bool,
}

/// A test, or what runs between two tests; see `TestSkipper.java`.
#[derive(Default)]
pub(crate) struct RunPart {
    /// A hash of the static state at its end, or 0 if that is unknown.
    pub(crate) state: i64,
    pub(crate) escapes: bool,
    pub(crate) hits: BTreeSet<usize>,
}

impl TestRun {
    /// The failure that ended the JVM.
    pub(crate) fn fatal(&self) -> Option<&Failure> {
        self.failures.last().filter(|_| self.cut_short)
    }

    /// The names of the loaded classes with this [`LoadedClass::origin`].
    pub(crate) fn classes_from(&self, origin: &'static str) -> impl Iterator<Item = &str> {
        let found = self.classes.iter().filter(move |it| it.origin == origin);
        found.map(|class| class.name.as_str())
    }

    pub(crate) fn probe_hits(&self) -> ProbeHits {
        ProbeHits::of_all(self.hits_by_test.values())
    }

    /// Describes the first failure of a run that should have had none.
    pub(crate) fn describe_failure(&self, tests: &[TestMethod], when: &str) -> Option<String> {
        let first = self.failures.first()?;
        let test = test_method::name(tests, &first.tests).unwrap_or_default();
        let reason = &first.reason;
        Some(format!("the stable test {test} fails {when}: {reason}"))
    }
}

/// The declared tests that these failures count against.
pub(crate) fn broken(tests: &[TestMethod], failures: &[Failure]) -> Vec<BrokenTest> {
    let reason = |it: &Failure| (it.tests.clone(), it.reason.clone());
    test_method::broken_in(tests, failures.iter().map(reason))
}

/// The result of a mutant that is reached, and on which the tests had these failures.
pub(crate) fn mutant_result(
    tests: &[TestMethod],
    failures: &[Failure],
    isolation: Isolation,
    full_matrix: bool,
) -> MutantResult {
    let first = failures.first();
    let verdict = first.map_or(Verdict::Survived, |failure| failure.verdict);
    let mut result = MutantResult::without_killer(verdict, Some(isolation));
    result.killed_by = first.and_then(|failure| test_method::name(tests, &failure.tests));
    if full_matrix {
        let killers = failures.iter().filter_map(|it| tests.get(it.tests.clone()));
        let names = BTreeSet::from_iter(killers.flatten().map(TestMethod::name));
        result.killers = Vec::from_iter(names);
    }
    result
}
