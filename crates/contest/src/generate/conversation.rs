//! One `runtool` process, taken through the protocol against the clock.

use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use camino::Utf8PathBuf;
use tiltyard_protocol::harness::{Event, Harness};
use tiltyard_protocol::{Challenge, Subject};
use tiltyard_supervisor::{self as supervisor, Capture, Command, Limit, Limits, Process};

use super::{Ending, Late, Settings};
use crate::Error;

/// Between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(250);
/// For a tool to exit once it is done or has closed its output.
const PATIENCE: Duration = Duration::from_secs(2);
/// We look at the clock at least this often, to notice if we were suspended.
const GLANCE: Duration = Duration::from_millis(100);

/// Who says a line of the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Voice {
    Harness,
    Tool,
    /// The tool, where the protocol does not expect it.
    Skipped,
    /// The tool, without ever ending the line.
    Unfinished,
    /// The harness, to the reader.
    Verdict,
}

/// Hears each line as it is logged: who said it, the line, and its entry in the log.
pub(crate) type Listener<'a> = &'a (dyn Fn(Voice, &str, &str) + Sync);

pub(super) struct Conversation<'a> {
    settings: &'a Settings,
    listener: Listener<'a>,
    process: Option<Process>,
    harness: Harness,
    started: Instant,
    deadline: Instant,
    longest_absence: Duration,
    log: Capture,
    classpath: Vec<Utf8PathBuf>,
    failure: Option<(Ending, String)>,
}

pub(super) struct Account {
    pub(super) ending: Ending,
    pub(super) detail: Option<String>,
    pub(super) classpath: Vec<Utf8PathBuf>,
    pub(super) cpu: Option<Duration>,
    pub(super) peak_memory: Option<u64>,
    /// The longest that we did not listen while a clock ran.
    pub(super) longest_absence: Duration,
    pub(super) log: String,
    pub(super) errors: String,
}

impl<'a> Conversation<'a> {
    pub(super) fn start(
        command: &Command,
        subject: &Subject,
        classes: usize,
        settings: &'a Settings,
        listener: Listener<'a>,
    ) -> Result<Self, Error> {
        let (harness, opening) = Harness::start(subject, classes)?;
        let (process, failure) = match command.start() {
            Ok(process) => (Some(process), None),
            Err(supervisor::Error::Unavailable { cause, .. }) => {
                let detail = format!(
                    "cannot start runtool: {cause}; check its #! line, and that its line ends are LF"
                );
                (None, Some((Ending::Unavailable, detail)))
            }
            Err(other) => return Err(other.into()),
        };
        let started = Instant::now();
        let mut conversation = Self {
            settings,
            listener,
            process,
            harness,
            started,
            deadline: started,
            longest_absence: Duration::ZERO,
            log: Capture::new(settings.output_bytes),
            classpath: Vec::new(),
            failure,
        };
        conversation.send(&opening);
        Ok(conversation)
    }

    pub(super) fn take_overlay(&mut self) -> Option<OwnedFd> {
        self.process.as_mut()?.take_overlay()
    }

    /// Whether the tool has done all that it was asked so far.
    pub(super) fn is_sound(&self) -> bool {
        self.failure.is_none()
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
            self.failure = exceeded.map(|limit| breach(limit, &self.settings.limits));
        }
        Ok(self.is_sound())
    }

    pub(super) fn end(mut self) -> Result<Account, Error> {
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        let ending = self.failure.as_ref().map(|&(ending, _)| ending);
        let outcome = self
            .process
            .take()
            .map(|process| match (ending, self.settings.late) {
                (None, _) => process.finish(PATIENCE),
                (Some(Ending::Crash), _) => process.finish(PATIENCE.min(time_left)),
                (Some(Ending::Timeout), Late::Scale) => process.stop_over_budget(GRACE),
                _ => process.stop_over_budget(Duration::ZERO),
            });
        // Ctrl-C may be why the tool failed, and an interrupted run is no result.
        if supervisor::interrupted() {
            return Err(Error::Interrupted);
        }
        let outcome = outcome.transpose()?;
        let exit = outcome.as_ref().map(|outcome| outcome.ending);
        let failure = match (self.failure.take(), exit) {
            (Some(_), Some(supervisor::Ending::OverLimit(limit))) => {
                Some(breach(limit, &self.settings.limits))
            }
            (Some((Ending::Crash, detail)), Some(exit)) => {
                Some((Ending::Crash, format!("{detail}, and {exit}")))
            }
            (None, None | Some(supervisor::Ending::Exited(0))) => None,
            (None, Some(exit)) => Some((Ending::Ok, format!("after READY it {exit}"))),
            (failure, _) => failure,
        };
        let (ending, detail) = failure.unzip();
        let ending = ending.unwrap_or(Ending::Ok);
        self.note(Voice::Verdict, detail.as_deref().unwrap_or(ending.name()));
        Ok(Account {
            ending,
            detail,
            classpath: self.classpath,
            cpu: outcome.as_ref().and_then(|outcome| outcome.cpu),
            peak_memory: outcome.as_ref().and_then(|outcome| outcome.peak_memory),
            longest_absence: self.longest_absence,
            log: self.log.text(),
            errors: outcome
                .map(|outcome| outcome.output.text())
                .unwrap_or_default(),
        })
    }

    fn send(&mut self, text: &str) {
        if let Some(process) = &mut self.process {
            process.send(text.as_bytes());
            text.lines()
                .for_each(|line| self.note(Voice::Harness, line));
        }
    }

    fn await_ready(&mut self, since: Instant, limit: Duration) -> Result<Duration, Error> {
        self.deadline = since + limit;
        let (mut ready, mut now) = (false, since);
        while !ready
            && self.failure.is_none()
            && let Some(process) = &mut self.process
        {
            let event = process.receive(self.deadline.min(Instant::now() + GLANCE))?;
            let before = std::mem::replace(&mut now, Instant::now());
            self.longest_absence = self.longest_absence.max(now - before);
            let expected = self.harness.expecting();
            let (ending, what) = match event {
                supervisor::Event::Received(bytes) => {
                    let events = self.harness.receive(&bytes);
                    ready = self.hear(events);
                    continue;
                }
                supervisor::Event::Closed => {
                    let events = self.harness.close();
                    ready = self.hear(events);
                    (Ending::Crash, "it closed its output".to_owned())
                }
                supervisor::Event::Deadline if now < self.deadline => continue,
                supervisor::Event::Deadline => {
                    if let Some(Event::Line(line) | Event::Skipped(line)) =
                        self.harness.close().first()
                    {
                        self.note(Voice::Unfinished, line);
                    }
                    (Ending::Timeout, format!("{limit:?} passed"))
                }
                _ => return Err(Error::Interrupted),
            };
            if !ready && self.is_sound() {
                self.failure = Some((ending, format!("{what} while we waited for {expected}")));
            }
        }
        Ok(now - since)
    }

    /// Returns whether the tool has answered.
    fn hear(&mut self, events: Vec<Event>) -> bool {
        let mut ready = false;
        for event in events {
            match event {
                Event::Line(line) => self.note(Voice::Tool, &line),
                Event::Skipped(line) => self.note(Voice::Skipped, &line),
                Event::Prepared { classpath } => (self.classpath, ready) = (classpath, true),
                Event::Generated => ready = true,
                Event::Violation(error) => {
                    self.failure = Some((Ending::Protocol, error.to_string()))
                }
                _ => {}
            }
        }
        ready
    }

    fn note(&mut self, voice: Voice, line: &str) {
        let (sign, remark) = match voice {
            Voice::Harness => ('>', ""),
            Voice::Tool => ('<', ""),
            Voice::Skipped => ('?', ""),
            Voice::Unfinished => ('?', " [no line feed]"),
            Voice::Verdict => ('!', ""),
        };
        let seconds = self.started.elapsed().as_secs_f64();
        let entry = format!("{seconds:9.3} {sign} {line}{remark}\n");
        (self.listener)(voice, line, entry.trim_end());
        self.log.push(entry.as_bytes());
    }
}

fn breach(limit: Limit, limits: &Limits) -> (Ending, String) {
    let size = |bytes: Option<u64>| ByteSize(bytes.unwrap_or_default());
    let count = Option::<u64>::unwrap_or_default;
    match limit {
        Limit::Memory => (
            Ending::Memory,
            format!("it used more than {} of memory", size(limits.memory_bytes)),
        ),
        Limit::Processes => (
            Ending::Processes,
            format!(
                "it had more than {} processes and threads",
                count(limits.processes)
            ),
        ),
        Limit::Files => (
            Ending::Disk,
            format!(
                "it made more than {} files, or nested them over 100 deep",
                count(limits.files)
            ),
        ),
        _ => (
            Ending::Disk,
            format!("it wrote more than {}", size(limits.disk_bytes)),
        ),
    }
}
