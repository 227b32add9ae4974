//! Lines to and from one of our JVMs, with a clock that machine load does not advance.

use std::collections::VecDeque;
use std::io::BufRead;
use std::str::FromStr;
use std::time::{Duration, Instant};

use tiltyard_supervisor::{Command, Ending, Event, Process, Stopwatch};

use crate::Error;

/// Between readings of the clock.
const TICK: Duration = Duration::from_millis(200);

/// For a JVM to start.
pub(crate) const START_LIMIT: Duration = Duration::from_secs(120);

pub(crate) enum Heard {
    Line(String),
    /// The limit passed.
    Silence,
    /// The JVM ended by its own doing, as described.
    Gone(String),
}

/// A moment, by both clocks.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    wall: Instant,
    fair: Duration,
}

pub(crate) struct Link {
    process: Option<Process>,
    stopwatch: Stopwatch,
    reading: Mark,
    received: VecDeque<u8>,
    line: Vec<u8>,
}

impl Link {
    pub(crate) fn start(command: &Command) -> Result<Self, Error> {
        let process = command.start_aside()?;
        let mut stopwatch = process.stopwatch();
        let reading = Mark {
            wall: Instant::now(),
            fair: stopwatch.elapsed(),
        };
        Ok(Self {
            process: Some(process),
            stopwatch,
            reading,
            received: VecDeque::new(),
            line: Vec::new(),
        })
    }

    pub(crate) fn send(&mut self, line: &str) {
        if let Some(process) = &mut self.process {
            process.send(format!("{line}\n").as_bytes());
        }
    }

    /// Now, to within a tick.
    pub(crate) fn mark(&mut self) -> Mark {
        if self.reading.wall.elapsed() >= TICK {
            self.reading = Mark {
                wall: Instant::now(),
                fair: self.stopwatch.elapsed(),
            };
        }
        self.reading
    }

    /// Whether the JVM can be shown to have had the cores it wanted since `mark`.
    pub(crate) fn was_unhindered(&mut self, since: Mark) -> bool {
        let now = self.mark();
        let wall = now.wall - since.wall;
        wall >= TICK * 5 && now.fair - since.fair >= wall.mul_f64(0.9)
    }

    /// The next line, unless `limit` passes first, counted from `since`.
    pub(crate) fn listen(&mut self, since: Mark, limit: Duration) -> Result<Heard, Error> {
        loop {
            // Reading from memory cannot fail.
            let _ = self.received.read_until(b'\n', &mut self.line);
            if self.line.pop_if(|last| *last == b'\n').is_some() {
                let line = std::mem::take(&mut self.line);
                return Ok(Heard::Line(String::from_utf8_lossy(&line).into_owned()));
            }
            let now = self.mark();
            if (now.fair - since.fair).saturating_sub(TICK) > limit {
                return Ok(Heard::Silence);
            }
            let Some(process) = &mut self.process else {
                return self.gone();
            };
            match process.receive(now.wall + TICK)? {
                Event::Received(bytes) => self.received.extend(bytes),
                Event::Closed => return self.gone(),
                Event::Interrupted => return Err(Error::Interrupted),
                _ => {}
            }
        }
    }

    fn gone(&mut self) -> Result<Heard, Error> {
        let process = self
            .process
            .take()
            .ok_or_else(|| Error::Measuring("a JVM was used after its end".into()))?;
        let outcome = process.finish(Duration::from_secs(10))?;
        let account = format!(
            "the JVM {} {}",
            outcome.ending,
            outcome.output.text().trim()
        );
        match outcome.ending {
            Ending::Interrupted => Err(Error::Interrupted),
            // SIGHUP, SIGINT, SIGKILL and SIGTERM come from outside, and must never pass for a kill.
            Ending::Signaled(1 | 2 | 9 | 15) => Err(Error::Measuring(account.trim().into())),
            _ => Ok(Heard::Gone(account.trim().into())),
        }
    }
}

/// A number in a JVM's line.
pub(crate) fn number<T: FromStr>(field: &str) -> Result<T, Error> {
    field.parse().map_err(|_| garbled(field))
}

/// A comma-separated list of numbers in a JVM's line.
pub(crate) fn numbers(field: &str) -> Result<Vec<usize>, Error> {
    field.split_terminator(',').map(number).collect()
}

pub(crate) fn garbled(line: &str) -> Error {
    Error::Measuring(format!(
        "the test runner failed: {}",
        line.replace('\t', " ")
    ))
}
