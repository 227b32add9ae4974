//! One `runtool` process, taken through the protocol against the clock.

use std::time::{Duration, Instant};
use tiltyard_protocol::harness::{Event, Harness};
use tiltyard_protocol::{Challenge, Subject};
use tiltyard_results::{Ending, Late};
use tiltyard_supervisor::{self as supervisor, Mask, Process};

use super::run_log::{CLOCK_CHECK, LogSource, RunLog, grace, limit_ending};
use crate::{Error, Settings};

/// The time that a tool gets to exit once it is done or has closed its output.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Conversation<'a, 'b> {
    settings: &'a Settings,
    log: &'b mut RunLog<'a>,
    process: Option<Process>,
    harness: Harness,
    /// Applied before the protocol sees the bytes, since its messages quote parts of lines.
    mask: Mask,
    started: Instant,
    deadline: Instant,
}

impl<'a, 'b> Conversation<'a, 'b> {
    /// Without a process, the log must say why there is none.
    pub(crate) fn start(
        process: Option<Process>,
        subject: &Subject,
        classes: usize,
        settings: &'a Settings,
        log: &'b mut RunLog<'a>,
    ) -> Result<Self, Error> {
        let (harness, opening) = Harness::start(subject, classes)?;
        let started = Instant::now();
        let mut conversation = Self {
            mask: log.mask.clone(),
            settings,
            log,
            process,
            harness,
            started,
            deadline: started,
        };
        conversation.send(&opening);
        Ok(conversation)
    }

    /// Whether the tool has done all that it was asked so far.
    fn has_not_failed(&self) -> bool {
        self.log.failure.is_none()
    }

    /// Waits for the first `READY`, and returns the time taken.
    pub(crate) fn prepare(&mut self) -> Result<Duration, Error> {
        self.await_ready(self.started, self.settings.preparation_limit)
    }

    /// What the tool has said that its tests need.
    pub(crate) fn classpath(&self) -> &[camino::Utf8PathBuf] {
        &self.log.classpath
    }

    /// Gives the tool one class, and returns the time that the tool took or was given.
    pub(crate) fn challenge(&mut self, class: &str, budget: u32) -> Result<Duration, Error> {
        if !self.has_not_failed() {
            return Ok(Duration::ZERO);
        }
        let text = self.harness.challenge(&Challenge::new(class, budget))?;
        let budget = Duration::from_secs(budget.into());
        let sent = Instant::now();
        self.send(&text);
        let time = self.await_ready(sent, budget * self.settings.late.budgets_allowed())?;
        match self.settings.late {
            Late::Scale => Ok(time),
            // Our own delay in noticing the end of the budget must not scale its score.
            Late::Ignore => Ok(time.min(budget)),
        }
    }

    /// If the tool has answered within its limits, pauses it, does `work` and returns true.
    /// Otherwise its files must be read after it has ended.
    pub(crate) fn if_answered(
        &mut self,
        work: impl FnOnce() -> Result<(), Error>,
    ) -> Result<bool, Error> {
        if let (Some(process), true) = (&self.process, self.has_not_failed()) {
            let exceeded = process.paused(|| match process.exceeded()? {
                None => work().map(|()| None),
                limit => Ok(limit),
            })?;
            self.log.failure = exceeded.map(|limit| limit_ending(limit, &self.settings.limits));
        }
        Ok(self.has_not_failed())
    }

    pub(crate) fn end(mut self) -> Result<(), Error> {
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        let ending = self.log.failure.as_ref().map(|&(ending, _)| ending);
        let outcome = self.process.take().map(|process| match ending {
            None => process.finish(PATIENCE),
            Some(Ending::Crash) => process.finish(PATIENCE.min(time_left)),
            Some(Ending::Timeout) => process.stop_over_budget(grace(self.settings.late)),
            _ => process.stop_over_budget(Duration::ZERO),
        });
        // Ctrl-C may be why the tool failed, and an interrupted run is no result.
        if supervisor::interrupted() {
            return Err(Error::Interrupted);
        }
        let Some(outcome) = outcome.transpose()? else {
            return Ok(());
        };
        self.log.add_process(&outcome);
        self.log.failure = match (self.log.failure.take(), outcome.ending) {
            (Some(_), supervisor::Ending::OverLimit(limit)) => {
                Some(limit_ending(limit, &self.settings.limits))
            }
            (Some((Ending::Crash, detail)), exit) => {
                Some((Ending::Crash, format!("{detail}, and {exit}")))
            }
            (None, supervisor::Ending::Exited(0)) => None,
            (None, exit) => Some((Ending::Ok, format!("after READY it {exit}"))),
            (failure, _) => failure,
        };
        Ok(())
    }

    fn send(&mut self, text: &str) {
        if let Some(process) = &mut self.process {
            process.send(text.as_bytes());
            text.lines()
                .for_each(|line| self.log.note(LogSource::Harness, line));
        }
    }

    fn await_ready(&mut self, since: Instant, limit: Duration) -> Result<Duration, Error> {
        self.deadline = since + limit;
        let mut ready = false;
        let mut now = since;
        while !ready
            && self.log.failure.is_none()
            && let Some(process) = &mut self.process
        {
            let event = process.receive(self.deadline.min(Instant::now() + CLOCK_CHECK))?;
            let before = std::mem::replace(&mut now, Instant::now());
            self.log.longest_absence = self.log.longest_absence.max(now - before);
            let expected = self.harness.expecting();
            let (ending, what) = match event {
                supervisor::Event::Received(bytes) => {
                    let events = self.harness.receive(&self.mask.push(&bytes));
                    ready = self.handle(events);
                    continue;
                }
                supervisor::Event::Closed => {
                    let events = self.close();
                    ready = self.handle(events);
                    (Ending::Crash, "it closed its output".to_owned())
                }
                supervisor::Event::Deadline if now < self.deadline => continue,
                supervisor::Event::Deadline => {
                    if let Some(Event::Line(line) | Event::Skipped(line)) = self.close().first() {
                        self.log.note(LogSource::Unfinished, line);
                    }
                    (Ending::Timeout, format!("{limit:?} passed"))
                }
                _ => return Err(Error::Interrupted),
            };
            if !ready && self.has_not_failed() {
                self.log.failure = Some((ending, format!("{what} while we waited for {expected}")));
            }
        }
        Ok(now - since)
    }

    /// Ends the stream, with what the mask was holding back.
    fn close(&mut self) -> Vec<Event> {
        let mut events = self.harness.receive(&std::mem::take(&mut self.mask).rest());
        events.extend(self.harness.close());
        events
    }

    /// Returns whether the tool has answered.
    fn handle(&mut self, events: Vec<Event>) -> bool {
        let mut ready = false;
        for event in events {
            match event {
                Event::Line(line) => self.log.note(LogSource::Tool, &line),
                Event::Skipped(line) => self.log.note(LogSource::Skipped, &line),
                Event::Prepared { classpath } => {
                    self.log.classpath = classpath;
                    ready = true;
                }
                Event::Generated => ready = true,
                Event::Violation(error) => {
                    self.log.failure = Some((Ending::Protocol, error.to_string()))
                }
                _ => {}
            }
        }
        ready
    }
}
