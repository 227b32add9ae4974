//! An unmutated run that pauses where a mutant first makes a difference, and is forked there.
//!
//! Up to that step a run with the mutant would have been this very run, so it need not be repeated.

use super::fallback::{ForkError, fall_back};
use super::parent::{ChildRequest, Parent, Purpose, cannot_restore, fields};
use super::snapshot::Snapshot;
use super::unmutated::Profile;
use crate::load::Attempt;
use crate::run::{RunReader, RunUntil, StopReason, TestRun, TimeLimit};
use crate::setup::TestSetup;
use crate::target::ClassVersion;
use crate::test_method::TestMethod;

pub(super) struct Leader<'a> {
    setup: &'a TestSetup<'a>,
    tests: &'a [TestMethod],
    profile: &'a Profile,
    parent: &'a mut Parent,
    process: i32,
    reader: RunReader<'a>,
    /// The step that it has paused before.
    step: usize,
    /// The tests' folders at that step, saved at the first fork.
    folders: Option<Snapshot>,
}

/// Why a mutant got no run from a leader.
pub(super) enum LateForkError {
    /// The leader can still fork other mutants.
    ThisMutant(String),
    /// The leader is of no more use.
    Leader(ForkError),
}

impl From<ForkError> for LateForkError {
    fn from(error: ForkError) -> Self {
        Self::Leader(error)
    }
}

impl<'a> Leader<'a> {
    pub(super) fn start(
        setup: &'a TestSetup<'a>,
        tests: &'a [TestMethod],
        profile: &'a Profile,
        parent: &'a mut Parent,
    ) -> Result<Self, ForkError> {
        let attempt = Attempt::FIRST;
        let request = ChildRequest {
            guarded: profile.guarded.as_ref(),
            mocked: &profile.mocked,
            loaded: &profile.loaded,
            ..ChildRequest::new(tests, Purpose::Lead, ClassVersion::Schema)
        };
        let process = parent.fork(setup, request, attempt)?;
        let until = RunUntil {
            limits: &[],
            stop_at_failure: true,
        };
        let mut leader = Self {
            setup,
            tests,
            profile,
            parent,
            process,
            reader: RunReader::new(setup, tests, until, attempt),
            step: 0,
            folders: None,
        };
        leader.await_pause()?;
        Ok(leader)
    }

    /// Runs the tests with a mutant from `step` on. Steps must be asked for in their order.
    pub(super) fn fork(&mut self, step: usize, mutant: usize) -> Result<TestRun, LateForkError> {
        if step > self.step {
            self.advance(step);
            self.await_pause()?;
        }
        if self.reader.run.first_hits.contains_key(&mutant) {
            return Err(LateForkError::ThisMutant(REACH_VARIES.into()));
        }
        let folders = match &mut self.folders {
            Some(folders) => folders,
            None => {
                let taken = self.parent.folders.again().map_err(|cause| {
                    LateForkError::ThisMutant(format!(
                        "the tests' folders cannot be saved: {cause}"
                    ))
                })?;
                self.folders.insert(taken)
            }
        };
        let settings = &self.setup.context.settings;
        // Our probes only slow a run down, so one that keeps the real limit with them would without.
        let limits = [
            TimeLimit::of_suspicion(&self.profile.times_with_probes),
            TimeLimit::of_mutants(settings, &self.profile.times),
        ];
        let until = RunUntil {
            limits: &limits,
            stop_at_failure: !settings.full_matrix,
        };
        let guarded = self.profile.guarded.iter();
        let parts = fields(guarded.flat_map(|guarded| guarded.affected_by(mutant)));
        let request = format!("fork\t{mutant}\t{}{parts}", Purpose::of(until).into_str());
        let child = match self.parent.ask_for_child(&request) {
            Ok(child) => child,
            Err(ForkError::Fallback(reason)) => return Err(LateForkError::ThisMutant(reason)),
            Err(failure) => return Err(failure.into()),
        };
        let mut reader = RunReader::new(self.setup, self.tests, until, Attempt::FIRST);
        // A late fork is already running, so it needs no allowance for starting a JVM.
        reader.start_limit = settings.test_limit;
        let run = self.parent.follow(child, reader)?;
        folders.restore().map_err(cannot_restore)?;
        Ok(run)
    }

    /// Lets the leader run to its end. It was paused wherever its forks were, so if it passes,
    /// their failures are not due to the pauses.
    pub(super) fn finish(mut self) -> Result<TestRun, ForkError> {
        self.advance(i32::MAX as usize);
        let run = self.parent.follow(self.process, self.reader)?;
        self.parent.is_idle = true;
        match run.failures.is_empty() {
            true => Ok(run),
            false => fall_back(FAILS_WHEN_PAUSED),
        }
    }

    fn advance(&mut self, step: usize) {
        self.parent.jvm.watch(self.process);
        self.parent.jvm.send(&format!("advance\t{step}"));
        self.step = step;
        self.folders = None;
    }

    fn await_pause(&mut self) -> Result<(), ForkError> {
        match self.reader.follow(&mut self.parent.jvm)? {
            StopReason::Paused => Ok(()),
            StopReason::Done => fall_back(REACH_VARIES),
            _ => fall_back(FAILS_WHEN_PAUSED),
        }
    }
}

pub(super) const REACH_VARIES: &str =
    "the tests do not reach the mutant at the same step in every run";
const FAILS_WHEN_PAUSED: &str = "the unmutated tests fail when they are paused";
