//! The mutants of one suite that are still to be judged, which its judges share.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::time::Duration;

use super::unmutated::Profile;
use crate::{Error, MutantResult, Target, Verdict};

/// About what another judge takes to warm up a JVM, on top of a run of the tests.
const JOINING: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub(super) struct MutantQueue {
    /// Each after the step before which it is forked, and in the order of those steps.
    late: VecDeque<(usize, usize)>,
    /// Those that meet every test.
    whole: VecDeque<usize>,
    pub(super) judgements: BTreeMap<usize, MutantResult>,
    /// Those whose late fork ran out of time or memory, or ended.
    pub(super) runaways: HashSet<usize>,
    pub(super) fallbacks: BTreeMap<String, usize>,
    pub(super) failure: Option<Error>,
    /// How many leaders are at work, and may yet queue mutants.
    pub(super) leaders: usize,
    late_forks: u32,
    late_time: Duration,
}

impl MutantQueue {
    /// Queues those of the mutants that make a difference to some test. The others need no run.
    pub(super) fn new(target: &Target, profile: &Profile, mutants: &[usize]) -> Self {
        let mut queue = Self::default();
        for &mutant in mutants {
            let first_hit = profile.first_hits.get(&mutant);
            let verdict = match first_hit.is_some() || profile.unchanged.contains(&mutant) {
                true => Verdict::Survived,
                false => Verdict::Uncovered,
            };
            queue
                .judgements
                .insert(mutant, MutantResult::bare(verdict, None));
            match first_hit {
                None => {}
                Some(_) if profile.no_fork.is_some() => queue.whole.push_back(mutant),
                Some(_) if !target.mutants()[mutant].switchable => {
                    queue.defer(mutant, "the mutant cannot be put behind a switch");
                }
                Some(&step) => queue.late.push_back((step, mutant)),
            }
        }
        queue.late.make_contiguous().sort_unstable();
        queue
    }

    pub(super) fn has_late(&self) -> bool {
        !self.late.is_empty()
    }

    pub(super) fn next_late(&mut self) -> Option<(usize, usize)> {
        self.late.pop_front()
    }

    pub(super) fn next_whole(&mut self) -> Option<usize> {
        self.whole.pop_front()
    }

    /// Has a mutant meet every test, and records why.
    pub(super) fn defer(&mut self, mutant: usize, reason: &str) {
        self.note(reason);
        if self.failure.is_none() {
            self.whole.push_back(mutant);
        }
    }

    /// The same for all that were to be forked late.
    pub(super) fn defer_all(&mut self, reason: &str) {
        while let Some((_, mutant)) = self.next_late() {
            self.defer(mutant, reason);
        }
    }

    pub(super) fn note(&mut self, fallback: &str) {
        *self.fallbacks.entry(fallback.into()).or_default() += 1;
    }

    pub(super) fn note_pace(&mut self, late_fork: Duration) {
        self.late_forks += 1;
        self.late_time += late_fork;
    }

    /// Whether the work left outweighs the start of so many more judges, if that is clear yet.
    pub(super) fn needs_help(&self, helpers: u32, whole_run: Duration) -> Option<bool> {
        // The first forks meet the coldest code, and say little about the rest.
        let late = self.late_time / self.late_forks.max(10) * self.late.len() as u32;
        // Most of these are suspected of not ending.
        let whole = (JOINING + whole_run) * self.whole.len() as u32;
        let is_needed = late + whole > (JOINING + whole_run) * helpers;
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
