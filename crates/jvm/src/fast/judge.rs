//! Gives mutants their verdicts: by late forks where those are conclusive, and otherwise by running
//! every test on the mutant.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::Duration;

use super::fallback::{ForkError, fall_back};
use super::late::{Agenda, LateJudge, is_abort};
use super::leader::Leader;
use super::pool::{Forker, ParentPool};
use super::queue::{MutantQueue, SharedQueue};
use super::unmutated::Profile;
use crate::run::{self, FreshJvm, StepTimes, TestRun, TestRunner, TimeLimit};
use crate::setup::TestSetup;
use crate::target::ClassVersion;
use crate::test_method::TestMethod;
use crate::{Error, Isolation, MutantResult};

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
    queue: SharedQueue,
    fresh_times: OnceLock<StepTimes>,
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
        queue: SharedQueue::new(MutantQueue::new(setup, tests, profile, mutants)),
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
    let queue = std::mem::take(&mut *judge.queue.lock());
    let judged = JudgedMutants {
        mutant_results: queue.mutant_results.into_values().collect(),
        fallbacks: queue.fallbacks,
    };
    queue.failure.map_or(Ok(judged), Err)
}

impl MutantJudge<'_> {
    /// Waits until it is clear whether so many helpers are needed.
    fn needs_help(&self, helpers: u32) -> bool {
        loop {
            let is_needed = self
                .queue
                .lock()
                .needs_help(helpers, self.profile.times.total());
            match is_needed {
                Some(is_needed) => return is_needed,
                None => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    fn work(&self) {
        let mut forker = Forker::new(self.setup, self.parents);
        self.queue.lock().leaders += 1;
        let led = self.judge_late(&mut forker);
        self.queue.lock().leaders -= 1;
        if let Err(failure) = led.and_then(|()| self.judge_whole(&mut forker)) {
            self.queue.lock().fail(failure);
        }
    }

    /// Starts leaders until the queue has no late fork left, nor any of them a mutant for the next.
    fn judge_late(&self, forker: &mut Forker<'_>) -> Result<(), Error> {
        let mut agenda = Agenda::new();
        while !agenda.is_empty() || self.queue.lock().has_late() {
            let mut late = LateJudge {
                setup: self.setup,
                tests: self.tests,
                profile: self.profile,
                queue: &self.queue,
                agenda,
                for_next_leader: Agenda::new(),
                pending: Vec::new(),
            };
            match self.lead(forker, &mut late) {
                Ok(unmutated) => late.confirm(&unmutated),
                Err(ForkError::Fatal(error)) => return Err(error),
                Err(ForkError::Fallback(reason)) => {
                    late.give_up(&reason);
                    break;
                }
            }
            agenda = late.for_next_leader;
        }
        Ok(())
    }

    /// Starts a leader and forks mutants from it. Returns the leader's own run.
    fn lead(
        &self,
        forker: &mut Forker<'_>,
        late: &mut LateJudge<'_>,
    ) -> Result<TestRun, ForkError> {
        let mut leader = Leader::start(self.setup, self.tests, self.profile, forker.parent()?)?;
        late.work(&mut leader)?;
        self.setup.context.load_gate.run_shared(|| leader.finish())
    }

    /// Runs mutants as PIT makes them, without probes, from the first test on.
    fn judge_whole(&self, forker: &mut Forker<'_>) -> Result<(), Error> {
        let settings = &self.setup.context.settings;
        let full_matrix = settings.full_matrix;
        let next = || self.queue.lock().next_whole();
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
                    self.queue.lock().note(&reason);
                    let limit = TimeLimit::of_mutants(settings, self.fresh_times()?);
                    let failures =
                        FreshJvm(self.setup).failures_on(self.tests, mutant, limit, full_matrix)?;
                    (failures, Isolation::FreshJvm)
                }
            };
            let mut result = run::mutant_result(self.tests, &failures, isolation, full_matrix);
            let mut queue = self.queue.lock();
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
