//! Verdicts. A mutant is forked from a leader where that can decide it, and else meets every test.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::Setback;
use super::leader::{Leader, NoFork, VARIES};
use super::pool::Forker;
use super::queue::MutantQueue;
use super::unmutated::Profile;
use crate::run::{self, Fault, FreshJvm, Run, Runner, StepTimes, TimeLimit};
use crate::target::Version;
use crate::trial::{Test, Trial};
use crate::{Error, Isolation, MutantResult, Verdict};

pub(super) struct Judged {
    pub(super) judgements: Vec<MutantResult>,
    pub(super) fallbacks: BTreeMap<String, usize>,
}

/// Any number of threads can work through one.
struct MutantJudge<'a> {
    trial: &'a Trial<'a>,
    tests: &'a [Test],
    profile: &'a Profile,
    queue: Mutex<MutantQueue>,
    fresh_times: OnceLock<StepTimes>,
}

/// A verdict that stands once the leader that it was forked from has passed.
struct Pending {
    step: usize,
    mutant: usize,
    judgement: MutantResult,
}

/// Judges the mutants in these places, which are in their order.
pub(super) fn some(
    trial: &Trial<'_>,
    tests: &[Test],
    profile: &Profile,
    mutants: &[usize],
) -> Result<Judged, Error> {
    let judge = &MutantJudge {
        trial,
        tests,
        profile,
        queue: Mutex::new(MutantQueue::new(trial.target, profile, mutants)),
        fresh_times: OnceLock::new(),
    };
    rayon::scope(|scope| {
        // Only a thread with no suite of its own picks these up.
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
    let judged = Judged {
        judgements: queue.judgements.into_values().collect(),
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
        let mut forker = Forker::new(self.trial);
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
            Err(Setback::Failure(error)) => return Err(error),
            Err(Setback::Fallback(reason)) => {
                pending
                    .iter()
                    .for_each(|it| queue.defer(it.mutant, &reason));
                queue.defer_all(&reason);
            }
        }
        Ok(())
    }

    /// Returns the leader's own run.
    fn lead(&self, forker: &mut Forker<'_>, pending: &mut Vec<Pending>) -> Result<Run, Setback> {
        let floor = self.trial.measurer.floor();
        let full_matrix = self.trial.measurer.settings().full_matrix;
        let mut leader = Leader::start(self.trial, self.tests, self.profile, forker.parent()?)?;
        let next = || self.queue().next_late();
        while let Some((step, mutant)) = next() {
            let start = Instant::now();
            let (run, judgement) = match floor.alongside(|| self.fork(&mut leader, step, mutant)) {
                Ok(forked) => forked,
                Err(NoFork::Here(reason)) => {
                    self.queue().defer(mutant, &reason);
                    continue;
                }
                Err(NoFork::AnyMore(setback)) => {
                    if let Setback::Fallback(reason) = &setback {
                        self.queue().defer(mutant, reason);
                    }
                    return Err(setback);
                }
            };
            self.queue().note_pace(start.elapsed());
            match undecided(&run, full_matrix) {
                Some(reason) => {
                    let mut queue = self.queue();
                    queue.defer(mutant, reason);
                    if run.faults.first().is_some_and(is_runaway) {
                        queue.runaways.insert(mutant);
                    }
                }
                None => pending.push(Pending {
                    step,
                    mutant,
                    judgement,
                }),
            }
        }
        floor.alongside(|| leader.finish())
    }

    /// A mutant's last run from this leader. A kill is repeated at once, which saves another leader,
    /// unless the forks may share a random generator.
    fn fork(
        &self,
        leader: &mut Leader<'_>,
        step: usize,
        mutant: usize,
    ) -> Result<(Run, MutantResult), NoFork> {
        let full_matrix = self.trial.measurer.settings().full_matrix;
        let judge =
            |run: &Run| run::judgement(self.tests, &run.faults, Isolation::LateFork, full_matrix);
        let run = leader.fork(step, mutant)?;
        let mut first = judge(&run);
        let is_kill = first.verdict.is_killed() && undecided(&run, full_matrix).is_none();
        if !is_kill || full_matrix || self.trial.names_chance {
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
        second.doubted = first.killed_by.filter(|_| !second.has_repeated);
        Ok((run, second))
    }

    /// Keeps the verdicts of the mutants that the leader reached just where it was expected to.
    fn confirm(&self, queue: &mut MutantQueue, pending: Vec<Pending>, leader: &Run) {
        for it in pending {
            match leader.first_hits.get(&it.mutant) == Some(&it.step) {
                true => drop(queue.judgements.insert(it.mutant, it.judgement)),
                false => queue.defer(it.mutant, VARIES),
            }
        }
        for &mutant in leader.first_hits.keys() {
            if queue.judgements.contains_key(&mutant)
                && !self.profile.first_hits.contains_key(&mutant)
            {
                queue.defer(mutant, VARIES);
            }
        }
    }

    /// Runs mutants as PIT makes them, without probes, from the first test on.
    fn judge_whole(&self, forker: &mut Forker<'_>) -> Result<(), Error> {
        let settings = self.trial.measurer.settings();
        let full_matrix = settings.full_matrix;
        let next = || self.queue().next_whole();
        while let Some(mutant) = next() {
            let limit = TimeLimit::of_mutants(settings, &self.profile.times);
            let forked = match &self.profile.no_fork {
                Some(reason) => Err(Setback::Fallback(reason.clone())),
                None => forker.faults_on(self.tests, mutant, limit, full_matrix),
            };
            let (faults, isolation) = match forked {
                Ok(faults) => (faults, Isolation::Fork),
                Err(Setback::Failure(error)) => return Err(error),
                Err(Setback::Fallback(reason)) => {
                    self.queue().note(&reason);
                    let limit = TimeLimit::of_mutants(settings, self.fresh_times()?);
                    let faults =
                        FreshJvm(self.trial).faults_on(self.tests, mutant, limit, full_matrix)?;
                    (faults, Isolation::FreshJvm)
                }
            };
            let mut judgement = run::judgement(self.tests, &faults, isolation, full_matrix);
            let mut queue = self.queue();
            judgement.has_repeated =
                queue.runaways.contains(&mutant) && faults.len() == 1 && is_runaway(&faults[0]);
            queue.judgements.insert(mutant, judgement);
        }
        Ok(())
    }

    /// The control for the mutants that get a fresh JVM, which also gives their time limit.
    fn fresh_times(&self) -> Result<&StepTimes, Error> {
        if let Some(times) = self.fresh_times.get() {
            return Ok(times);
        }
        let when = "with the unmutated class in a mutant's place";
        let control = FreshJvm(self.trial).passing(self.tests, Version::Original, when)?;
        Ok(self.fresh_times.get_or_init(|| control.times))
    }
}

/// Whether it is more than a failed check. Such a run is dear to repeat.
fn is_runaway(fault: &Fault) -> bool {
    fault.is_late || fault.verdict != Verdict::Killed
}

/// Why a late fork's outcome may be due to our probes or to the pause, and not to the mutant.
fn undecided(run: &Run, full_matrix: bool) -> Option<&'static str> {
    if run.faults.is_empty() && !run.met {
        return Some(VARIES);
    }
    run.faults.iter().find_map(|fault| match fault.verdict {
        Verdict::Exit => Some("the mutant ends its JVM"),
        _ if fault.is_late => Some("the mutant is slow, and is timed without probes"),
        Verdict::Timeout if full_matrix => Some("later tests follow an endless loop"),
        _ if fault.reason.contains("StackOverflowError") => {
            Some("the stack overflows, and is tried without probes")
        }
        _ => None,
    })
}
