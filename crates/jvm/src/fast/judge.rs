//! Gives mutants their verdicts: by a late fork where that is conclusive, and otherwise by running
//! every test on the mutant.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::fallback::{ForkError, fall_back};
use super::leader::{LateForkError, Leader, REACH_VARIES};
use super::pool::{Forker, ParentPool};
use super::queue::{LateFork, MutantQueue};
use super::unmutated::Profile;
use crate::run::{self, Failure, FreshJvm, StepTimes, TestRun, TestRunner, TimeLimit};
use crate::setup::TestSetup;
use crate::target::ClassVersion;
use crate::test_method::TestMethod;
use crate::{Error, Isolation, MutantResult, Verdict};

pub(super) struct JudgedMutants {
    pub(super) mutant_results: Vec<MutantResult>,
    pub(super) fallbacks: BTreeMap<String, usize>,
}

/// Works through a queue of mutants, on any number of threads.
struct MutantJudge<'a> {
    setup: &'a TestSetup<'a>,
    parents: &'a ParentPool,
    tests: &'a [TestMethod],
    profile: &'a Profile,
    queue: Mutex<MutantQueue>,
    fresh_times: OnceLock<StepTimes>,
}

/// A late fork's result. It counts only once its leader has passed all tests.
struct PendingResult {
    step: usize,
    mutant: usize,
    result: MutantResult,
}

/// Judges the mutants with these indices, which must be in ascending order.
pub(super) fn judge_all(
    setup: &TestSetup<'_>,
    parents: &ParentPool,
    tests: &[TestMethod],
    profile: &Profile,
    mutants: &[usize],
) -> Result<JudgedMutants, Error> {
    let judge = &MutantJudge {
        setup,
        parents,
        tests,
        profile,
        queue: Mutex::new(MutantQueue::new(setup.target, profile, mutants)),
        fresh_times: OnceLock::new(),
    };
    rayon::scope(|scope| {
        // Only threads that have no suite of their own pick up these jobs.
        for helpers in 1..rayon::current_num_threads() {
            scope.spawn(move |_| {
                while judge.needs_help(helpers as u32) {
                    judge.work();
                }
            });
        }
        judge.work();
    });
    let queue = std::mem::take(&mut *judge.queue());
    let judged = JudgedMutants {
        mutant_results: queue.mutant_results.into_values().collect(),
        fallbacks: queue.fallbacks,
    };
    queue.failure.map_or(Ok(judged), Err)
}

impl MutantJudge<'_> {
    fn queue(&self) -> MutexGuard<'_, MutantQueue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until it is clear whether so many helpers are needed.
    fn needs_help(&self, helpers: u32) -> bool {
        loop {
            let is_needed = self.queue().needs_help(helpers, self.profile.times.total());
            match is_needed {
                Some(is_needed) => return is_needed,
                None => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    fn work(&self) {
        let mut forker = Forker::new(self.setup, self.parents);
        self.queue().leaders += 1;
        let led = self.judge_late(&mut forker);
        self.queue().leaders -= 1;
        if let Err(failure) = led.and_then(|()| self.judge_whole(&mut forker)) {
            self.queue().fail(failure);
        }
    }

    fn judge_late(&self, forker: &mut Forker<'_>) -> Result<(), Error> {
        if !self.queue().has_late() {
            return Ok(());
        }
        let mut pending = Vec::new();
        let led = self.lead(forker, &mut pending);
        let mut queue = self.queue();
        match led {
            Ok(unmutated) => self.confirm(&mut queue, pending, &unmutated),
            Err(ForkError::Fatal(error)) => return Err(error),
            Err(ForkError::Fallback(reason)) => {
                for unconfirmed in pending {
                    queue.defer(unconfirmed.mutant, &reason);
                }
                queue.defer_all(&reason);
            }
        }
        Ok(())
    }

    /// Starts a leader and forks the queued mutants from it. Returns the leader's own run.
    fn lead(
        &self,
        forker: &mut Forker<'_>,
        pending: &mut Vec<PendingResult>,
    ) -> Result<TestRun, ForkError> {
        let load_gate = &self.setup.context.load_gate;
        let full_matrix = self.setup.context.settings.full_matrix;
        let mut leader = Leader::start(self.setup, self.tests, self.profile, forker.parent()?)?;
        let next = || self.queue().next_late();
        while let Some(LateFork { step, mutant }) = next() {
            let start = Instant::now();
            let (run, result) = match load_gate.run_shared(|| self.fork(&mut leader, step, mutant))
            {
                Ok(forked) => forked,
                Err(LateForkError::ThisMutant(reason)) => {
                    self.queue().defer(mutant, &reason);
                    continue;
                }
                Err(LateForkError::Leader(error)) => {
                    if let ForkError::Fallback(reason) = &error {
                        self.queue().defer(mutant, reason);
                    }
                    return Err(error);
                }
            };
            self.queue().record_late_fork(start.elapsed());
            match undecided(&run, full_matrix) {
                Some(reason) => {
                    let mut queue = self.queue();
                    queue.defer(mutant, reason);
                    if run.failures.first().is_some_and(is_abort) {
                        queue.aborted.insert(mutant);
                    }
                }
                None => pending.push(PendingResult {
                    step,
                    mutant,
                    result,
                }),
            }
        }
        load_gate.run_shared(|| leader.finish())
    }

    /// Forks a mutant from the leader. A kill is repeated at once, which saves starting another
    /// leader, unless both forks could draw the same random numbers. Returns the last run.
    fn fork(
        &self,
        leader: &mut Leader<'_>,
        step: usize,
        mutant: usize,
    ) -> Result<(TestRun, MutantResult), LateForkError> {
        let full_matrix = self.setup.context.settings.full_matrix;
        let judge = |run: &TestRun| {
            run::mutant_result(self.tests, &run.failures, Isolation::LateFork, full_matrix)
        };
        let run = leader.fork(step, mutant)?;
        let mut first = judge(&run);
        let is_kill = first.verdict.is_killed() && undecided(&run, full_matrix).is_none();
        if !is_kill || full_matrix || self.setup.uses_randomness {
            return Ok((run, first));
        }
        if run.is_determined {
            // The leader has the same state, and must pass from it without the mutant.
            first.has_repeated = true;
            return Ok((run, first));
        }
        let run = leader.fork(step, mutant)?;
        let mut second = judge(&run);
        second.has_repeated = second.killed_by == first.killed_by;
        second.flaky = first.killed_by.filter(|_| !second.has_repeated);
        Ok((run, second))
    }

    /// Keeps the results of the mutants that the leader first reached at the expected step, and
    /// queues the others for a run of every test.
    fn confirm(&self, queue: &mut MutantQueue, pending: Vec<PendingResult>, leader: &TestRun) {
        for it in pending {
            match leader.first_hits.get(&it.mutant) == Some(&it.step) {
                true => drop(queue.mutant_results.insert(it.mutant, it.result)),
                false => queue.defer(it.mutant, REACH_VARIES),
            }
        }
        for &mutant in leader.first_hits.keys() {
            if queue.mutant_results.contains_key(&mutant)
                && !self.profile.first_hits.contains_key(&mutant)
            {
                queue.defer(mutant, REACH_VARIES);
            }
        }
    }

    /// Runs mutants as PIT makes them, without probes, from the first test on.
    fn judge_whole(&self, forker: &mut Forker<'_>) -> Result<(), Error> {
        let settings = &self.setup.context.settings;
        let full_matrix = settings.full_matrix;
        let next = || self.queue().next_whole();
        while let Some(mutant) = next() {
            let limit = TimeLimit::of_mutants(settings, &self.profile.times);
            let forked = match &self.profile.no_fork {
                Some(reason) => fall_back(reason),
                None => forker.failures_on(self.tests, mutant, limit, full_matrix),
            };
            let (failures, isolation) = match forked {
                Ok(failures) => (failures, Isolation::Fork),
                Err(ForkError::Fatal(error)) => return Err(error),
                Err(ForkError::Fallback(reason)) => {
                    self.queue().note(&reason);
                    let limit = TimeLimit::of_mutants(settings, self.fresh_times()?);
                    let failures =
                        FreshJvm(self.setup).failures_on(self.tests, mutant, limit, full_matrix)?;
                    (failures, Isolation::FreshJvm)
                }
            };
            let mut result = run::mutant_result(self.tests, &failures, isolation, full_matrix);
            let mut queue = self.queue();
            result.has_repeated =
                queue.aborted.contains(&mutant) && failures.len() == 1 && is_abort(&failures[0]);
            queue.mutant_results.insert(mutant, result);
        }
        Ok(())
    }

    /// The times of an unmutated run in a fresh JVM, which set the time limit of mutants that need
    /// one.
    fn fresh_times(&self) -> Result<&StepTimes, Error> {
        if let Some(times) = self.fresh_times.get() {
            return Ok(times);
        }
        let when = "with the unmutated class in a mutant's place";
        let control = FreshJvm(self.setup).passing(self.tests, ClassVersion::Original, when)?;
        Ok(self.fresh_times.get_or_init(|| control.times))
    }
}

/// Whether the JVM ran out of time or memory, or ended. Such a run is expensive to repeat.
fn is_abort(failure: &Failure) -> bool {
    failure.is_late || failure.verdict != Verdict::Killed
}

/// Why a late fork's outcome may be due to our probes or to the pause, and not to the mutant.
fn undecided(run: &TestRun, full_matrix: bool) -> Option<&'static str> {
    if run.failures.is_empty() && !run.met {
        return Some(REACH_VARIES);
    }
    let mut failures = run.failures.iter();
    failures.find_map(|failure| match failure.verdict {
        Verdict::Exit => Some("the mutant ends its JVM"),
        _ if failure.is_late => Some("the mutant is slow, and is timed without probes"),
        Verdict::Timeout if full_matrix => Some("later tests follow an endless loop"),
        _ if failure.reason.contains("StackOverflowError") => {
            Some("the stack overflows, and is tried without probes")
        }
        _ => None,
    })
}
