//! Follows what a JVM says while it runs the tests, and holds it to its time limits.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use super::timeout::{Step, TimeLeft};
use super::{Fault, LoadedClass, Part, Run, Until};
use crate::link::{Heard, Link, Mark, START_LIMIT, garbled, number, numbers};
use crate::load::Attempt;
use crate::trace::Footprint;
use crate::trial::{Test, Trial};
use crate::{Error, Settings, Verdict};

/// Why there is nothing more to follow for now.
pub(crate) enum Stop {
    /// Every test has run.
    Done,
    /// The first fault has come, and no more were asked for.
    Fault,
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
    /// The same, by a signal that may have come from outside.
    Killed(String),
    /// A forked JVM has ended, and its parent says whether it left processes.
    Ended { left_processes: bool },
}

pub(crate) struct Reader<'a> {
    settings: &'a Settings,
    tests: &'a [Test],
    first_fault: bool,
    attempt: Attempt,
    time_left: Vec<TimeLeft<'a>>,
    pub(crate) run: Run,
    /// The step that is running, with the tests that its failure would count against.
    current: Option<(Step, Range<usize>)>,
    steps_begun: usize,
    /// How long the JVM may take to begin its first step.
    pub(crate) start_limit: Duration,
    /// Since the last part ended.
    hits: BTreeSet<usize>,
    step_began: Mark,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        trial: &'a Trial<'a>,
        tests: &'a [Test],
        until: Until<'a>,
        attempt: Attempt,
    ) -> Self {
        Self {
            settings: trial.measurer.settings(),
            tests,
            first_fault: until.first_fault,
            attempt,
            time_left: until.limits.iter().copied().map(TimeLeft::new).collect(),
            run: Run::default(),
            start_limit: START_LIMIT,
            current: None,
            steps_begun: 0,
            hits: BTreeSet::new(),
            step_began: Mark::default(),
        }
    }

    pub(crate) fn follow(&mut self, link: &mut Link) -> Result<Stop, Error> {
        let mut last = link.mark();
        self.step_began = last;
        loop {
            // What has been said comes first: it may be this process that was held up.
            let heard = link.listen_briefly()?;
            let now = link.mark();
            if self.current.is_some() {
                self.time_left.iter_mut().for_each(|it| it.spend(last, now));
            }
            last = now;
            let has_timed_out = self.time_left.iter().any(TimeLeft::is_spent);
            match heard {
                Heard::Gone(how) => return Ok(Stop::Gone(how)),
                Heard::Killed(how) => return Ok(Stop::Killed(how)),
                Heard::Silence if has_timed_out || self.hangs(now) => {
                    let began = self.step_began;
                    self.run.has_spun = (now.busy - began.busy) * 2 > now.fair - began.fair;
                    return Ok(Stop::Late);
                }
                Heard::Silence => {}
                Heard::Line(line) => match self.take(&line, link)? {
                    Some(stop) => return Ok(stop),
                    None if has_timed_out => return Ok(Stop::Late),
                    None => {}
                },
            }
        }
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.current.is_some()
    }

    fn hangs(&self, now: Mark) -> bool {
        (self.hang_limit()).is_some_and(|limit| now.fair - self.step_began.fair > limit)
    }

    fn hang_limit(&self) -> Option<Duration> {
        match self.current {
            None => Some(self.start_limit),
            Some(_) if !self.time_left.is_empty() => None,
            Some((Step::Test(_), _)) => Some(self.settings.test_limit),
            Some(_) => Some(self.settings.class_limit()),
        }
    }

    /// Takes in one of the lines that `Execution.java` and its callers send.
    fn take(&mut self, line: &str, link: &mut Link) -> Result<Option<Stop>, Error> {
        match *line.split('\t').collect::<Vec<_>>() {
            ["class", micros, first, end, last_test] => {
                let tests = number(first)?..number(end)?;
                let step = (last_test.parse()).map_or(Step::SetUp(tests.start), Step::After);
                self.end_step(micros)?;
                self.begin_step(step, tests, link.mark());
            }
            ["test", micros, test] => {
                let test = number(test)?;
                self.run.started.insert(test);
                self.end_step(micros)?;
                self.begin_step(Step::Test(test), test..test + 1, link.mark());
            }
            ["ran", first, end, coverage, hits, unchanged] => {
                let footprint = Footprint::parse(coverage, hits)?;
                let step = self.steps_begun.saturating_sub(1);
                for &probe in &footprint.reached {
                    self.run.first_hits.entry(probe).or_insert(step);
                }
                self.hits.extend(&footprint.reached);
                self.run.unchanged.extend(numbers(unchanged)?);
                let tests = number(first)?..number(end)?;
                let all = self.run.footprints.entry(tests).or_default();
                all.add(&footprint);
            }
            ["fail", first, end, kind, stretch, reason] => {
                let stretch = number(stretch)?;
                if stretch != 0 {
                    let doubt = link.doubt(self.step_began, self.attempt, stretch);
                    self.run.doubt = self.run.doubt.max(doubt);
                }
                self.run.faults.push(Fault {
                    tests: number(first)?..number(end)?,
                    verdict: match kind {
                        "memory" => Verdict::Memory,
                        _ => Verdict::Killed,
                    },
                    reason: reason.into(),
                    is_late: stretch != 0,
                });
                return Ok(self.first_fault.then_some(Stop::Fault));
            }
            ["loaded", name, origin, is_salted] => self.run.classes.push(LoadedClass {
                name: name.into(),
                origin: origin.into(),
                is_salted: is_salted == "true",
            }),
            ["mocked", class] => drop(self.run.mocked.insert(class.into())),
            ["part", state, escapes] => self.end_part(number(state)?, escapes == "true"),
            ["done", micros, met] => {
                self.end_part(0, true);
                self.end_step(micros)?;
                self.run.met = met == "true";
                return Ok(Some(Stop::Done));
            }
            ["determined"] => self.run.is_determined = true,
            ["endless"] => return Ok(Some(Stop::Endless)),
            ["paused"] => return Ok(Some(Stop::Paused)),
            ["down", reason] => return Ok(Some(Stop::Down(reason.into()))),
            ["ended", left] => {
                let left_processes = left == "true";
                return Ok(Some(Stop::Ended { left_processes }));
            }
            ["unsound", reason] if self.current.is_none() => self.run.unsound = Some(reason.into()),
            [""] => {}
            [word, ..] if word != "error" && self.current.is_some() => {
                return Ok(Some(Stop::Down("it writes to the harness's pipe".into())));
            }
            _ => return Err(garbled(line)),
        }
        Ok(None)
    }

    fn end_part(&mut self, state: i64, escapes: bool) {
        let hits = std::mem::take(&mut self.hits);
        self.run.parts.push(Part {
            state,
            escapes,
            hits,
        });
    }

    fn end_step(&mut self, micros: &str) -> Result<(), Error> {
        if let Some((step, _)) = self.current {
            let took = Duration::from_micros(number(micros)?);
            self.run.times.add(step, self.tests, took);
        }
        Ok(())
    }

    fn begin_step(&mut self, step: Step, tests: Range<usize>, now: Mark) {
        for time_left in &mut self.time_left {
            time_left.begin(step, self.tests);
        }
        self.current = Some((step, tests));
        self.steps_begun += 1;
        self.step_began = now;
    }

    /// The run, with a fault for what was running if it stopped too soon.
    pub(crate) fn finish(mut self, stop: Stop) -> Result<Run, Error> {
        let (verdict, reason) = match &stop {
            Stop::Done | Stop::Fault | Stop::Paused => return Ok(self.run),
            Stop::Late => {
                let limit = self.hang_limit().unwrap_or(self.settings.mutant_limit);
                (
                    Verdict::Timeout,
                    format!("it had not ended after {limit:?}"),
                )
            }
            Stop::Down(reason) | Stop::Gone(reason) | Stop::Killed(reason) => {
                (Verdict::Exit, reason.clone())
            }
            Stop::Endless => (Verdict::Timeout, "a loop repeats itself for ever".into()),
            Stop::Ended { .. } => (Verdict::Exit, "the JVM ended".into()),
        };
        let Some((_, tests)) = self.current else {
            return Err(Error::Measuring(format!("a JVM did not start: {reason}")));
        };
        self.run.cut_short = true;
        self.run.was_killed = matches!(stop, Stop::Killed(_));
        self.run.faults.push(Fault {
            tests,
            verdict,
            reason,
            is_late: matches!(stop, Stop::Late),
        });
        Ok(self.run)
    }
}
