//! The harness's side of a worker JVM: asks for a pass over the tests and gathers what it reports.

use std::ops::Range;
use std::time::Duration;

use crate::Error;
use crate::arena::Arena;
use crate::link::{Heard, Link, START_LIMIT, garbled, number, numbers};
use crate::target::Version;
use crate::trial::{Test, Trial};

/// How a worker loads the classes for a pass; `Worker.java` has the details.
#[derive(Clone, Copy)]
pub(super) enum Mode<'a> {
    Direct,
    Reload,
    Settle,
    Swap(&'a [usize]),
}

/// The limits under which a mutant runs. Its pass stops at the first failure.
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
    /// A test's own time limit ran out.
    Clock,
    /// The same, and the machine's load may be why.
    DoubtfulClock,
    Hang,
    Death,
}

pub(super) struct Failure {
    pub(super) tests: Range<usize>,
    pub(super) kind: Kind,
    pub(super) reason: String,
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
    pub(super) state: State,
    pub(super) took: Duration,
    pub(super) coverage: Vec<usize>,
    /// Stretches of the pass, in order.
    pub(super) stretches: Vec<Stretch>,
}

/// One test, or some code outside the tests.
pub(super) struct Stretch {
    pub(super) test: Option<usize>,
    pub(super) iterations: u64,
    pub(super) hits: Vec<usize>,
}

impl Pass {
    pub(super) fn hit(&self, probe: usize) -> bool {
        self.stretches
            .iter()
            .any(|stretch| stretch.hits.contains(&probe))
    }

    /// What is wrong with a pass in which nothing should be.
    pub(super) fn flaw(&self) -> Option<String> {
        match (&self.state, self.failures.first()) {
            (_, Some(failure)) => Some(format!("a stable test fails: {}", failure.reason)),
            (State::Dirty(reason) | State::Spent(reason), None) => Some(reason.clone()),
            (State::Clean, None) => None,
        }
    }
}

pub(super) struct Worker<'a> {
    trial: &'a Trial<'a>,
    // Before the arena, so that the JVM is gone when its folders are removed.
    link: Link,
    arena: Arena<'a>,
    has_limits: bool,
}

impl<'a> Worker<'a> {
    /// A worker for any number of passes.
    pub(super) fn start(trial: &'a Trial<'a>, tests: &[Test]) -> Result<Self, Error> {
        Self::with(
            trial,
            tests,
            &[format!("-javaagent:{}", trial.lab.toolkit().runner())],
        )
    }

    /// One pass in a JVM of its own, repeated if load may have spoilt it.
    pub(super) fn apart(
        trial: &'a Trial<'a>,
        tests: &[Test],
        version: Version,
        limits: Option<&Limits>,
    ) -> Result<Pass, Error> {
        trial.lab.despite_load(
            || Self::with(trial, tests, &[])?.request(Mode::Direct, version, limits),
            |pass| {
                pass.failures
                    .iter()
                    .any(|failure| failure.kind == Kind::DoubtfulClock)
            },
        )
    }

    fn with(trial: &'a Trial<'a>, tests: &[Test], options: &[String]) -> Result<Self, Error> {
        let arena = Arena::new(trial, tests)?;
        let command = arena.command(options, "tiltyard.fast.Worker")?;
        let link = Link::start(&command.arg(&trial.target.subject.class).arg(&arena.slot))?;
        Ok(Self {
            trial,
            link,
            arena,
            has_limits: false,
        })
    }

    pub(super) fn pass(
        &mut self,
        mode: Mode<'_>,
        version: Version,
        limits: Option<&Limits>,
    ) -> Result<Pass, Error> {
        self.trial
            .lab
            .alongside(|| self.request(mode, version, limits))
    }

    fn request(
        &mut self,
        mode: Mode<'_>,
        version: Version,
        limits: Option<&Limits>,
    ) -> Result<Pass, Error> {
        self.arena.reset(version)?;
        if let (Some(limits), false) = (limits, self.has_limits) {
            self.link
                .send(&format!("limits{}", fields(&limits.iterations)));
            self.has_limits = true;
        }
        let purpose = if limits.is_some() { "judge" } else { "observe" };
        self.link.send(&match mode {
            Mode::Direct => format!("direct\t{purpose}"),
            Mode::Reload => format!("reload\t{purpose}"),
            Mode::Settle => format!("settle\t{purpose}"),
            Mode::Swap(tests) => format!("swap\t{purpose}{}", fields(tests)),
        });
        self.gather(limits.map(|limits| limits.time))
    }

    fn gather(&mut self, limit: Option<Duration>) -> Result<Pass, Error> {
        let settings = self.trial.lab.settings();
        let mut pass = Pass::default();
        let (mut class, mut test): (Option<Range<usize>>, Option<usize>) = (None, None);
        let (mut begun, mut since) = (self.link.mark(), self.link.mark());
        let (kind, reason) = loop {
            let (from, allowed) = match (&class, limit, test) {
                (None, ..) => (begun, START_LIMIT),
                (_, Some(limit), _) => (begun, limit),
                (_, None, Some(_)) => (since, settings.test_limit),
                (_, None, None) => (since, settings.class_limit()),
            };
            let line = match self.link.listen(from, allowed)? {
                Heard::Line(line) => line,
                Heard::Silence => {
                    break (Kind::Hang, format!("it had not ended after {allowed:?}"));
                }
                Heard::Gone(how) => break (Kind::Death, how),
            };
            match *line.split('\t').collect::<Vec<_>>() {
                ["class", first, end] => {
                    since = self.link.mark();
                    if class.replace(number(first)?..number(end)?).is_none() {
                        begun = since;
                    }
                }
                ["test", started] => (test, since) = (Some(number(started)?), self.link.mark()),
                [what @ ("end" | "outside"), iterations, hits] => {
                    let test = test.take().filter(|_| what == "end");
                    pass.stretches.push(Stretch {
                        test,
                        iterations: number(iterations)?,
                        hits: numbers(hits)?,
                    });
                    since = self.link.mark();
                }
                ["fail", first, end, kind, reason] => {
                    let kind = match kind {
                        "linkage" => Kind::Linkage,
                        "memory" => Kind::Memory,
                        "loop" => Kind::Loop,
                        "clock" if self.link.was_unhindered(since) => Kind::Clock,
                        "clock" => Kind::DoubtfulClock,
                        _ => Kind::Plain,
                    };
                    pass.failures.push(Failure {
                        tests: number(first)?..number(end)?,
                        kind,
                        reason: reason.into(),
                    });
                }
                ["down", reason] => break (Kind::Death, reason.into()),
                ["done", state, reason, nanos, coverage] => {
                    let state = match state {
                        "clean" => State::Clean,
                        "dirty" => State::Dirty(reason.into()),
                        _ => State::Spent(reason.into()),
                    };
                    let took = Duration::from_nanos(number(nanos)?);
                    return Ok(Pass {
                        state,
                        took,
                        coverage: numbers(coverage)?,
                        ..pass
                    });
                }
                _ => return Err(garbled(&line)),
            }
        };
        let running = test.map(|test| test..test + 1).or(class);
        let tests =
            running.ok_or_else(|| Error::Measuring(format!("a JVM did not start: {reason}")))?;
        pass.failures.push(Failure {
            tests,
            kind,
            reason,
        });
        Ok(Pass {
            state: State::Spent("the JVM hangs or ends".into()),
            ..pass
        })
    }
}

fn fields(values: &[impl std::fmt::Display]) -> String {
    values.iter().map(|value| format!("\t{value}")).collect()
}
