//! One `runtool` process, taken through the protocol against the clock.

use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use tiltyard_jvm::Jdk;
use tiltyard_protocol::harness::{Event, Harness};
use tiltyard_protocol::{Challenge, Subject};
use tiltyard_supervisor::{self as supervisor, Capture, Command, Process};

use super::Ending;
use super::view::View;
use crate::Error;
use crate::benchmarks::Benchmark;

const LOG_BYTES: usize = 1 << 20;
/// Between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(250);
/// For a tool to exit once it is done or has closed its output.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Conversation {
    process: Option<Process>,
    harness: Harness,
    started: Instant,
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
    pub(super) log: String,
    pub(super) errors: String,
}

impl Conversation {
    pub(super) fn start(
        view: &View,
        benchmark: &Benchmark,
        jdk: &Jdk,
        seed: u32,
        classes: usize,
    ) -> Result<Self, Error> {
        let subject = Subject::new(
            benchmark.src.clone(),
            benchmark.bin.clone(),
            benchmark.full_classpath(),
        );
        let (harness, opening) = Harness::start(&subject, classes)?;
        let path = std::env::var("PATH").unwrap_or_else(|_| "/usr/bin:/bin".into());
        let command = Command::new(view.dir.join("runtool"))
            .dir(&view.dir)
            .env("HOME", &view.dir)
            .env("TMPDIR", &view.tmp)
            .env("JAVA_HOME", jdk.home())
            .env("PATH", format!("{}/bin:{path}", jdk.home()))
            .env("LANG", "C.UTF-8")
            .env("TILTYARD_SEED", seed.to_string())
            .output_limit(LOG_BYTES);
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
        let log = Capture::new(LOG_BYTES);
        let mut conversation = Self {
            process,
            harness,
            started: Instant::now(),
            log,
            classpath: Vec::new(),
            failure,
        };
        conversation.send(&opening);
        Ok(conversation)
    }

    /// Whether the tool has done all that it was asked so far.
    pub(super) fn is_sound(&self) -> bool {
        self.failure.is_none()
    }

    /// Waits for the first `READY`, and returns the time taken.
    pub(super) fn prepare(&mut self, limit: Duration) -> Result<Duration, Error> {
        self.await_ready(self.started, limit)
    }

    /// Sets one class, and returns the time that the tool took or was given.
    pub(super) fn challenge(&mut self, class: &str, budget: u32) -> Result<Duration, Error> {
        if !self.is_sound() {
            return Ok(Duration::ZERO);
        }
        let text = self.harness.challenge(&Challenge::new(class, budget))?;
        let sent = Instant::now();
        self.send(&text);
        self.await_ready(sent, Duration::from_secs(u64::from(budget) * 2))
    }

    pub(super) fn end(mut self) -> Result<Account, Error> {
        let outcome = match (self.process.take(), &self.failure) {
            (None, _) => None,
            (Some(process), Some((Ending::Timeout, _))) => Some(process.stop_over_budget(GRACE)?),
            (Some(process), Some((Ending::Protocol, _))) => Some(process.finish(Duration::ZERO)?),
            (Some(process), _) => Some(process.finish(PATIENCE)?),
        };
        // Ctrl-C may be why the tool failed, and an interrupted run is no result.
        if supervisor::interrupted() {
            return Err(Error::Interrupted);
        }
        let exit = outcome.as_ref().map(|outcome| outcome.ending);
        let (ending, detail) = match (self.failure.take(), exit) {
            (Some((Ending::Crash, detail)), Some(exit)) => {
                (Ending::Crash, Some(format!("{detail}, and {exit}")))
            }
            (Some((ending, detail)), _) => (ending, Some(detail)),
            (None, None | Some(supervisor::Ending::Exited(0))) => (Ending::Ok, None),
            (None, Some(exit)) => (Ending::Ok, Some(format!("after READY it {exit}"))),
        };
        self.note('!', detail.as_deref().unwrap_or(ending.name()));
        Ok(Account {
            ending,
            detail,
            classpath: self.classpath,
            cpu: outcome.as_ref().and_then(|outcome| outcome.cpu),
            peak_memory: outcome.as_ref().and_then(|outcome| outcome.peak_memory),
            log: self.log.text(),
            errors: outcome
                .map(|outcome| outcome.output.text())
                .unwrap_or_default(),
        })
    }

    fn send(&mut self, text: &str) {
        if let Some(process) = &mut self.process {
            process.send(text.as_bytes());
            text.lines().for_each(|line| self.note('>', line));
        }
    }

    fn await_ready(&mut self, since: Instant, limit: Duration) -> Result<Duration, Error> {
        let mut ready = false;
        while !ready && self.is_sound() {
            let Some(process) = &mut self.process else {
                break;
            };
            let (events, failure) = match process.receive(since + limit)? {
                supervisor::Event::Received(bytes) => (self.harness.receive(&bytes), None),
                supervisor::Event::Closed => (
                    self.harness.close(),
                    Some((Ending::Crash, "it closed its output".into())),
                ),
                supervisor::Event::Deadline => (
                    Vec::new(),
                    Some((Ending::Timeout, format!("{limit:?} passed"))),
                ),
                _ => return Err(Error::Interrupted),
            };
            for event in events {
                match event {
                    Event::Line(line) => self.note('<', &line),
                    Event::Skipped(line) => self.note('?', &line),
                    Event::Prepared { classpath } => (self.classpath, ready) = (classpath, true),
                    Event::Generated => ready = true,
                    Event::Violation(error) => {
                        self.failure = Some((Ending::Protocol, error.to_string()))
                    }
                    _ => {}
                }
            }
            if let (Some((ending, what)), false, true) = (failure, ready, self.is_sound()) {
                self.failure = Some((
                    ending,
                    format!("{what} while we waited for {}", self.harness.expecting()),
                ));
            }
        }
        Ok(since.elapsed())
    }

    fn note(&mut self, sign: char, line: &str) {
        let seconds = self.started.elapsed().as_secs_f64();
        self.log
            .push(format!("{seconds:9.3} {sign} {line}\n").as_bytes());
    }
}
