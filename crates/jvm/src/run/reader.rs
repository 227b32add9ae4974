//! Follows what a JVM says while it runs the tests, and holds it to its time limits.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::runner::RunUntil;
use super::test_run::{Failure, LoadedClass, RunPart, TestRun};
use super::timeout::{Step, TimeLeft};
use crate::jvm_process::{
    ClockReading, JvmOutput, JvmProcess, START_LIMIT, garbled, number, numbers,
};
use crate::load::Attempt;
use crate::probe_hits::ProbeHits;
use crate::setup::TestSetup;
use crate::test_method::TestMethod;
use crate::{Error, Settings, Verdict};

/// Begins the reason of a test that hangs.
pub(crate) const HANGS: &str = "it had not ended after";

/// Why there is nothing more to follow for now.
pub(crate) enum StopReason {
    /// Every test has run, or a late fork has stopped where it was told that it may.
    Done,
    /// A test has failed, and no more failures were asked for.
    Failure,
    /// A leader waits for orders.
    Paused,
    /// A time limit has run out.
    Late,
    /// A loop is proved endless.
    Endless,
    /// The JVM lives, but cannot go on.
    Down(String),
    /// The JVM has ended, as described.
    Gone(String),
    /// The JVM was ended by a signal that may have come from outside.
    Killed(String),
    /// A forked JVM has ended, and its parent says whether it left processes.
    Ended { left_processes: bool },
}

pub(crate) struct RunReader<'a> {
    settings: &'a Settings,
    is_cancelled: &'a AtomicBool,
    tests: &'a [TestMethod],
    stop_at_failure: bool,
    attempt: Attempt,
    time_left: Vec<TimeLeft<'a>>,
    pub(crate) run: TestRun,
    /// The step that is running, with the tests that its failure would count against.
    current: Option<(Step, Range<usize>)>,
    steps_begun: usize,
    /// How long the JVM may take to begin its first step.
    pub(crate) start_limit: Duration,
    /// The mutants that were reached since the last part ended.
    hits: BTreeSet<usize>,
    step_began: ClockReading,
}

impl<'a> RunReader<'a> {
    pub(crate) fn new(
        setup: &'a TestSetup<'a>,
        tests: &'a [TestMethod],
        until: RunUntil<'a>,
        attempt: Attempt,
    ) -> Self {
        Self {
            settings: &setup.context.settings,
            is_cancelled: &setup.context.is_cancelled,
            tests,
            stop_at_failure: until.stop_at_failure,
            attempt,
            time_left: until.limits.iter().copied().map(TimeLeft::new).collect(),
            run: TestRun::default(),
            start_limit: START_LIMIT,
            current: None,
            steps_begun: 0,
            hits: BTreeSet::new(),
            step_began: ClockReading::default(),
        }
    }

    pub(crate) fn follow(&mut self, jvm: &mut JvmProcess) -> Result<StopReason, Error> {
        let mut last = jvm.clock();
        self.step_began = last;
        loop {
            if self.is_cancelled.load(Ordering::Relaxed) {
                return Err(Error::Interrupted);
            }
            // Read before checking the limits: it may be this process that was held up, and not the
            // JVM.
            let output = jvm.read_line_briefly()?;
            let now = jvm.clock();
            if self.current.is_some() {
                self.time_left.iter_mut().for_each(|it| it.spend(last, now));
            }
            last = now;
            let has_timed_out = self.time_left.iter().any(TimeLeft::is_spent);
            match output {
                JvmOutput::Gone(how) => return Ok(StopReason::Gone(how)),
                JvmOutput::Killed(how) => return Ok(StopReason::Killed(how)),
                JvmOutput::Silence if has_timed_out || self.hangs(now) => {
                    let began = self.step_began;
                    self.run.was_busy_at_timeout =
                        (now.busy - began.busy) * 2 > now.fair - began.fair;
                    return Ok(StopReason::Late);
                }
                JvmOutput::Silence => {}
                JvmOutput::Line(line) => match self.take(&line, jvm)? {
                    Some(stop) => return Ok(stop),
                    None if has_timed_out => return Ok(StopReason::Late),
                    None => {}
                },
            }
        }
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.current.is_some()
    }

    fn hangs(&self, now: ClockReading) -> bool {
        (self.hang_limit()).is_some_and(|limit| now.fair - self.step_began.fair > limit)
    }

    fn hang_limit(&self) -> Option<Duration> {
        match self.current {
            None => Some(self.start_limit),
            Some(_) if !self.time_left.is_empty() => None,
            Some((Step::TestMethod(_), _)) => Some(self.settings.test_limit),
            Some(_) => Some(self.settings.class_limit()),
        }
    }

    /// Takes in one of the lines that `Execution.java` and its callers send.
    fn take(&mut self, line: &str, jvm: &mut JvmProcess) -> Result<Option<StopReason>, Error> {
        match *line.split('\t').collect::<Vec<_>>() {
            ["class", micros, first, end, last_test] => {
                let tests = number(first)?..number(end)?;
                let step = (last_test.parse()).map_or(Step::SetUp(tests.start), Step::After);
                self.end_step(micros)?;
                self.begin_step(step, tests, jvm.clock());
            }
            ["test", micros, test] => {
                let test = number(test)?;
                self.run.started.insert(test);
                self.end_step(micros)?;
                self.begin_step(Step::TestMethod(test), test..test + 1, jvm.clock());
            }
            ["ran", first, end, coverage, hits, unchanged] => {
                let probe_hits = ProbeHits::parse(coverage, hits)?;
                let step = self.steps_begun.saturating_sub(1);
                for &probe in &probe_hits.reached {
                    let steps = self.run.hit_steps.entry(probe).or_default();
                    steps.extend((steps.last() != Some(&step)).then_some(step));
                }
                self.hits.extend(&probe_hits.reached);
                self.run.unchanged.extend(numbers(unchanged)?);
                let tests = number(first)?..number(end)?;
                let all = self.run.hits_by_test.entry(tests).or_default();
                all.add(&probe_hits);
            }
            ["fail", first, end, kind, stretch, reason] => {
                let stretch = number(stretch)?;
                if stretch != 0 {
                    let retry = jvm.retry(self.step_began, self.attempt, stretch);
                    self.run.retry = self.run.retry.max(retry);
                }
                self.run.failures.push(Failure {
                    tests: number(first)?..number(end)?,
                    verdict: match kind {
                        "memory" => Verdict::Memory,
                        _ => Verdict::Killed,
                    },
                    reason: reason.into(),
                    is_late: stretch != 0,
                });
                return Ok(self.stop_at_failure.then_some(StopReason::Failure));
            }
            ["loaded", name, origin, has_random_order] => self.run.classes.push(LoadedClass {
                name: name.into(),
                origin: origin.into(),
                has_random_order: has_random_order == "true",
            }),
            ["mocked", class] => drop(self.run.mocked.insert(class.into())),
            ["part", state, escapes] => self.end_part(number(state)?, escapes == "true"),
            ["done", micros, met] => {
                self.end_part(0, true);
                self.end_step(micros)?;
                self.run.met = met == "true";
                return Ok(Some(StopReason::Done));
            }
            ["stop", step, state, met] => {
                self.run.stop = Some((number(step)?, number(state)?));
                self.run.met = met == "true";
                return Ok(Some(StopReason::Done));
            }
            ["determined"] => self.run.is_determined = true,
            ["endless"] => return Ok(Some(StopReason::Endless)),
            ["paused"] => return Ok(Some(StopReason::Paused)),
            ["down", reason] => return Ok(Some(StopReason::Down(reason.into()))),
            ["ended", left] => {
                let left_processes = left == "true";
                return Ok(Some(StopReason::Ended { left_processes }));
            }
            ["unsound", reason] if self.current.is_none() => {
                self.run.invalid_class = Some(reason.into())
            }
            [""] => {}
            [word, ..] if word != "error" && self.current.is_some() => {
                return Ok(Some(StopReason::Down(
                    "it writes to the harness's pipe".into(),
                )));
            }
            _ => return Err(garbled(line)),
        }
        Ok(None)
    }

    fn end_part(&mut self, state: i64, escapes: bool) {
        let hits = std::mem::take(&mut self.hits);
        self.run.parts.push(RunPart {
            state,
            escapes,
            hits,
        });
    }

    fn end_step(&mut self, micros: &str) -> Result<(), Error> {
        if let Some((step, _)) = self.current {
            let took = Duration::from_micros(number(micros)?);
            self.run.times.add(step, self.tests, took);
            self.run.step_times.push(took);
        }
        Ok(())
    }

    fn begin_step(&mut self, step: Step, tests: Range<usize>, now: ClockReading) {
        for time_left in &mut self.time_left {
            time_left.begin(step, self.tests);
        }
        self.current = Some((step, tests));
        self.steps_begun += 1;
        self.step_began = now;
    }

    /// The run. If it stopped too soon, what was running gets a failure.
    pub(crate) fn finish(mut self, stop: StopReason) -> Result<TestRun, Error> {
        let (verdict, reason) = match &stop {
            StopReason::Done | StopReason::Failure | StopReason::Paused => return Ok(self.run),
            StopReason::Late => {
                let limit = self.hang_limit().unwrap_or(self.settings.mutant_limit);
                let reason = format!("{HANGS} {limit:?}");
                (Verdict::Timeout, reason)
            }
            StopReason::Down(reason) | StopReason::Gone(reason) | StopReason::Killed(reason) => {
                (Verdict::Exit, reason.clone())
            }
            StopReason::Endless => (Verdict::Timeout, "a loop repeats itself for ever".into()),
            StopReason::Ended { .. } => (Verdict::Exit, "the JVM ended".into()),
        };
        let Some((_, tests)) = self.current else {
            return Err(Error::Measuring(format!("a JVM did not start: {reason}")));
        };
        self.run.cut_short = true;
        self.run.was_killed = matches!(stop, StopReason::Killed(_));
        self.run.failures.push(Failure {
            tests,
            verdict,
            reason,
            is_late: matches!(stop, StopReason::Late),
        });
        Ok(self.run)
    }
}
