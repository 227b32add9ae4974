//! Takes mutants through their late forks, along one leader's run.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::fallback::ForkError;
use super::leader::{LateForkError, Leader, REACH_VARIES, State};
use super::queue::{LateFork, SharedQueue};
use super::unmutated::Profile;
use crate::run::{self, Failure, TestRun};
use crate::setup::TestSetup;
use crate::test_method::TestMethod;
use crate::{Isolation, MutantResult, Verdict, repeat};

const IS_SLOW: &str = "the mutant is slow, and is timed without probes";
/// How many other tests are tried on a mutant that seems to hang, before it gets its whole time.
const TRIES_AFTER_HANG: usize = 3;

/// A mutant that a leader has taken from the queue.
#[derive(Default)]
pub(super) struct Trial {
    /// The steps that are accounted for, in order. The last stretch may be open-ended.
    stretches: Vec<Range<usize>>,
    next: NextMove,
    /// The first slow step that was left out. It survives only once it has been run there too.
    left_out: Option<usize>,
    /// Whether it is run on slow steps.
    is_patient: bool,
    /// Whether it has been seen to leave another state than the original does.
    changes_state: bool,
    /// A test that failed on it once, and then passed.
    flaky: Option<String>,
}

/// What is done with a trial when the leader comes to its step.
#[derive(Default)]
enum NextMove {
    #[default]
    Fork,
    /// Its fork has stopped here in this state, which the leader's must equal.
    CompareStop(State),
    /// The step before was left out, and began in this state. If that has changed, later tests might
    /// meet objects that the original made, and fail on the mutant for that reason alone.
    CompareLeftOut(State),
    /// It seems to hang from this state. In the hope of a quick kill it is forked here, and then at
    /// these steps, wherever the leader has that state again.
    TryAfterHang(State, VecDeque<usize>),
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

impl<'a> LateJudge<'a> {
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
        match std::mem::take(&mut trial.next) {
            NextMove::Fork => return self.run_stretch(leader, fork, trial),
            NextMove::TryAfterHang(state, later) => {
                let is_same_state = state.is_known_to_equal(leader.state_before(step)?);
                if !is_same_state || !leader.is_before_plain_test {
                    return self.try_after_hang(mutant, trial, state, later);
                }
                let (run, result) = self.fork(
                    leader,
                    fork,
                    std::slice::from_ref(&(step + 1..self.profile.timeline.end())),
                )?;
                if !result.verdict.is_killed() || undecided(&run, false).is_some() {
                    return self.try_after_hang(mutant, trial, state, later);
                }
                self.finish(mutant, trial, result);
            }
            NextMove::CompareStop(state) | NextMove::CompareLeftOut(state)
                if state.is_known_to_equal(leader.state_before(step)?) =>
            {
                self.go_on(fork, trial)
            }
            NextMove::CompareStop(_) => {
                self.queue
                    .lock()
                    .note("the mutant leaves another state, so no test is left out");
                trial.changes_state = true;
                let last = trial.stretches.last().map(|steps| steps.start);
                trial.left_out = trial.left_out.or(last);
                self.come_back(mutant, trial);
            }
            NextMove::CompareLeftOut(_) => self.come_back(mutant, trial),
        }
        Ok(())
    }

    fn run_stretch(
        &mut self,
        leader: &mut Leader<'_>,
        fork: LateFork,
        mut trial: Trial,
    ) -> Result<(), LateForkError> {
        let LateFork { step, mutant } = fork;
        let timeline = &self.profile.timeline;
        let hits = self.hits_from(fork);
        let may_stop = self.profile.is_selective() && !trial.changes_state;
        let mut stops = if may_stop {
            timeline.stops(hits)
        } else {
            Vec::new()
        };
        if may_stop && !trial.is_patient {
            let last_quick = hits.iter().rfind(|&&hit| !timeline.is_slow(hit));
            let is_left_out = |hit: &usize| timeline.is_slow(*hit) && Some(hit) < last_quick;
            if is_left_out(&step)
                && let state = leader.state_before(step)?
                && leader.is_before_plain_test
            {
                trial.left_out.get_or_insert(step);
                trial.stretches.push(step..step + 1);
                trial.next = NextMove::CompareLeftOut(state);
                self.agenda.insert(
                    LateFork {
                        step: step + 1,
                        mutant,
                    },
                    trial,
                );
                return Ok(());
            }
            let slow = hits.iter().filter(|&hit| *hit > step && is_left_out(hit));
            stops.extend(slow.map(|&hit| hit..hit + 1));
        }

        let start = std::time::Instant::now();
        let (run, mut result) = self.fork(leader, fork, &stops)?;
        self.queue.lock().record_late_fork(start.elapsed());
        if let Some(reason) = undecided(&run, self.setup.context.settings.full_matrix) {
            if run.failures.first().is_some_and(is_abort) {
                self.queue.lock().aborted.insert(mutant);
            }
            if reason != IS_SLOW || !may_stop {
                return Err(LateForkError::ThisMutant(reason.into()));
            }
            trial.stretches.push(step..usize::MAX);
            let later = self.hits_from(LateFork {
                step: step + run.step_times.len() + 1,
                mutant,
            });
            let later = timeline.quickest(later, TRIES_AFTER_HANG);
            return self.try_after_hang(mutant, trial, leader.state_before(step)?, later);
        }
        trial.flaky = result.flaky.take().or(trial.flaky);
        trial
            .stretches
            .push(step..run.stop.map_or(usize::MAX, |(stop, _)| stop));
        match run.stop {
            Some((step, memory)) => {
                trial.next = NextMove::CompareStop(leader.state_of_fork(memory));
                self.agenda.insert(LateFork { step, mutant }, trial);
            }
            None => self.finish(mutant, trial, result),
        }
        Ok(())
    }

    /// For a trial whose state at this step is the leader's.
    fn go_on(&mut self, at: LateFork, trial: Trial) {
        match self.hits_from(at).first() {
            Some(&step) => drop(self.agenda.insert(LateFork { step, ..at }, trial)),
            None => {
                let result =
                    MutantResult::without_killer(Verdict::Survived, Some(Isolation::LateFork));
                self.finish(at.mutant, trial, result);
            }
        }
    }

    /// Leaves the trial to the next leader, from the first step that it has not been run on.
    fn come_back(&mut self, mutant: usize, mut trial: Trial) {
        let step = trial.left_out.take().unwrap_or_default();
        trial.stretches.retain(|steps| steps.start < step);
        trial.is_patient = true;
        self.for_next_leader
            .insert(LateFork { step, mutant }, trial);
    }

    fn try_after_hang(
        &mut self,
        mutant: usize,
        mut trial: Trial,
        state: State,
        mut steps: VecDeque<usize>,
    ) -> Result<(), LateForkError> {
        let step = steps
            .pop_front()
            .ok_or_else(|| LateForkError::ThisMutant(IS_SLOW.into()))?;
        trial.next = NextMove::TryAfterHang(state, steps);
        self.agenda.insert(LateFork { step, mutant }, trial);
        Ok(())
    }

    /// The steps from this one on that the mutant makes a difference to.
    fn hits_from(&self, fork: LateFork) -> &'a [usize] {
        let hits = &self.profile.hit_steps[&fork.mutant];
        &hits[hits.partition_point(|&hit| hit < fork.step)..]
    }

    fn finish(&mut self, mutant: usize, mut trial: Trial, mut result: MutantResult) {
        if trial.left_out.is_some() && !result.verdict.is_killed() {
            return self.come_back(mutant, trial);
        }
        result.flaky = trial.flaky.take().or(result.flaky);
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
        let mut run = leader.fork(fork, stops)?;
        let mut result = judge(&run);
        let is_random = self.setup.is_random(fork.mutant, &result);
        // Numbers that the forks share are the leader's too, and it passes with them. The selective
        // engine is content with that, since another leader costs a run of a whole project's tests.
        let needs_new_leader = is_random && !self.profile.is_selective();
        if full_matrix || needs_new_leader || self.profile.is_preview {
            return Ok((run, result));
        }
        for _ in 0..repeat::times(is_random) {
            if !result.verdict.is_killed() || undecided(&run, full_matrix).is_some() {
                break;
            }
            if run.is_determined && self.profile.guarded.is_some() {
                // The leader has the same state, and must pass from it without the mutant.
                result.has_repeated = true;
                break;
            }
            let killer = result.killed_by;
            run = leader.fork(fork, stops)?;
            result = judge(&run);
            result.has_repeated = result.killed_by == killer;
            if !result.has_repeated {
                result.flaky = killer;
                break;
            }
        }
        Ok((run, result))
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
        _ if failure.is_late => Some(IS_SLOW),
        Verdict::Timeout if full_matrix => Some("later tests follow an endless loop"),
        _ if failure.reason.contains("StackOverflowError") => {
            Some("the stack overflows, and is tried without probes")
        }
        _ => None,
    })
}
