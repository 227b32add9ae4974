//! When a mutant times out. Both engines use this definition.
//!
//! Each step of a run may take three times what it took unmutated. A mutant times out when some
//! steps in a row exceed that by more than a fixed allowance. A slow start or a slow test therefore
//! lends no time to the other tests.

use std::collections::HashMap;
use std::time::Duration;

use crate::Settings;
use crate::jvm_process::ClockReading;
use crate::test_method::TestMethod;

const FACTOR: u32 = 3;

/// A step of a run. The number is the index of a test in the run's list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// What a class does before its tests, of which this is the first.
    SetUp(usize),
    TestMethod(usize),
    /// What its class does between this test and the next.
    After(usize),
}

impl Step {
    /// The same step by its test's id, which does not change when other tests are left out.
    fn by_id(self, tests: &[TestMethod]) -> Option<Self> {
        Some(match self {
            Self::SetUp(first) => Self::SetUp(tests.get(first)?.class_id),
            Self::TestMethod(test) => Self::TestMethod(tests.get(test)?.id),
            Self::After(test) => Self::After(tests.get(test)?.id),
        })
    }
}

/// What the steps of a run took, on the wall clock.
#[derive(Default, Clone)]
pub(crate) struct StepTimes {
    /// For a step that a run has several times, its longest time.
    by_step: HashMap<Step, Duration>,
    total: Duration,
}

impl StepTimes {
    pub(super) fn add(&mut self, step: Step, tests: &[TestMethod], took: Duration) {
        self.total += took;
        if let Some(step) = step.by_id(tests) {
            let longest = self.by_step.entry(step).or_default();
            *longest = took.max(*longest);
        }
    }

    fn of(&self, step: Step, tests: &[TestMethod]) -> Duration {
        let known = step.by_id(tests).and_then(|step| self.by_step.get(&step));
        known.copied().unwrap_or_default()
    }

    pub(crate) fn total(&self) -> Duration {
        self.total
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TimeLimit<'a> {
    unmutated: &'a StepTimes,
    /// The allowance of processor time.
    busy: Duration,
    /// The allowance on the clock that also runs while the tests sleep or are blocked.
    waiting: Duration,
}

impl<'a> TimeLimit<'a> {
    /// The limit that decides a verdict.
    pub(crate) fn of_mutants(settings: &Settings, unmutated: &'a StepTimes) -> Self {
        Self {
            unmutated,
            busy: settings.mutant_limit,
            waiting: settings.mutant_wait(),
        }
    }

    /// A far lower limit, past which a mutant is only suspected of hanging.
    pub(crate) fn of_suspicion(unmutated: &'a StepTimes) -> Self {
        Self {
            unmutated,
            busy: Duration::from_millis(80),
            waiting: Duration::from_millis(500),
        }
    }
}

/// What one run has left of a limit.
pub(super) struct TimeLeft<'a> {
    limit: TimeLimit<'a>,
    busy: Duration,
    waiting: Duration,
}

impl<'a> TimeLeft<'a> {
    pub(super) fn new(limit: TimeLimit<'a>) -> Self {
        Self {
            limit,
            busy: limit.busy,
            waiting: limit.waiting,
        }
    }

    pub(super) fn begin(&mut self, step: Step, tests: &[TestMethod]) {
        let credit = self.limit.unmutated.of(step, tests) * FACTOR;
        self.busy = self.busy.min(self.limit.busy).saturating_add(credit);
        self.waiting = self.waiting.min(self.limit.waiting).saturating_add(credit);
    }

    /// Subtracts the time between two readings.
    pub(super) fn spend(&mut self, from: ClockReading, to: ClockReading) {
        self.busy = self.busy.saturating_sub(to.busy - from.busy);
        self.waiting = self.waiting.saturating_sub(to.fair - from.fair);
    }

    pub(super) fn is_spent(&self) -> bool {
        self.busy.is_zero() || self.waiting.is_zero()
    }
}
