//! Takes mutants through their late forks, along one leader's run.

use std::collections::BTreeMap;
use std::ops::Range;

use super::fallback::ForkError;
use super::leader::{LateForkError, Leader, REACH_VARIES, State};
use super::queue::{LateFork, SharedQueue};
use super::unmutated::Profile;
use crate::run::{self, Failure, TestRun};
use crate::setup::TestSetup;
use crate::test_method::TestMethod;
use crate::{Isolation, MutantResult, Verdict};

/// A mutant that a leader has taken from the queue.
#[derive(Default)]
pub(super) struct Trial {
    /// The steps that it has been run on, in order. The last may be open-ended.
    stretches: Vec<Range<usize>>,
    /// The state in which its last fork stopped, which the leader's must equal.
    stopped_in: Option<State>,
    /// Whether it has been seen to leave another state than the original does.
    changes_state: bool,
    /// A test that failed on it once, and then passed.
    flaky: Option<String>,
}

/// The mutants that wait for a leader to come to a step.
pub(super) type Agenda = BTreeMap<LateFork, Trial>;

/// The work of one leader.
pub(super) struct LateJudge<'a> {
    pub(super) setup: &'a TestSetup<'a>,
    pub(super) tests: &'a [TestMethod],
    pub(super) profile: &'a Profile,
    pub(super) queue: &'a SharedQueue,
    pub(super) agenda: Agenda,
    /// The mutants that must be forked again at a step which this leader has passed.
    pub(super) for_next_leader: Agenda,
    /// The results so far. They count only once the leader has passed all tests.
    pub(super) pending: Vec<(usize, Trial, MutantResult)>,
}

impl LateJudge<'_> {
    /// Forks the agenda's and the queue's mutants, in the order of their steps.
    pub(super) fn work(&mut self, leader: &mut Leader<'_>) -> Result<(), ForkError> {
        while let Some((fork, trial)) = self.next() {
            let load_gate = &self.setup.context.load_gate;
            match load_gate.run_shared(|| self.advance(leader, fork, trial)) {
                Ok(()) => {}
                Err(LateForkError::ThisMutant(reason)) => {
                    self.queue.lock().defer(fork.mutant, &reason)
                }
                Err(LateForkError::Leader(error)) => {
                    self.agenda.insert(fork, Trial::default());
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// Keeps the results of the mutants that the leader reached only where they were run, and queues
    /// the others for a run of every test.
    pub(super) fn confirm(&mut self, leader: &TestRun) {
        let mut queue = self.queue.lock();
        for (mutant, trial, result) in self.pending.drain(..) {
            let hits = leader.hit_steps.get(&mutant).map_or(&[][..], Vec::as_slice);
            let was_run = |step| trial.stretches.iter().any(|steps| steps.contains(step));
            match hits.first() == trial.stretches.first().map(|it| &it.start)
                && hits.iter().all(was_run)
            {
                true => drop(queue.mutant_results.insert(mutant, result)),
                false => queue.defer(mutant, REACH_VARIES),
            }
        }
        for &mutant in leader.hit_steps.keys() {
            if queue.mutant_results.contains_key(&mutant)
                && !self.profile.hit_steps.contains_key(&mutant)
            {
                queue.defer(mutant, REACH_VARIES);
            }
        }
    }

    /// Queues all its mutants for a run of every test, since the leader has failed.
    pub(super) fn give_up(self, reason: &str) {
        let waiting = self.agenda.keys().chain(self.for_next_leader.keys());
        let judged = self.pending.iter().map(|(mutant, ..)| *mutant);
        let mut queue = self.queue.lock();
        for mutant in waiting.map(|fork| fork.mutant).chain(judged) {
            queue.defer(mutant, reason);
        }
        queue.defer_all(reason);
    }

    fn next(&mut self) -> Option<(LateFork, Trial)> {
        let own = self.agenda.first_key_value().map(|(fork, _)| fork.step);
        let queued = self.queue.lock().next_late(own.unwrap_or(usize::MAX));
        let queued = queued.map(|fork| (fork, Trial::default()));
        queued.or_else(|| self.agenda.pop_first())
    }

    fn advance(
        &mut self,
        leader: &mut Leader<'_>,
        fork: LateFork,
        mut trial: Trial,
    ) -> Result<(), LateForkError> {
        let LateFork { step, mutant } = fork;
        let hits = &self.profile.hit_steps[&mutant];
        let hits = &hits[hits.partition_point(|&hit| hit < step)..];
        if let Some(state) = trial.stopped_in.take() {
            if state != leader.state_before(step)? {
                self.queue
                    .lock()
                    .note("the mutant leaves another state, so no test is left out");
                trial.changes_state = true;
                let step = trial.stretches.pop().map_or(0, |steps| steps.start);
                self.for_next_leader
                    .insert(LateFork { step, mutant }, trial);
            } else if let Some(&step) = hits.first() {
                self.agenda.insert(LateFork { step, mutant }, trial);
            } else {
                let result =
                    MutantResult::without_killer(Verdict::Survived, Some(Isolation::LateFork));
                self.finish(mutant, trial, result);
            }
            return Ok(());
        }

        let stops = match self.profile.watched.is_some() && !trial.changes_state {
            true => self.profile.timeline.stops(hits),
            false => Vec::new(),
        };
        let start = std::time::Instant::now();
        let (run, mut result) = self.fork(leader, fork, &stops)?;
        self.queue.lock().record_late_fork(start.elapsed());
        if let Some(reason) = undecided(&run, self.setup.context.settings.full_matrix) {
            if run.failures.first().is_some_and(is_abort) {
                self.queue.lock().aborted.insert(mutant);
            }
            return Err(LateForkError::ThisMutant(reason.into()));
        }
        trial.flaky = result.flaky.take().or(trial.flaky);
        match run.stop {
            Some((stop, memory)) => {
                trial.stretches.push(step..stop);
                trial.stopped_in = Some(leader.state_of_fork(memory));
                self.agenda.insert(LateFork { step: stop, mutant }, trial);
            }
            None => {
                trial.stretches.push(step..usize::MAX);
                self.finish(mutant, trial, result);
            }
        }
        Ok(())
    }

    fn finish(&mut self, mutant: usize, mut trial: Trial, mut result: MutantResult) {
        result.flaky = trial.flaky.take();
        self.pending.push((mutant, trial, result));
    }

    /// Forks a mutant from the leader. A kill is repeated at once, which saves starting another
    /// leader, unless both forks could draw the same random numbers. Returns the last run.
    fn fork(
        &self,
        leader: &mut Leader<'_>,
        fork: LateFork,
        stops: &[Range<usize>],
    ) -> Result<(TestRun, MutantResult), LateForkError> {
        let full_matrix = self.setup.context.settings.full_matrix;
        let judge = |run: &TestRun| {
            run::mutant_result(self.tests, &run.failures, Isolation::LateFork, full_matrix)
        };
        let run = leader.fork(fork, stops)?;
        let mut first = judge(&run);
        let is_kill = first.verdict.is_killed() && undecided(&run, full_matrix).is_none();
        let is_random = self.setup.is_random(fork.mutant, &first);
        if !is_kill || full_matrix || is_random || self.profile.is_preview {
            return Ok((run, first));
        }
        if run.is_determined {
            // The leader has the same state, and must pass from it without the mutant.
            first.has_repeated = true;
            return Ok((run, first));
        }
        let run = leader.fork(fork, stops)?;
        let mut second = judge(&run);
        second.has_repeated = second.killed_by == first.killed_by;
        second.flaky = first.killed_by.filter(|_| !second.has_repeated);
        Ok((run, second))
    }
}

/// Whether the JVM ran out of time or memory, or ended. Such a run is expensive to repeat.
pub(super) fn is_abort(failure: &Failure) -> bool {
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
