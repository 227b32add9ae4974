//! The unmutated runs: which tests are stable, what they cover, and where they meet each mutant.
//!
//! The runs are forks. But only a fresh JVM calls a test broken, and forks are used for a suite only
//! if the tests that are stable there pass in them.

use std::collections::{BTreeSet, HashMap};

use serde_json::json;

use super::Setback;
use super::parent::{Order, Purpose};
use super::pool::Forker;
use super::skipping::Guarded;
use crate::run::{self, FreshJvm, Run, Runner, StepTimes, Until};
use crate::target::Version;
use crate::trial::{self, STABLE_RUNS, Test, Trial};
use crate::{BrokenTest, Error, Measurement, Stability, unstable};

const IN_A_FORK: &str = "in a forked JVM";

/// What the stable tests do to the unmutated class.
#[derive(Default)]
pub(super) struct Profile {
    /// By mutant, the first step at which it would do anything else than the original.
    pub(super) first_hits: HashMap<usize, usize>,
    /// Mutants that are reached, and would do what the original does there.
    pub(super) unchanged: BTreeSet<usize>,
    pub(super) times: StepTimes,
    pub(super) times_with_probes: StepTimes,
    /// The classes on the class path that the tests need.
    pub(super) loaded: Vec<String>,
    /// Those that the tests mock, and that can be initialised early without their noticing.
    pub(super) mocked: Vec<String>,
    /// If tests can be skipped.
    pub(super) guarded: Option<Guarded>,
    /// Why every mutant needs a fresh JVM, if so.
    pub(super) no_fork: Option<String>,
    coverage_probes: Vec<usize>,
}

/// The runs in fresh JVMs.
struct Weeding<'a> {
    trial: &'a Trial<'a>,
    tests: &'a mut Vec<Test>,
    /// Whether an earlier attempt has found the broken tests,.
    is_settled: bool,
    /// Those that have failed in a fork since the list of tests last changed.
    suspects: Vec<BrokenTest>,
    stability: Stability,
    /// How often in a row the tests that are left have passed.
    passes: usize,
    times: StepTimes,
}

/// Leaves the stable tests, and fills in the stability and the coverage.
pub(super) fn profile(
    trial: &Trial<'_>,
    tests: &mut Vec<Test>,
    out: &mut Measurement,
) -> Result<Profile, Error> {
    let mut weeding = Weeding {
        trial,
        tests,
        is_settled: out.stability.is_some(),
        suspects: Vec::new(),
        stability: Stability::default(),
        passes: 0,
        times: StepTimes::default(),
    };
    let forked = out.timed("stabilise", || stabilise(&mut weeding));
    let profile = match forked {
        Err(Setback::Failure(error)) => return Err(error),
        Ok(profile) => {
            out.stability.get_or_insert(weeding.stability);
            if !weeding.suspects.is_empty() {
                // They have now passed in forks, so it was not the fork that made them fail.
                return Err(unstable::error(weeding.suspects, "now and then"));
            }
            profile
        }
        Err(Setback::Fallback(reason)) => {
            out.stability.get_or_insert(weeding.stability);
            let observe = || in_fresh_jvms(trial, weeding.tests, weeding.times);
            Profile {
                no_fork: Some(reason),
                ..out.timed("coverage", observe)?
            }
        }
    };
    let coverage = trial
        .target
        .count(trial.measurer, &profile.coverage_probes)?;
    let has_run = out.coverage.get_or_insert(coverage).instructions_covered > 0;
    if has_run
        && !profile
            .first_hits
            .contains_key(&trial.target.control_probe())
    {
        return Err(run::evasive(trial, tests));
    }
    Ok(profile)
}

/// Whatever it returns, the tests that are left have passed often enough.
fn stabilise(weeding: &mut Weeding<'_>) -> Result<Profile, Setback> {
    let mut forker = Forker::new(weeding.trial);
    // Most broken tests fail every time, so fresh JVMs first get as few runs as may do.
    for passes in [0, 1, STABLE_RUNS] {
        match in_forks(&mut forker, weeding) {
            Err(Setback::Fallback(_)) => weeding.passes = 0,
            settled => return settled,
        }
        weeding.run_until(passes)?;
    }
    in_forks(&mut forker, weeding)
}

impl Weeding<'_> {
    fn discard(&mut self, run: &Run) {
        if !run.faults.is_empty() {
            let broken = run::broken(self.tests, &run.faults);
            trial::discard(self.tests, &broken);
            self.stability.broken.extend(broken);
            self.suspects.clear();
            self.passes = 0;
        }
    }

    /// A run in a fork, unless a test fails in it.
    fn vet(&mut self, run: Run) -> Result<Run, Setback> {
        let Some(flaw) = run.flaw(self.tests, IN_A_FORK) else {
            return Ok(run);
        };
        // A JVM's end or a time limit may be due to the fork in one run and not in the next.
        if !run.cut_short && !run.faults.iter().any(|it| it.is_late) {
            self.suspects = run::broken(self.tests, &run.faults);
        }
        Err(Setback::Fallback(flaw))
    }

    /// Discards what fails, until every test has run and the rest have passed so often in a row.
    fn run_until(&mut self, passes: usize) -> Result<(), Error> {
        let mut fresh = FreshJvm(self.trial);
        loop {
            let run = match self.is_settled {
                true => fresh.passing(self.tests, Version::Untouched, "in a later run")?,
                false => fresh.run(self.tests, Version::Untouched, Until::default())?,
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

/// Untouched, under coverage, and with every mutant's probe; then untouched as often as is left.
fn in_forks(forker: &mut Forker<'_>, weeding: &mut Weeding<'_>) -> Result<Profile, Setback> {
    if weeding.tests.is_empty() {
        weeding.stability.execution_ms = 0;
        return Ok(Profile::default());
    }
    let order = Order::new(weeding.tests, Purpose::ListClasses, Version::Untouched);
    let listing = forker.fork(order, Until::default())?;
    // No fault of a fork keeps a core busy, and a fresh JVM would take as long again to say so.
    if listing.has_spun && listing.faults.len() == 1 && !weeding.is_settled {
        weeding.discard(&listing);
        return in_forks(forker, weeding);
    }
    let mut listing = weeding.vet(listing)?;
    let classes = std::mem::take(&mut listing.classes);
    if classes
        .iter()
        .any(|it| it.name == "com.sun.tools.attach.VirtualMachine")
    {
        // It would miss the classes that were loaded before the fork.
        return Err(Setback::Fallback(
            "the suite attaches an agent to the JVM".into(),
        ));
    }
    // All forks of one JVM have the same order in `Set.of` and its kin.
    if weeding.passes < STABLE_RUNS && classes.iter().any(|class| class.is_salted) {
        let before = weeding.tests.len();
        weeding.run_until(STABLE_RUNS)?;
        if weeding.tests.len() < before {
            return in_forks(forker, weeding);
        }
    }
    let from = |origin| {
        let found = classes.iter().filter(move |class| class.origin == origin);
        found.map(|class| class.name.as_str())
    };
    forker.parent()?.load(from("jdk"))?;

    let trial = weeding.trial;
    let mocked = inert(trial, &listing.mocked)?;
    let tests = weeding.tests.clone();
    let order = |version| Order {
        mocked: &mocked,
        ..Order::new(&tests, Purpose::AllFailures, version)
    };
    let covering = weeding.vet(forker.fork(order(Version::Coverage), Until::default())?)?;
    // Under JUnit 5 nearly all of a test's cost is the framework's, and no test can be left out.
    let can_skip = !trial.frameworks.contains(&"5") && !trial.measurer.settings().skip_mutation;
    let mut guarded = match can_skip {
        true => Guarded::make(trial, from("path").chain(from("other")))?,
        false => None,
    };
    let reaching = weeding.vet(reach(forker, order(Version::Schema), &mut guarded)?)?;
    let mut plain = listing;
    for _ in weeding.passes + 3..STABLE_RUNS {
        plain = weeding.vet(forker.fork(order(Version::Untouched), Until::default())?)?;
    }
    weeding.stability.execution_ms = plain.times.total().as_millis() as u64;
    Ok(Profile {
        loaded: from("path").map(String::from).collect(),
        mocked,
        guarded,
        ..Profile::of(plain.times, &covering, reaching)
    })
}

/// Those of the classes that can be initialised early.
fn inert(trial: &Trial<'_>, classes: &BTreeSet<String>) -> Result<Vec<String>, Error> {
    if classes.is_empty() || !trial.frameworks.contains(&"mockito") {
        return Ok(Vec::new());
    }
    let classpath = &trial.classpath.entries;
    let request =
        json!({ "classes": classes, "classpath": classpath, "java": trial.jdk.feature() });
    trial.measurer.analyse("inert", &request)
}

/// The run with every mutant's probe. It gives up the guarded classes if the tests notice them.
fn reach(
    forker: &mut Forker<'_>,
    order: Order<'_>,
    guarded: &mut Option<Guarded>,
) -> Result<Run, Setback> {
    if let Some(mut copies) = guarded.take() {
        let recording = Order {
            purpose: Purpose::RecordParts,
            guarded: Some(&copies),
            ..order
        };
        match forker.fork(recording, Until::default()) {
            Ok(mut run) if run.faults.is_empty() => {
                copies.parts = std::mem::take(&mut run.parts);
                *guarded = Some(copies);
                return Ok(run);
            }
            Ok(_) | Err(Setback::Fallback(_)) => {}
            Err(failure) => return Err(failure),
        }
    }
    forker.fork(order, Until::default())
}

fn in_fresh_jvms(trial: &Trial<'_>, tests: &[Test], times: StepTimes) -> Result<Profile, Error> {
    let covering = FreshJvm(trial).passing(tests, Version::Coverage, "under coverage")?;
    let reaching = FreshJvm(trial).passing(tests, Version::Reach, "under our probes")?;
    Ok(Profile::of(times, &covering, reaching))
}

impl Profile {
    fn of(times: StepTimes, covering: &Run, reaching: Run) -> Self {
        Self {
            first_hits: reaching.first_hits,
            unchanged: reaching.unchanged,
            times,
            times_with_probes: reaching.times,
            coverage_probes: covering.footprint().probes(),
            ..Self::default()
        }
    }
}
