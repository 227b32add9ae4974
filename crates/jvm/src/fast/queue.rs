//! The mutants of one suite that are still to be judged, which its judges share.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::pool::PARENT_START;
use super::unmutated::Profile;
use crate::setup::TestSetup;
use crate::test_method::TestMethod;
use crate::{Error, MutantResult, Verdict};

/// A mutant, and the step before which it is forked from a leader.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LateFork {
    pub(super) step: usize,
    pub(super) mutant: usize,
}

#[derive(Default)]
pub(super) struct MutantQueue {
    /// In the order of their steps.
    late: VecDeque<LateFork>,
    /// The mutants on which every test is to be run.
    whole: VecDeque<usize>,
    pub(super) mutant_results: BTreeMap<usize, MutantResult>,
    /// The mutants whose late fork ran out of time or memory, or ended its JVM.
    pub(super) aborted: HashSet<usize>,
    pub(super) fallbacks: BTreeMap<String, usize>,
    pub(super) failure: Option<Error>,
    /// How many leaders are at work, and may yet queue mutants.
    pub(super) leaders: usize,
    late_forks: u32,
    late_time: Duration,
}

pub(super) struct SharedQueue(Mutex<MutantQueue>);

impl SharedQueue {
    pub(super) fn new(queue: MutantQueue) -> Self {
        Self(Mutex::new(queue))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, MutantQueue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl MutantQueue {
    /// Queues the mutants that make a difference to some test. The others get their verdict without
    /// a run.
    pub(super) fn new(
        setup: &TestSetup<'_>,
        tests: &[TestMethod],
        profile: &Profile,
        mutants: &[usize],
    ) -> Self {
        let mut queue = Self::default();
        let index_of = HashMap::<_, _>::from_iter(tests.iter().map(TestMethod::name).zip(0..));
        for &mutant in mutants {
            if let Some(known) = setup.suite.known_kills.get(&mutant)
                && index_of
                    .get(&known.test)
                    .is_some_and(|&test| profile.reaches(test, mutant))
            {
                let mut result = MutantResult::without_killer(known.verdict, None);
                result.killed_by = Some(known.test.clone());
                result.has_repeated = true;
                queue.mutant_results.insert(mutant, result);
                continue;
            }
            let first_hit = profile
                .hit_steps
                .get(&mutant)
                .and_then(|steps| steps.first());
            let verdict = match first_hit.is_some() || profile.unchanged.contains(&mutant) {
                true => Verdict::Survived,
                false => Verdict::Uncovered,
            };
            let without_run = MutantResult::without_killer(verdict, None);
            queue.mutant_results.insert(mutant, without_run);
            match first_hit {
                None => {}
                Some(_) if profile.no_fork.is_some() => queue.whole.push_back(mutant),
                Some(_) if !setup.target.mutants()[mutant].switchable => {
                    queue.defer(mutant, "the mutant cannot be put behind a switch");
                }
                Some(&step) => queue.late.push_back(LateFork { step, mutant }),
            }
        }
        queue.late.make_contiguous().sort_unstable();
        queue
    }

    pub(super) fn has_late(&self) -> bool {
        !self.late.is_empty()
    }

    /// The next mutant, if it is to be forked before the step `end`.
    pub(super) fn next_late(&mut self, end: usize) -> Option<LateFork> {
        self.late.pop_front_if(|next| next.step < end)
    }

    pub(super) fn next_whole(&mut self) -> Option<usize> {
        self.whole.pop_front()
    }

    /// Queues a mutant for a run of every test, and records why.
    pub(super) fn defer(&mut self, mutant: usize, reason: &str) {
        self.note(reason);
        if self.failure.is_none() {
            self.whole.push_back(mutant);
        }
    }

    /// Defers every mutant that still waits for a late fork.
    pub(super) fn defer_all(&mut self, reason: &str) {
        while let Some(LateFork { mutant, .. }) = self.late.pop_front() {
            self.defer(mutant, reason);
        }
    }

    pub(super) fn note(&mut self, fallback: &str) {
        *self.fallbacks.entry(fallback.into()).or_default() += 1;
    }

    pub(super) fn record_late_fork(&mut self, late_fork: Duration) {
        self.late_forks += 1;
        self.late_time += late_fork;
    }

    /// Whether the work that is left is worth starting this many more judges. `None` until that is
    /// clear.
    pub(super) fn needs_help(&self, helpers: u32, whole_run: Duration) -> Option<bool> {
        // The first forks meet the coldest code, and say little about the rest.
        let late = self.late_time / self.late_forks.max(10) * self.late.len() as u32;
        // Most of these mutants are suspected of hanging, so each is expensive.
        let whole = (PARENT_START + whole_run) * self.whole.len() as u32;
        let is_needed = late + whole > (PARENT_START + whole_run) * helpers;
        let is_settled = self.late.is_empty() && self.leaders == 0;
        (is_needed || is_settled).then_some(is_needed)
    }

    /// Ends every judge's work.
    pub(super) fn fail(&mut self, failure: Error) {
        self.late.clear();
        self.whole.clear();
        self.failure.get_or_insert(failure);
    }
}
