//! One pass of a worker over the tests: what is asked, and what comes back.

use std::ops::Range;
use std::time::Duration;

use crate::load::Doubt;
use crate::target::Version;

/// How a worker loads the classes for a pass; `Worker.java` has the details.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Direct,
    Reload,
    Settle,
    Switch,
}

#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) mode: Mode,
    pub(super) version: Version,
    pub(super) mutant: Option<usize>,
    /// All of them, if empty.
    pub(super) tests: &'a [usize],
    /// With these, the pass judges; without, it reports what each test reaches and loops.
    pub(super) limits: Option<&'a Limits>,
}

impl Request<'_> {
    /// Every test, on an unmutated version.
    pub(super) fn observe(mode: Mode, version: Version) -> Self {
        Self {
            mode,
            version,
            mutant: None,
            tests: &[],
            limits: None,
        }
    }
}

/// The limits under which a mutant runs.
pub(super) struct Limits {
    pub(super) time: Duration,
    /// By test, and lastly for code outside tests.
    pub(super) iterations: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    /// A class is missing, which an earlier mutant's failed initialisation can cause.
    Linkage,
    Memory,
    Loop,
    Hang,
    Death,
}

pub(super) struct Failure {
    pub(super) tests: Range<usize>,
    pub(super) kind: Kind,
    pub(super) reason: String,
}

impl Failure {
    /// Whether a JVM without our loop count would have run no further test.
    pub(super) fn is_fatal(&self) -> bool {
        matches!(self.kind, Kind::Loop | Kind::Hang | Kind::Death)
    }
}

/// What a worker is good for after a pass.
#[derive(Default)]
pub(super) enum State {
    #[default]
    Clean,
    /// Its loaded classes are no longer as new.
    Dirty(String),
    /// Nor is the JVM.
    Spent(String),
}

#[derive(Default)]
pub(super) struct Pass {
    pub(super) failures: Vec<Failure>,
    pub(super) doubt: Option<Doubt>,
    pub(super) state: State,
    pub(super) took: Duration,
    /// Whether the mutant that was asked for ran.
    pub(super) met: bool,
    /// Whether the suite may use collections whose order differs from one JVM to the next.
    pub(super) salted: bool,
    pub(super) coverage: Vec<usize>,
    /// Stretches of the pass, in order.
    pub(super) stretches: Vec<Stretch>,
}

/// One test, or some code outside the tests.
pub(super) struct Stretch {
    pub(super) test: Option<usize>,
    pub(super) iterations: u64,
    pub(super) hits: Vec<usize>,
    /// Mutated conditions that were reached, and would have decided as the original did.
    pub(super) grazes: Vec<usize>,
}

impl Pass {
    /// What is wrong with a pass in which nothing should be.
    pub(super) fn flaw(&self) -> Option<String> {
        match (&self.state, self.failures.first()) {
            (_, Some(failure)) => Some(format!("a stable test fails: {}", failure.reason)),
            (State::Dirty(reason) | State::Spent(reason), None) => Some(reason.clone()),
            (State::Clean, None) => None,
        }
    }
}
