//! One `runtool` process, taken through the protocol against the clock.

use std::time::{Duration, Instant};

use tiltyard_protocol::harness::{Event, Harness};
use tiltyard_protocol::{Challenge, Subject};
use tiltyard_supervisor::{self as supervisor, Mask, Process};

use super::account::{Account, GLANCE, Voice, breach, grace};
use crate::{Ending, Error, Late, Settings};

/// For a tool to exit once it is done or has closed its output.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Conversation<'a, 'b> {
    settings: &'a Settings,
    account: &'b mut Account<'a>,
    process: Option<Process>,
    harness: Harness,
    /// Ahead of the protocol, whose messages quote parts of lines.
    mask: Mask,
    started: Instant,
    deadline: Instant,
}

impl<'a, 'b> Conversation<'a, 'b> {
    /// Without a process, the account must say why there is none.
    pub(super) fn start(
        process: Option<Process>,
        subject: &Subject,
        classes: usize,
        settings: &'a Settings,
        account: &'b mut Account<'a>,
    ) -> Result<Self, Error> {
        let (harness, opening) = Harness::start(subject, classes)?;
        let started = Instant::now();
        let mut conversation = Self {
            mask: account.mask.clone(),
            settings,
            account,
            process,
            harness,
            started,
            deadline: started,
        };
        conversation.send(&opening);
        Ok(conversation)
    }

    /// Whether the tool has done all that it was asked so far.
    pub(super) fn is_sound(&self) -> bool {
        self.account.failure.is_none()
    }

    /// Waits for the first `READY`, and returns the time taken.
    pub(super) fn prepare(&mut self) -> Result<Duration, Error> {
        self.await_ready(self.started, self.settings.preparation_limit)
    }

    /// Sets one class, and returns the time that the tool took or was given.
    pub(super) fn challenge(&mut self, class: &str, budget: u32) -> Result<Duration, Error> {
        if !self.is_sound() {
            return Ok(Duration::ZERO);
        }
        let text = self.harness.challenge(&Challenge::new(class, budget))?;
        let budget = Duration::from_secs(budget.into());
        let sent = Instant::now();
        self.send(&text);
        match self.settings.late {
            Late::Scale => self.await_ready(sent, budget * 2),
            // Our own delay in noticing the end of the budget must not scale its score.
            Late::Ignore => Ok(self.await_ready(sent, budget)?.min(budget)),
        }
    }

    /// Does `work` while a tool that has answered stands still, and says so. If it has not
    /// answered, or has broken a limit on the way, its files are for after its end.
    pub(super) fn if_answered(
        &mut self,
        work: impl FnOnce() -> Result<(), Error>,
    ) -> Result<bool, Error> {
        if let (Some(process), true) = (&self.process, self.is_sound()) {
            let exceeded = process.paused(|| match process.exceeded()? {
                None => work().map(|()| None),
                limit => Ok(limit),
            })?;
            self.account.failure = exceeded.map(|limit| breach(limit, &self.settings.limits));
        }
        Ok(self.is_sound())
    }

    pub(super) fn end(mut self) -> Result<(), Error> {
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        let ending = self.account.failure.as_ref().map(|&(ending, _)| ending);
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
        self.account.charge(&outcome);
        self.account.failure = match (self.account.failure.take(), outcome.ending) {
            (Some(_), supervisor::Ending::OverLimit(limit)) => {
                Some(breach(limit, &self.settings.limits))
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
                .for_each(|line| self.account.note(Voice::Harness, line));
        }
    }

    fn await_ready(&mut self, since: Instant, limit: Duration) -> Result<Duration, Error> {
        self.deadline = since + limit;
        let mut ready = false;
        let mut now = since;
        while !ready
            && self.account.failure.is_none()
            && let Some(process) = &mut self.process
        {
            let event = process.receive(self.deadline.min(Instant::now() + GLANCE))?;
            let before = std::mem::replace(&mut now, Instant::now());
            self.account.longest_absence = self.account.longest_absence.max(now - before);
            let expected = self.harness.expecting();
            let (ending, what) = match event {
                supervisor::Event::Received(bytes) => {
                    let events = self.harness.receive(&self.mask.push(&bytes));
                    ready = self.hear(events);
                    continue;
                }
                supervisor::Event::Closed => {
                    let events = self.close();
                    ready = self.hear(events);
                    (Ending::Crash, "it closed its output".to_owned())
                }
                supervisor::Event::Deadline if now < self.deadline => continue,
                supervisor::Event::Deadline => {
                    if let Some(Event::Line(line) | Event::Skipped(line)) = self.close().first() {
                        self.account.note(Voice::Unfinished, line);
                    }
                    (Ending::Timeout, format!("{limit:?} passed"))
                }
                _ => return Err(Error::Interrupted),
            };
            if !ready && self.is_sound() {
                self.account.failure =
                    Some((ending, format!("{what} while we waited for {expected}")));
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
    fn hear(&mut self, events: Vec<Event>) -> bool {
        let mut ready = false;
        for event in events {
            match event {
                Event::Line(line) => self.account.note(Voice::Tool, &line),
                Event::Skipped(line) => self.account.note(Voice::Skipped, &line),
                Event::Prepared { classpath } => {
                    self.account.classpath = classpath;
                    ready = true;
                }
                Event::Generated => ready = true,
                Event::Violation(error) => {
                    self.account.failure = Some((Ending::Protocol, error.to_string()))
                }
                _ => {}
            }
        }
        ready
    }
}
