//! The unmutated runs: which tests are stable, what they cover, and where they meet each mutant.
//!
//! The first run is in a fresh JVM and the others in forks. Only a fresh JVM calls a test broken, and
//! forks are used for a suite only if it passes in them as it does there.

use std::collections::{BTreeSet, HashMap};

use super::Setback;
use super::parent::Purpose;
use super::pool::Forker;
use crate::run::{self, FreshJvm, LoadedClass, Run, Runner, StepTimes, Until};
use crate::target::Version;
use crate::trial::{self, STABLE_RUNS, Test, Trial};
use crate::{Error, Measurement, Stability};

/// What the stable tests do to the unmutated class.
#[derive(Default)]
pub(super) struct Profile {
    /// By mutant, the first step at which it would do anything else than the original.
    pub(super) first_hits: HashMap<usize, usize>,
    /// Mutants that are reached, and would do what the original does there.
    pub(super) unchanged: BTreeSet<usize>,
    /// In the kind of JVM that mutants get.
    pub(super) times: StepTimes,
    pub(super) times_with_probes: StepTimes,
    /// The classes of the suite and the subject that the tests need.
    pub(super) own_classes: Vec<String>,
    /// Why every mutant needs a fresh JVM, if so.
    pub(super) no_fork: Option<String>,
    coverage_probes: Vec<usize>,
}

/// The runs in fresh JVMs.
struct Weeding<'a> {
    trial: &'a Trial<'a>,
    tests: &'a mut Vec<Test>,
    /// Whether an earlier attempt has found the broken tests, so that a failure is ours.
    is_settled: bool,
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
) -> Result<Profile, Setback> {
    let mut weeding = Weeding {
        trial,
        tests,
        is_settled: out.stability.is_some(),
        stability: Stability::default(),
        passes: 0,
        times: StepTimes::default(),
    };
    let forked = out.timed("stabilise", || stabilise(&mut weeding));
    let profile = match forked {
        Err(Setback::Failure(error)) => return Err(error.into()),
        Ok(profile) => {
            out.stability.get_or_insert(weeding.stability);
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
    let coverage = trial.target.count(trial.lab, &profile.coverage_probes)?;
    let has_run = out.coverage.get_or_insert(coverage).instructions_covered > 0;
    if has_run
        && !profile
            .first_hits
            .contains_key(&trial.target.control_probe())
    {
        let reason = "the tests do not meet the class that is put in a mutant's place";
        return Err(Setback::Fallback(reason.into()));
    }
    Ok(profile)
}

/// Whatever it returns, the tests that are left have passed often enough.
fn stabilise(weeding: &mut Weeding<'_>) -> Result<Profile, Setback> {
    let mut forker = Forker::new(weeding.trial);
    // Most broken tests fail every time, so fresh JVMs first get as few runs as may do.
    for passes in [0, 1] {
        weeding.run_until(passes)?;
        match in_forks(&mut forker, weeding) {
            Err(Setback::Fallback(_)) => weeding.passes = 0,
            settled => return settled,
        }
    }
    weeding.run_until(STABLE_RUNS)?;
    in_forks(&mut forker, weeding)
}

impl Weeding<'_> {
    /// Discards what fails, until every test has run and the rest have passed so often in a row.
    fn run_until(&mut self, passes: usize) -> Result<(), Error> {
        let mut fresh = FreshJvm(self.trial);
        loop {
            let run = match self.is_settled {
                true => fresh.passing(self.tests, Version::Untouched, "in a later run")?,
                false => fresh.run(self.tests, Version::Untouched, Until::default())?,
            };
            self.passes = match run.faults.is_empty() {
                true if self.is_settled => STABLE_RUNS,
                true => self.passes + 1,
                false => 0,
            };
            let broken = run::broken(self.tests, &run.faults);
            let before = self.tests.clone();
            trial::discard(self.tests, &broken);
            self.stability.broken.extend(broken);
            self.stability.execution_ms =
                run.times.total_of(self.tests, &before).as_millis() as u64;
            self.times = run.times;
            if !run.cut_short && self.passes >= passes {
                return Ok(());
            }
        }
    }
}

/// Untouched, under coverage, and with every mutant's probe; then untouched as often as is left.
fn in_forks(forker: &mut Forker<'_>, weeding: &mut Weeding<'_>) -> Result<Profile, Setback> {
    let trial = weeding.trial;
    if weeding.tests.is_empty() {
        return Ok(Profile::default());
    }
    let mut listing = pass(
        forker,
        weeding.tests,
        Version::Untouched,
        Purpose::ListClasses,
    )?;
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
    let parent = forker.parent()?;
    let shared_entries = Vec::from_iter(
        (parent.libraries().iter())
            .filter(|entry| !trial.target.subject.classpath.contains(entry))
            .filter_map(|entry| entry.canonicalize_utf8().ok())
            .map(|entry| format!("file:{entry}")),
    );
    let is_shared =
        |class: &&LoadedClass| class.origin == "jdk" || shared_entries.contains(&class.origin);
    let loadable = classes.iter().filter(|class| !class.origin.is_empty());
    let (shared, own): (Vec<_>, Vec<_>) = loadable.partition(is_shared);
    parent.load(shared.iter().map(|class| class.name.as_str()))?;

    let mut run = |version| pass(forker, weeding.tests, version, Purpose::AllFailures);
    let covering = run(Version::Coverage)?;
    let reaching = run(Version::Schema)?;
    let mut plain = listing;
    for _ in weeding.passes + 3..STABLE_RUNS {
        plain = run(Version::Untouched)?;
    }
    Ok(Profile {
        own_classes: own.iter().map(|class| class.name.clone()).collect(),
        ..Profile::of(plain.times, &covering, reaching)
    })
}

fn pass(
    forker: &mut Forker<'_>,
    tests: &[Test],
    version: Version,
    purpose: Purpose,
) -> Result<Run, Setback> {
    let run = forker.fork(tests, version, Until::default(), purpose)?;
    refuse_faults(run, tests, "in a forked JVM")
}

fn in_fresh_jvms(trial: &Trial<'_>, tests: &[Test], times: StepTimes) -> Result<Profile, Setback> {
    let pass = |version| {
        let run = FreshJvm(trial).run(tests, version, Until::default())?;
        refuse_faults(run, tests, "under our probes")
    };
    Ok(Profile::of(
        times,
        &pass(Version::Coverage)?,
        pass(Version::Reach)?,
    ))
}

fn refuse_faults(run: Run, tests: &[Test], when: &str) -> Result<Run, Setback> {
    match run.flaw(tests, when) {
        Some(flaw) => Err(Setback::Fallback(flaw)),
        None => Ok(run),
    }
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
