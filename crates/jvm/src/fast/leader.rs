//! An unmutated run that pauses where a mutant first makes a difference, and is forked there.
//!
//! Up to that step a run with the mutant would have been this very run, so it need not be repeated.

use std::ops::Range;

use tiltyard_files::Snapshot;

use super::fallback::{ForkError, fall_back};
use super::parent::{ChildRequest, Parent, Purpose, cannot_restore, fields};
use super::queue::LateFork;
use super::unmutated::Profile;
use crate::jvm_process::number;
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
    /// Its state at that step, once that has been asked for.
    state: Option<State>,
    /// Whether that step is a test which shares no object with another. It comes with the state.
    pub(super) is_before_plain_test: bool,
    /// A hash of the files that the last fork which stopped has left.
    files_of_fork: Option<u64>,
}

/// Hashes of all by which one test is taken to affect a later one.
#[derive(Clone, Copy)]
pub(super) struct State {
    /// See `StaticState.java`; 0 if it cannot be read.
    memory: i64,
    /// `None` if the files cannot be read.
    files: Option<u64>,
}

impl State {
    pub(super) fn is_known_to_equal(self, other: Self) -> bool {
        let is_known = self.memory != 0 && self.files.is_some();
        is_known && self.memory == other.memory && self.files == other.files
    }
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
            watched: profile.watched.as_deref().unwrap_or_default(),
            ..ChildRequest::new(tests, Purpose::Lead, ClassVersion::Schema)
        };
        parent.load(profile.of_the_jdk.iter().map(String::as_str))?;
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
            state: None,
            is_before_plain_test: false,
            files_of_fork: None,
        };
        leader.await_pause()?;
        Ok(leader)
    }

    /// Goes on to a step, and returns its state there. Steps must be asked for in their order.
    pub(super) fn state_before(&mut self, step: usize) -> Result<State, ForkError> {
        self.go_to(step)?;
        if let Some(state) = self.state {
            return Ok(state);
        }
        self.parent.jvm.send("state");
        let answer = self.parent.answer("state")?;
        let (memory, is_plain_test) = answer.split_once('\t').unwrap_or_default();
        let memory = number(memory)?;
        self.is_before_plain_test = is_plain_test == "true";
        self.folders = self
            .folders
            .take()
            .or_else(|| self.parent.folders.again().ok());
        let files = self.folders.as_ref().map(Snapshot::digest);
        Ok(*self.state.insert(State { memory, files }))
    }

    /// The state of the last fork, which has stopped with this hash of its memory.
    pub(super) fn state_of_fork(&self, memory: i64) -> State {
        State {
            memory,
            files: self.files_of_fork,
        }
    }

    /// Runs the tests with a mutant from a step on, until the first of the `stops` that is safe.
    /// Steps must be asked for in their order.
    pub(super) fn fork(
        &mut self,
        fork: LateFork,
        stops: &[Range<usize>],
    ) -> Result<TestRun, LateForkError> {
        let LateFork { step, mutant } = fork;
        self.go_to(step)?;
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
        let stops = String::from_iter(stops.iter().map(|it| format!("{},{},", it.start, it.end)));
        let purpose = Purpose::of(until).into_str();
        let request = format!("fork\t{mutant}\t{purpose}\t{stops}{parts}");
        let child = match self.parent.ask_for_child(&request) {
            Ok(child) => child,
            Err(ForkError::Fallback(reason)) => return Err(LateForkError::ThisMutant(reason)),
            Err(failure) => return Err(failure.into()),
        };
        let mut reader = RunReader::new(self.setup, self.tests, until, Attempt::FIRST);
        // A late fork is already running, so it needs no allowance for starting a JVM.
        reader.start_limit = settings.test_limit;
        let run = self.parent.follow(child, reader)?;
        if run.stop.is_some() {
            self.files_of_fork = folders.again().ok().map(|left| left.digest());
        }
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

    fn go_to(&mut self, step: usize) -> Result<(), ForkError> {
        if step > self.step {
            self.advance(step);
            self.await_pause()?;
        }
        Ok(())
    }

    fn advance(&mut self, step: usize) {
        self.parent.jvm.watch(self.process);
        self.parent.jvm.send(&format!("advance\t{step}"));
        self.step = step;
        self.folders = None;
        self.state = None;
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
