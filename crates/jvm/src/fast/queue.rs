//! The mutants of one suite that are still to be judged, which its judges share.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::time::Duration;

use super::unmutated::Profile;
use crate::{Error, MutantResult, Target, Verdict};

/// About what another judge takes to warm up a JVM, on top of a run of the tests.
const JUDGE_START: Duration = Duration::from_millis(1500);

/// A mutant, and the step before which it is forked from a leader.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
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

impl MutantQueue {
    /// Queues the mutants that make a difference to some test. The others get their verdict without
    /// a run.
    pub(super) fn new(target: &Target, profile: &Profile, mutants: &[usize]) -> Self {
        let mut queue = Self::default();
        for &mutant in mutants {
            let first_hit = profile.first_hits.get(&mutant);
            let verdict = match first_hit.is_some() || profile.unchanged.contains(&mutant) {
                true => Verdict::Survived,
                false => Verdict::Uncovered,
            };
            let without_run = MutantResult::without_killer(verdict, None);
            queue.mutant_results.insert(mutant, without_run);
            match first_hit {
                None => {}
                Some(_) if profile.no_fork.is_some() => queue.whole.push_back(mutant),
                Some(_) if !target.mutants()[mutant].switchable => {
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

    pub(super) fn next_late(&mut self) -> Option<LateFork> {
        self.late.pop_front()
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
        while let Some(LateFork { mutant, .. }) = self.next_late() {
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
        let whole = (JUDGE_START + whole_run) * self.whole.len() as u32;
        let is_needed = late + whole > (JUDGE_START + whole_run) * helpers;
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
