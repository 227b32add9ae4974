//! An unmutated run that pauses where a mutant first makes a difference, and is forked there.
//!
//! Up to that step a run with the mutant would have been this very run, so it need not be repeated.

use super::Setback;
use super::parent::{Order, Parent, Purpose, fields, unrestorable};
use super::snapshot::Snapshot;
use super::unmutated::Profile;
use crate::load::Attempt;
use crate::run::{Reader, Run, Stop, TimeLimit, Until};
use crate::target::Version;
use crate::trial::{Test, Trial};

pub(super) struct Leader<'a> {
    trial: &'a Trial<'a>,
    tests: &'a [Test],
    profile: &'a Profile,
    parent: &'a mut Parent,
    process: i32,
    reader: Reader<'a>,
    /// The step that it has paused before.
    step: usize,
    /// Its folders at that step, once they have been needed.
    folders: Option<Snapshot>,
}

/// Why a mutant got no run from a leader.
pub(super) enum NoFork {
    /// The leader can go on.
    Here(String),
    /// It cannot.
    AnyMore(Setback),
}

impl From<Setback> for NoFork {
    fn from(setback: Setback) -> Self {
        Self::AnyMore(setback)
    }
}

impl<'a> Leader<'a> {
    pub(super) fn start(
        trial: &'a Trial<'a>,
        tests: &'a [Test],
        profile: &'a Profile,
        parent: &'a mut Parent,
    ) -> Result<Self, Setback> {
        let attempt = Attempt::FIRST;
        let order = Order {
            guarded: profile.guarded.as_ref(),
            mocked: &profile.mocked,
            loaded: &profile.loaded,
            ..Order::new(tests, Purpose::Lead, Version::Schema)
        };
        let process = parent.fork(trial, order, attempt)?;
        let until = Until {
            limits: &[],
            first_fault: true,
        };
        let mut leader = Self {
            trial,
            tests,
            profile,
            parent,
            process,
            reader: Reader::new(trial, tests, until, attempt),
            step: 0,
            folders: None,
        };
        leader.await_pause()?;
        Ok(leader)
    }

    /// Runs the tests with a mutant from `step` on. Steps must be asked for in their order.
    pub(super) fn fork(&mut self, step: usize, mutant: usize) -> Result<Run, NoFork> {
        if step > self.step {
            self.advance(step);
            self.await_pause()?;
        }
        if self.reader.run.first_hits.contains_key(&mutant) {
            return Err(NoFork::Here(VARIES.into()));
        }
        let folders = match &mut self.folders {
            Some(folders) => folders,
            None => {
                let taken = self.parent.folders.again().map_err(|cause| {
                    NoFork::Here(format!("the tests' folders cannot be saved: {cause}"))
                })?;
                self.folders.insert(taken)
            }
        };
        let settings = self.trial.measurer.settings();
        // Our probes only slow a run down, so one that keeps the real limit with them would without.
        let limits = [
            TimeLimit::of_suspicion(&self.profile.times_with_probes),
            TimeLimit::of_mutants(settings, &self.profile.times),
        ];
        let until = Until {
            limits: &limits,
            first_fault: !settings.full_matrix,
        };
        let guarded = self.profile.guarded.iter();
        let parts = fields(guarded.flat_map(|guarded| guarded.affected_by(mutant)));
        let request = format!("fork\t{mutant}\t{}{parts}", Purpose::of(until).word());
        let child = match self.parent.ask_for_child(&request) {
            Ok(child) => child,
            Err(Setback::Fallback(reason)) => return Err(NoFork::Here(reason)),
            Err(failure) => return Err(failure.into()),
        };
        let mut reader = Reader::new(self.trial, self.tests, until, Attempt::FIRST);
        // It has nothing to get ready.
        reader.start_limit = settings.test_limit;
        let run = self.parent.follow(child, reader)?;
        folders.restore().map_err(unrestorable)?;
        Ok(run)
    }

    /// Lets it run to its end. It has seen every pause that its forks saw, so it is their control.
    pub(super) fn finish(mut self) -> Result<Run, Setback> {
        self.advance(i32::MAX as usize);
        let run = self.parent.follow(self.process, self.reader)?;
        self.parent.is_idle = true;
        match run.faults.is_empty() {
            true => Ok(run),
            false => Err(Setback::Fallback(FAILS.into())),
        }
    }

    fn advance(&mut self, step: usize) {
        self.parent.link.watch(self.process);
        self.parent.link.send(&format!("advance\t{step}"));
        self.step = step;
        self.folders = None;
    }

    fn await_pause(&mut self) -> Result<(), Setback> {
        match self.reader.follow(&mut self.parent.link)? {
            Stop::Paused => Ok(()),
            Stop::Done => Err(Setback::Fallback(VARIES.into())),
            _ => Err(Setback::Fallback(FAILS.into())),
        }
    }
}

pub(super) const VARIES: &str = "the tests do not reach the mutant at the same step in every run";
const FAILS: &str = "the unmutated tests fail when they are paused";
