//! The harness's side of a worker JVM: asks for a pass over the tests and gathers what it reports.

use std::ops::Range;
use std::time::Duration;

use super::pass::{Failure, Kind, Mode, Pass, Request, State, Stretch};
use crate::Error;
use crate::arena::Arena;
use crate::link::{Heard, Link, START_LIMIT, garbled, number, numbers};
use crate::load::Attempt;
use crate::trial::{Test, Trial};

pub(super) struct Worker<'a> {
    trial: &'a Trial<'a>,
    // Before the arena, so that the JVM is gone when its folders are removed.
    link: Link,
    arena: Arena<'a>,
    attempt: Attempt,
    litter: usize,
    has_limits: bool,
}

impl<'a> Worker<'a> {
    /// A worker for any number of passes.
    pub(super) fn start(trial: &'a Trial<'a>, tests: &[Test]) -> Result<Self, Error> {
        let agent = format!("-javaagent:{}", trial.lab.toolkit().runner());
        Self::with(trial, tests, &[agent], Attempt::FIRST)
    }

    /// One pass in a JVM of its own, repeated if load may have spoilt it.
    pub(super) fn apart(
        trial: &'a Trial<'a>,
        tests: &[Test],
        request: Request<'_>,
    ) -> Result<Pass, Error> {
        trial.lab.floor().despite_load(
            |attempt| Self::with(trial, tests, &[], attempt)?.ask(request),
            |pass| pass.doubt,
        )
    }

    fn with(
        trial: &'a Trial<'a>,
        tests: &[Test],
        options: &[String],
        attempt: Attempt,
    ) -> Result<Self, Error> {
        let arena = Arena::new(trial, tests)?;
        let command = arena.command(options, "tiltyard.fast.Worker", attempt);
        let link = Link::start(&command.args(trial.target.classes()))?;
        Ok(Self {
            trial,
            link,
            litter: arena.litter(),
            arena,
            attempt,
            has_limits: false,
        })
    }

    pub(super) fn pass(&mut self, request: Request<'_>) -> Result<Pass, Error> {
        let mut pass = self.trial.lab.floor().alongside(|| self.ask(request))?;
        if self.arena.litter() != self.litter {
            pass.state = State::Spent("a test leaves a file in /tmp".into());
        }
        Ok(pass)
    }

    fn ask(&mut self, request: Request<'_>) -> Result<Pass, Error> {
        // A generation is kept only while its tests have left the folders as they were.
        if request.mode != Mode::Switch {
            self.arena.reset()?;
            self.arena.fill_slot(request.version)?;
        }
        if let (Some(limits), false) = (request.limits, self.has_limits) {
            self.link
                .send(&format!("limits{}", fields(&limits.iterations)));
            self.has_limits = true;
        }
        let mode = match request.mode {
            Mode::Direct => "direct",
            Mode::Reload => "reload",
            Mode::Settle => "settle",
            Mode::Switch => "switch",
        };
        let purpose = match request.limits {
            None => "OBSERVE",
            Some(_) if self.trial.lab.settings().full_matrix => "MATRIX",
            Some(_) => "JUDGE",
        };
        let mutant = request.mutant.map_or(-1, |mutant| mutant as i64);
        self.link.send(&format!(
            "{mode}\t{purpose}\t{mutant}{}",
            fields(request.tests)
        ));
        self.gather(request.limits.map(|limits| limits.time))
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
                    (test, since) = (None, self.link.mark());
                    if class.replace(number(first)?..number(end)?).is_none() {
                        begun = since;
                    }
                }
                ["test", started] => (test, since) = (Some(number(started)?), self.link.mark()),
                [what @ ("end" | "outside"), iterations, hits, grazes] => {
                    pass.stretches.push(Stretch {
                        test: test.take().filter(|_| what == "end"),
                        iterations: number(iterations)?,
                        hits: numbers(hits)?,
                        grazes: numbers(grazes)?,
                    });
                    since = self.link.mark();
                }
                ["fail", first, end, kind, stretch, reason] => {
                    if stretch != "0" {
                        let doubt = self.link.doubt(since, self.attempt, number(stretch)?);
                        pass.doubt = pass.doubt.max(doubt);
                    }
                    let kind = match kind {
                        "linkage" => Kind::Linkage,
                        "memory" => Kind::Memory,
                        "loop" => Kind::Loop,
                        _ => Kind::Plain,
                    };
                    let tests = number(first)?..number(end)?;
                    pass.failures.push(Failure {
                        tests,
                        kind,
                        reason: reason.into(),
                    });
                }
                ["down", reason] => break (Kind::Death, reason.into()),
                ["done", state, reason, nanos, met, salted, coverage] => {
                    pass.state = match state {
                        "clean" => State::Clean,
                        "dirty" => State::Dirty(reason.into()),
                        _ => State::Spent(reason.into()),
                    };
                    pass.took = Duration::from_nanos(number(nanos)?);
                    (pass.met, pass.coverage) = (met == "true", numbers(coverage)?);
                    pass.salted = salted == "true";
                    return Ok(pass);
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
        pass.state = State::Spent("the JVM hangs or ends".into());
        Ok(pass)
    }
}

fn fields(values: &[impl std::fmt::Display]) -> String {
    values.iter().map(|value| format!("\t{value}")).collect()
}
