//! The mutants of one suite that are still to be judged, which its judges share.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::profile::{Contact, Profile};
use crate::{Error, Isolation, Judgement, Verdict};

#[derive(Default)]
pub(super) struct Docket {
    queues: BTreeMap<Isolation, VecDeque<usize>>,
    pub(super) judgements: Vec<Judgement>,
    pub(super) fallbacks: BTreeMap<String, usize>,
    pub(super) failure: Option<Error>,
    /// In shared JVMs: how many mutants were judged, and in what time.
    judged: u32,
    spent: Duration,
}

impl Docket {
    /// Queues the mutants that a test hits. The others need no run.
    pub(super) fn new(profile: &Profile, isolation: Isolation) -> Self {
        let mut docket = Self::default();
        for (mutant, contact) in profile.contacts.iter().enumerate() {
            let verdict = match contact {
                Contact::None => Verdict::Uncovered,
                Contact::Grazed | Contact::Hit => Verdict::Survived,
            };
            docket.judgements.push(Judgement::bare(verdict, None));
            if *contact == Contact::Hit {
                docket.queue(mutant, isolation);
            }
        }
        docket
    }

    pub(super) fn next(&mut self, among: &[Isolation]) -> Option<(usize, Isolation)> {
        let mut among = among.iter();
        among.find_map(|isolation| Some((self.queues.get_mut(isolation)?.pop_front()?, *isolation)))
    }

    pub(super) fn queue(&mut self, mutant: usize, isolation: Isolation) {
        self.queues.entry(isolation).or_default().push_back(mutant);
    }

    /// Queues a mutant for a dearer isolation, and records why.
    pub(super) fn defer(&mut self, mutant: usize, to: Isolation, reason: &str) {
        *self.fallbacks.entry(reason.into()).or_default() += 1;
        self.queue(mutant, to);
    }

    /// No mutant can be switched on in kept classes.
    pub(super) fn stop_switching(&mut self, reason: &str) {
        while let Some((mutant, _)) = self.next(&[Isolation::Switch]) {
            self.defer(mutant, Isolation::Reload, reason);
        }
    }

    pub(super) fn note_pace(&mut self, took: Duration) {
        self.judged += 1;
        self.spent += took;
    }

    /// Whether the work left outweighs warming up another JVM, if that is clear yet.
    pub(super) fn needs_help(&self, warm_up: Duration) -> Option<bool> {
        let left = |isolation| self.queues.get(&isolation).map_or(0, VecDeque::len) as u32;
        let shared = left(Isolation::Switch) + left(Isolation::Reload);
        // The first mutants meet a cold JIT, and say little about the rest.
        let slow = self.spent * shared > warm_up * self.judged.max(10);
        let needed = slow || left(Isolation::FreshJvm) > 0;
        (needed || shared == 0).then_some(needed)
    }

    /// Ends every judge's work.
    pub(super) fn fail(&mut self, failure: Error) {
        self.queues.clear();
        self.failure.get_or_insert(failure);
    }
}
