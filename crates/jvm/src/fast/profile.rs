//! What the stable tests do to the unmutated class.

use std::time::Duration;

use super::pass::{Limits, Pass};
use crate::trial::Trial;

/// A test is endless past this many times its unmutated loop iterations, and past the least limit.
const ITERATION_FACTOR: u64 = 1_000;
const LEAST_ITERATION_LIMIT: u64 = 10_000_000;

/// How near the tests come to a mutant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Contact {
    None,
    /// Its condition runs, and always decides as the original's does. So does all that follows.
    Grazed,
    Hit,
}

pub(super) struct Profile {
    /// In a fresh JVM.
    pub(super) took: Duration,
    /// By mutant.
    pub(super) contacts: Vec<Contact>,
    /// Whether any code of the class that was put in a mutant's place ran.
    pub(super) met: bool,
    pub(super) limits: Limits,
}

impl Profile {
    /// From a pass on a version that reports reach.
    pub(super) fn of(trial: &Trial<'_>, tests: usize, reaching: &Pass, took: Duration) -> Self {
        let mut contacts = vec![Contact::None; trial.target.control_probe() + 1];
        let mut iterations = vec![LEAST_ITERATION_LIMIT; tests + 1];
        for stretch in &reaching.stretches {
            for (probes, contact) in [
                (&stretch.grazes, Contact::Grazed),
                (&stretch.hits, Contact::Hit),
            ] {
                for &probe in probes {
                    if let Some(nearest) = contacts.get_mut(probe) {
                        *nearest = contact.max(*nearest);
                    }
                }
            }
            if let Some(limit) = iterations.get_mut(stretch.test.unwrap_or(tests)) {
                let endless = stretch.iterations.saturating_mul(ITERATION_FACTOR);
                *limit = endless.clamp(*limit, i64::MAX as u64);
            }
        }
        let time = trial.lab.settings().limit_for_mutant(took);
        Self {
            took,
            met: contacts.pop() == Some(Contact::Hit),
            contacts,
            limits: Limits { time, iterations },
        }
    }
}
