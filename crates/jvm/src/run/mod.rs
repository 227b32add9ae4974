//! One run of the tests, in a fresh JVM or a forked one: what is asked for, and what it showed.

mod fresh;
mod reader;
mod timeout;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

pub(crate) use self::fresh::FreshJvm;
pub(crate) use self::reader::{Reader, Stop};
pub(crate) use self::timeout::{StepTimes, TimeLimit};
use crate::load::Doubt;
use crate::target::Version;
use crate::trace::Footprint;
use crate::trial::{self, Test, Trial};
use crate::{BrokenTest, Error, Isolation, MutantResult, Verdict, repeat, unstable};

#[derive(Default)]
pub(crate) struct Run {
    pub(crate) faults: Vec<Fault>,
    /// Whether the last fault ended the JVM, so that later tests did not run.
    pub(crate) cut_short: bool,
    /// Whether that was by a signal that may have come from outside.
    pub(crate) was_killed: bool,
    /// Why the JVM refuses the version of the class that it was given, if it does.
    pub(crate) unsound: Option<String>,
    /// Whether its last step kept a core busy until its time was up.
    pub(crate) has_spun: bool,
    pub(crate) times: StepTimes,
    /// By one test, or by the tests of a class for what runs outside them.
    pub(crate) footprints: HashMap<Range<usize>, Footprint>,
    /// By probe, the number of the step that first set it.
    pub(crate) first_hits: HashMap<usize, usize>,
    /// The mutants that were reached where they would have done what the original did.
    pub(crate) unchanged: BTreeSet<usize>,
    /// The tests that began.
    pub(crate) started: BTreeSet<usize>,
    /// Whether the mutant that was switched on ran.
    pub(crate) met: bool,
    /// Whether a late fork's fault follows from the mutant and the leader's state alone.
    pub(crate) is_determined: bool,
    /// What the tests needed, if that was asked for.
    pub(crate) classes: Vec<LoadedClass>,
    /// The classes that Mockito has mocked, likewise.
    pub(crate) mocked: BTreeSet<String>,
    /// If they were asked for. The last one is what follows the last test.
    pub(crate) parts: Vec<Part>,
    pub(crate) doubt: Option<Doubt>,
}

pub(crate) struct Fault {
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
    pub(crate) is_salted: bool,
}

/// A test, or what lies between two; see `Skipping.java`.
#[derive(Default)]
pub(crate) struct Part {
    /// A hash of the static state at its end, or 0 if that is unknown.
    pub(crate) state: i64,
    pub(crate) escapes: bool,
    pub(crate) hits: BTreeSet<usize>,
}

/// When a run ends.
#[derive(Clone, Copy, Default)]
pub(crate) struct Until<'a> {
    /// Without any, each test has the limit for a test that hangs.
    pub(crate) limits: &'a [TimeLimit<'a>],
    pub(crate) first_fault: bool,
}

/// A way to run tests from their start, in fresh state and fresh folders.
pub(crate) trait Runner {
    type Error: From<Error>;

    fn run(
        &mut self,
        tests: &[Test],
        version: Version,
        until: Until<'_>,
    ) -> Result<Run, Self::Error>;

    /// Every fault, in the order met. After one that ends the JVM, the others run again without it.
    fn all_faults(
        &mut self,
        tests: &[Test],
        version: Version,
        limits: &[TimeLimit<'_>],
    ) -> Result<Vec<Fault>, Self::Error> {
        let until = Until {
            limits,
            first_fault: false,
        };
        let mut faults = Vec::new();
        let mut left = Vec::from_iter(0..tests.len());
        loop {
            let subset = Vec::from_iter(left.iter().map(|&test| tests[test].clone()));
            let run = self.run(&subset, version, until)?;
            let fatal = run.fatal().map(|fault| fault.tests.clone());
            for fault in run.faults {
                if let Some(numbers @ [first, ..]) = left.get(fault.tests.clone()) {
                    let tests = *first..numbers[numbers.len() - 1] + 1;
                    faults.push(Fault { tests, ..fault });
                }
            }
            match fatal.filter(|fatal| !fatal.is_empty() && fatal.end <= left.len()) {
                Some(fatal) => drop(left.drain(fatal)),
                None => return Ok(faults),
            }
        }
    }

    /// The faults that decide a mutant's verdict: the first, or all for a full matrix.
    fn faults_on(
        &mut self,
        tests: &[Test],
        mutant: usize,
        limit: TimeLimit<'_>,
        full_matrix: bool,
    ) -> Result<Vec<Fault>, Self::Error> {
        let version = Version::Mutant(mutant);
        if full_matrix {
            return self.all_faults(tests, version, &[limit]);
        }
        let until = Until {
            limits: &[limit],
            first_fault: true,
        };
        Ok(self.run(tests, version, until)?.faults)
    }

    /// A run of stable tests without a mutant, in which a failure is [`Error::Unstable`].
    fn passing(
        &mut self,
        tests: &[Test],
        version: Version,
        when: &str,
    ) -> Result<Run, Self::Error> {
        let run = self.run(tests, version, Until::default())?;
        if run.faults.is_empty() {
            return Ok(run);
        }
        Err(Self::Error::from(match run.unsound {
            Some(why) => Error::Measuring(format!("our copy of the class is not valid: {why}")),
            None => unstable::error(broken(tests, &run.faults), when),
        }))
    }
}

impl Run {
    /// The fault that ended the JVM.
    pub(crate) fn fatal(&self) -> Option<&Fault> {
        self.faults.last().filter(|_| self.cut_short)
    }

    pub(crate) fn footprint(&self) -> Footprint {
        Footprint::of_all(self.footprints.values())
    }

    /// What is wrong with a run in which nothing should be.
    pub(crate) fn flaw(&self, tests: &[Test], when: &str) -> Option<String> {
        let Fault {
            tests: at, reason, ..
        } = self.faults.first()?;
        let test = trial::name(tests, at).unwrap_or_default();
        Some(format!("the stable test {test} fails {when}: {reason}"))
    }
}

/// The declared tests that have these faults.
pub(crate) fn broken(tests: &[Test], faults: &[Fault]) -> Vec<BrokenTest> {
    let reasons = faults
        .iter()
        .map(|it| (it.tests.clone(), it.reason.clone()));
    trial::blame(tests, reasons)
}

/// The judgements on all mutants, from a `judge` of some; see [`repeat::confirmed`].
pub(crate) fn confirmed(
    trial: &Trial<'_>,
    tests: &[Test],
    judge: impl FnMut(&[usize]) -> Result<Vec<MutantResult>, Error>,
) -> Result<Vec<MutantResult>, Error> {
    let control = || FreshJvm(trial).passing(tests, Version::Untouched, "in a later run");
    let mutants = trial.target.mutants().len();
    repeat::confirmed(mutants, trial.names_chance, judge, || control().map(drop))
}

/// For tests that ran the class under coverage, and then did not meet another copy of it.
pub(crate) fn evasive(trial: &Trial<'_>, tests: &[Test]) -> Error {
    let covering = match FreshJvm(trial).passing(tests, Version::Coverage, "under coverage") {
        Ok(run) => run,
        Err(error) => return error,
    };
    let mut covered = Vec::from_iter(covering.footprints.into_keys());
    if covered.is_empty() {
        covered.push(0..tests.len());
    }
    let reason = "it runs the class in some runs and not in others";
    let reasons = covered.into_iter().map(|tests| (tests, reason.into()));
    unstable::error(trial::blame(tests, reasons), "a control")
}

/// The judgement on a mutant that is reached, and on which the tests have these faults.
pub(crate) fn judgement(
    tests: &[Test],
    faults: &[Fault],
    isolation: Isolation,
    full_matrix: bool,
) -> MutantResult {
    let first = faults.first();
    let verdict = first.map_or(Verdict::Survived, |fault| fault.verdict);
    let mut judgement = MutantResult::bare(verdict, Some(isolation));
    judgement.killed_by = first.and_then(|fault| trial::name(tests, &fault.tests));
    if full_matrix {
        let killers = faults.iter().filter_map(|it| tests.get(it.tests.clone()));
        let names = BTreeSet::from_iter(killers.flatten().map(Test::name));
        judgement.killers = Vec::from_iter(names);
    }
    judgement
}
