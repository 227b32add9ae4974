//! Lines to and from one of our JVMs, with a clock that machine load does not advance.

use std::collections::VecDeque;
use std::io::BufRead;
use std::str::FromStr;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use tiltyard_supervisor::{Command, Ending, Event, Process, Stopwatch, is_full};

use crate::Error;
use crate::load::{Attempt, Doubt, TELLING};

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
    started: Mark,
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
            started: reading,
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
            self.read_clock();
        }
        self.reading
    }

    fn read_clock(&mut self) {
        self.reading = Mark {
            wall: Instant::now(),
            fair: self.stopwatch.elapsed(),
        };
    }

    /// Whether load may be why a test that began at `since` has just run out of its own limit.
    pub(crate) fn doubt(&mut self, since: Mark, attempt: Attempt, stretch: u32) -> Option<Doubt> {
        self.read_clock();
        let telling = self.reading.wall - since.wall >= TELLING;
        let from = if telling { since } else { self.started };
        let share = (self.reading.fair - from.fair).div_duration_f64(self.reading.wall - from.wall);
        attempt.doubt(stretch, share, telling)
    }

    /// The next line, unless `limit` passes first, counted from `since`.
    pub(crate) fn listen(&mut self, since: Mark, limit: Duration) -> Result<Heard, Error> {
        loop {
            // What has been said comes first: it may be this process that was held up.
            let late = (self.mark().fair - since.fair).saturating_sub(TICK) > limit;
            match self.listen_briefly(if late { Duration::from_millis(1) } else { TICK })? {
                Heard::Silence if !late => {}
                heard => return Ok(heard),
            }
        }
    }

    /// The next line, if it comes within `patience` on the wall clock.
    pub(crate) fn listen_briefly(&mut self, patience: Duration) -> Result<Heard, Error> {
        let deadline = Instant::now() + patience;
        loop {
            // Reading from memory cannot fail.
            let _ = self.received.read_until(b'\n', &mut self.line);
            if self.line.pop_if(|last| *last == b'\n').is_some() {
                let line = String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned();
                // This fails if the disk is full through no fault of the tests'.
                if let (Some(process), true) = (&mut self.process, may_lack_room(&line)) {
                    process.exceeded()?;
                }
                return Ok(Heard::Line(line));
            }
            let Some(process) = &mut self.process else {
                return self.gone();
            };
            match process.receive(deadline)? {
                Event::Received(bytes) => self.received.extend(bytes),
                Event::Closed => return self.gone(),
                Event::Interrupted => return Err(Error::Interrupted),
                _ => return Ok(Heard::Silence),
            }
        }
    }

    fn gone(&mut self) -> Result<Heard, Error> {
        let process = self
            .process
            .take()
            .ok_or_else(|| Error::Measuring("the JVM has ended".into()))?;
        let outcome = process.finish(Duration::from_secs(10))?;
        let account = format!(
            "the JVM {} {}",
            outcome.ending,
            outcome.output.text().trim()
        );
        match outcome.ending {
            Ending::Interrupted => Err(Error::Interrupted),
            // SIGHUP, SIGINT, SIGBUS, SIGKILL and SIGTERM come from outside, and must never pass
            // for a kill. Nor must a machine that is out of memory.
            Ending::Signaled(1 | 2 | 7 | 9 | 15) => Err(Error::Measuring(account.trim().into())),
            Ending::Exited(1) if account.contains("insufficient memory for the Java Runtime") => {
                Err(Error::Measuring(account.trim().into()))
            }
            _ => Ok(Heard::Gone(account.trim().into())),
        }
    }
}

/// A test that cannot write need not say so when it fails.
fn may_lack_room(line: &str) -> bool {
    let full = || Utf8PathBuf::try_from(std::env::temp_dir()).is_ok_and(|dir| is_full(&dir));
    line.contains("No space left")
        || (line.starts_with("fail") || line.starts_with("down")) && full()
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
