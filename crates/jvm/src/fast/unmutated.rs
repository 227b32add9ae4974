//! The unmutated runs: which tests are stable, what they cover, and where they reach each mutant.
//!
//! The runs are forks, but a fork may itself make a test fail. So a test is called broken only if
//! it fails in a fresh JVM, and a suite is forked only if its stable tests pass in forks too.

use std::collections::{BTreeSet, HashMap};

use std::ops::Range;

use serde_json::json;

use super::fallback::{ForkError, fall_back};
use super::parent::{ChildRequest, Purpose};
use super::pool::{Forker, ParentPool};
use super::skipping::GuardedClasses;
use super::stretches::Timeline;
use crate::probe_hits::ProbeHits;
use crate::run::{self, FreshJvm, RunUntil, StepTimes, TestRun, TestRunner};
use crate::setup::TestSetup;
use crate::target::ClassVersion;
use crate::test_method::{self, TestMethod};
use crate::unstable::{self, STABLE_RUNS};
use crate::{BrokenTest, Engine, Error, Measurement, Stability};

const ATTACH_API: &str = "com.sun.tools.attach.VirtualMachine";
const IN_A_FORK: &str = "in a forked JVM";

/// What the stable tests do to the unmutated class.
#[derive(Default)]
pub(super) struct Profile {
    /// By mutant, the steps at which it would do anything else than the original.
    pub(super) hit_steps: HashMap<usize, Vec<usize>>,
    /// The same, by ranges of tests.
    pub(super) hits_by_test: HashMap<Range<usize>, ProbeHits>,
    pub(super) timeline: Timeline,
    /// The classes whose static state decides whether a late fork may stop. `None` if none may.
    pub(super) watched: Option<Vec<String>>,
    /// Whether kills are left unconfirmed.
    pub(super) is_preview: bool,
    /// Mutants that are reached, and would do what the original does there.
    pub(super) unchanged: BTreeSet<usize>,
    pub(super) times: StepTimes,
    pub(super) times_with_probes: StepTimes,
    /// The classes on the class path that the tests need.
    pub(super) loaded: Vec<String>,
    /// Those of the JDK.
    pub(super) of_the_jdk: Vec<String>,
    /// The classes that the tests mock, and that can be initialised early without their noticing.
    pub(super) mocked: Vec<String>,
    /// `None` if no test can be skipped, and no repetition.
    pub(super) guarded: Option<GuardedClasses>,
    /// Why every mutant needs a fresh JVM, if so.
    pub(super) no_fork: Option<String>,
    pub(super) coverage: ProbeHits,
}

impl Profile {
    /// Whether a late fork may stop before the suite's end.
    pub(super) fn is_selective(&self) -> bool {
        self.watched.is_some()
    }
}

/// The search for broken tests, so far.
struct UnmutatedRuns<'a> {
    setup: &'a TestSetup<'a>,
    tests: &'a mut Vec<TestMethod>,
    /// Whether an earlier attempt has already found the broken tests.
    is_settled: bool,
    /// The tests that have failed in a fork since the list of tests last changed.
    suspects: Vec<BrokenTest>,
    stability: Stability,
    /// How often in a row the tests that are left have passed.
    passes: usize,
    times: StepTimes,
}

/// Removes the broken tests from `tests`, and fills in the stability and the coverage.
pub(super) fn profile(
    setup: &TestSetup<'_>,
    parents: &ParentPool,
    tests: &mut Vec<TestMethod>,
    out: &mut Measurement,
) -> Result<Profile, Error> {
    let mut runs = UnmutatedRuns {
        setup,
        tests,
        is_settled: out.stability.is_some(),
        suspects: Vec::new(),
        stability: Stability::default(),
        passes: 0,
        times: StepTimes::default(),
    };
    let forked = out.timed("stabilise", || stabilise(&mut runs, parents));
    let profile = match forked {
        Err(ForkError::Fatal(error)) => return Err(error),
        Ok(profile) => {
            out.stability.get_or_insert(runs.stability);
            if !runs.suspects.is_empty() {
                // They have now passed in forks, so it was not the fork that made them fail.
                return Err(unstable::error(runs.suspects, "now and then"));
            }
            profile
        }
        Err(ForkError::Fallback(reason)) => {
            out.stability.get_or_insert(runs.stability);
            let observe = || in_fresh_jvms(setup, runs.tests, runs.times);
            Profile {
                no_fork: Some(reason),
                ..out.timed("coverage", observe)?
            }
        }
    };
    let target = setup.target;
    out.cover(setup.context, target, &profile.coverage)?;
    if out.covers_any() && !profile.hit_steps.contains_key(&target.control_probe()) {
        return Err(run::erratic_tests_error(setup, tests));
    }
    Ok(profile)
}

/// Unless the error is fatal, the tests that are left have passed often enough.
fn stabilise(runs: &mut UnmutatedRuns<'_>, parents: &ParentPool) -> Result<Profile, ForkError> {
    let mut forker = Forker::new(runs.setup, parents);
    // Fresh JVMs are slow and most broken tests fail every time, so begin with few runs in them.
    for passes in [0, 1, STABLE_RUNS] {
        match in_forks(&mut forker, runs) {
            Err(ForkError::Fallback(_)) => runs.passes = 0,
            settled => return settled,
        }
        runs.run_until(passes)?;
    }
    in_forks(&mut forker, runs)
}

impl UnmutatedRuns<'_> {
    fn discard(&mut self, run: &TestRun) {
        if !run.failures.is_empty() {
            let broken = run::broken(self.tests, &run.failures);
            test_method::discard(self.tests, &broken);
            self.stability.broken.extend(broken);
            self.suspects.clear();
            self.passes = 0;
        }
    }

    /// Returns a forked run if every test passed in it, and otherwise falls back.
    fn require_pass(&mut self, run: TestRun) -> Result<TestRun, ForkError> {
        let Some(reason) = run.describe_failure(self.tests, IN_A_FORK) else {
            return Ok(run);
        };
        // A JVM's end or a time limit may be due to the fork in one run and not in the next.
        if !run.cut_short && !run.failures.iter().any(|it| it.is_late) {
            self.suspects = run::broken(self.tests, &run.failures);
        }
        fall_back(reason)
    }

    /// Runs the tests in fresh JVMs and discards those that fail, until every test has run and the
    /// rest have passed `passes` times in a row.
    fn run_until(&mut self, passes: usize) -> Result<(), Error> {
        let mut fresh = FreshJvm(self.setup);
        loop {
            let run = match self.is_settled {
                true => fresh.passing(self.tests, ClassVersion::Untouched, "in a later run")?,
                false => fresh.run(self.tests, ClassVersion::Untouched, RunUntil::default())?,
            };
            self.passes += if self.is_settled { STABLE_RUNS } else { 1 };
            self.discard(&run);
            self.stability.execution_ms = run.times.total().as_millis() as u64;
            self.times = run.times;
            if !run.cut_short && self.passes >= passes {
                return Ok(());
            }
        }
    }
}

/// Runs the tests in forks: untouched, under coverage, with every mutant's probe, and then
/// untouched until they have passed often enough.
fn in_forks(forker: &mut Forker<'_>, runs: &mut UnmutatedRuns<'_>) -> Result<Profile, ForkError> {
    if runs.tests.is_empty() {
        runs.stability.execution_ms = 0;
        return Ok(Profile::default());
    }
    let request = ChildRequest::new(runs.tests, Purpose::ListClasses, ClassVersion::Untouched);
    let listing = forker.fork(request)?;
    // A fork never makes a test spin, and a fresh JVM would wait just as long to confirm the hang.
    if listing.was_busy_at_timeout && listing.failures.len() == 1 && !runs.is_settled {
        runs.discard(&listing);
        return in_forks(forker, runs);
    }
    let listing = runs.require_pass(listing)?;
    let classes = &listing.classes;
    if classes.iter().any(|class| class.name == ATTACH_API) {
        // The agent would miss the classes that were loaded before the fork.
        return fall_back("the suite attaches an agent to the JVM");
    }
    // All forks of one JVM iterate `Set.of` and `Map.of` in the same order, so only fresh JVMs
    // expose a test that depends on it.
    if runs.passes < STABLE_RUNS && classes.iter().any(|class| class.has_random_order) {
        let before = runs.tests.len();
        runs.run_until(STABLE_RUNS)?;
        if runs.tests.len() < before {
            return in_forks(forker, runs);
        }
    }
    let from = |origin| listing.classes_from(origin);
    forker.parent()?.load(from("jdk"))?;

    let setup = runs.setup;
    let mocked = safe_to_initialise(setup, &listing.mocked)?;
    let tests = runs.tests.clone();
    let request = |version| ChildRequest {
        mocked: &mocked,
        ..ChildRequest::new(&tests, Purpose::AllFailures, version)
    };

    let loaded = Vec::from_iter(from("path").map(String::from));
    let watched = watched_classes(setup, &loaded)?;
    // Under JUnit 5 nearly all of a test's cost is the framework's, and no test can be left out.
    let can_skip = !setup.frameworks.contains(&"5") && !setup.context.settings.skip_mutation;
    let only_chance = watched.is_some();
    let mut guarded = match can_skip || only_chance {
        true => GuardedClasses::make(setup, from("path").chain(from("other")), only_chance)?,
        false => None,
    };
    let mut requests = vec![request(ClassVersion::Coverage)];
    requests.extend((runs.passes + 3..STABLE_RUNS).map(|_| request(ClassVersion::Untouched)));
    let reach_on =
        |forker: &mut Forker<'_>| reach(forker, request(ClassVersion::Schema), &mut guarded);
    let (reaching, others) = forker.fork_beside(reach_on, &requests, listing.times.total())?;
    let mut others = others.into_iter();
    let covering = runs.require_pass(others.next().unwrap_or_default())?;
    let reaching = runs.require_pass(reaching)?;
    let of_the_jdk = Vec::from_iter(from("jdk").map(String::from));
    let mut untouched = listing;
    for run in others {
        untouched = runs.require_pass(run)?;
    }
    runs.stability.execution_ms = untouched.times.total().as_millis() as u64;
    Ok(Profile {
        loaded,
        of_the_jdk,
        watched,
        mocked,
        guarded,
        ..Profile::of(untouched.times, &covering, reaching)
    })
}

/// Those of the `loaded` classes that are the subject's or the suite's, if late forks may stop.
pub(super) fn watched_classes(
    setup: &TestSetup<'_>,
    loaded: &[String],
) -> Result<Option<Vec<String>>, Error> {
    let settings = &setup.context.settings;
    // EvoSuite's loader has copies of the classes, whose state would not be seen.
    let has_own_loader = setup.frameworks.contains(&"evosuite");
    if settings.engine != Engine::Selective
        || settings.skip_mutation
        || settings.full_matrix
        || has_own_loader
    {
        return Ok(None);
    }
    let request = json!({ "classes": loaded, "classpath": setup.own() });
    setup.context.analyse("find", &request).map(Some)
}

/// Those of the classes that can be initialised early.
fn safe_to_initialise(
    setup: &TestSetup<'_>,
    classes: &BTreeSet<String>,
) -> Result<Vec<String>, Error> {
    if classes.is_empty() || !setup.frameworks.contains(&"mockito") {
        return Ok(Vec::new());
    }
    let classpath = &setup.classpath.entries;
    let request =
        json!({ "classes": classes, "classpath": classpath, "java": setup.jdk.feature() });
    setup.context.analyse("inert", &request)
}

/// The run with every mutant's probe. It gives up the guarded classes if the tests notice them.
fn reach(
    forker: &mut Forker<'_>,
    request: ChildRequest<'_>,
    guarded: &mut Option<GuardedClasses>,
) -> Result<TestRun, ForkError> {
    if let Some(mut copies) = guarded.take() {
        let recording = ChildRequest {
            purpose: if copies.only_chance {
                request.purpose
            } else {
                Purpose::RecordParts
            },
            guarded: Some(&copies),
            ..request
        };
        match forker.fork(recording) {
            Ok(mut run) if run.failures.is_empty() => {
                copies.parts = std::mem::take(&mut run.parts);
                *guarded = Some(copies);
                return Ok(run);
            }
            Ok(_) | Err(ForkError::Fallback(_)) => {}
            Err(failure) => return Err(failure),
        }
    }
    forker.fork(request)
}

fn in_fresh_jvms(
    setup: &TestSetup<'_>,
    tests: &[TestMethod],
    times: StepTimes,
) -> Result<Profile, Error> {
    let covering = FreshJvm(setup).passing(tests, ClassVersion::Coverage, "under coverage")?;
    let reaching = FreshJvm(setup).passing(tests, ClassVersion::Reach, "under our probes")?;
    Ok(Profile::of(times, &covering, reaching))
}

impl Profile {
    /// Whether a mutant makes a difference to the test with this index, or to its class's set-up.
    pub(super) fn reaches(&self, test: usize, mutant: usize) -> bool {
        let mut all = self.hits_by_test.iter();
        all.any(|(tests, hits)| tests.contains(&test) && hits.reached.contains(&mutant))
    }

    pub(super) fn of(times: StepTimes, covering: &TestRun, reaching: TestRun) -> Self {
        Self {
            timeline: Timeline::new(&reaching.step_times),
            hit_steps: reaching.hit_steps,
            hits_by_test: reaching.hits_by_test,
            unchanged: reaching.unchanged,
            times,
            times_with_probes: reaching.times,
            coverage: covering.probe_hits(),
            ..Self::default()
        }
    }
}
