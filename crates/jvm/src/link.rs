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
const TICK: Duration = Duration::from_millis(40);

/// For a JVM to start.
pub(crate) const START_LIMIT: Duration = Duration::from_secs(120);

pub(crate) enum Heard {
    Line(String),
    /// The limit passed.
    Silence,
    /// The JVM ended by its own doing, as described.
    Gone(String),
    /// It was ended by a signal that may have come from outside, as described.
    Killed(String),
}

/// A moment, by three clocks that run only between readings of one JVM.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    wall: Duration,
    /// Without the time spent waiting for a core.
    pub(crate) fair: Duration,
    /// Without any time spent waiting.
    pub(crate) busy: Duration,
}

pub(crate) struct Link {
    process: Option<Process>,
    /// The id of the forked JVM that the clocks follow, as it knows it; else they follow the program.
    watched: Option<i32>,
    /// Made at the first reading, which most forks do not live to see.
    stopwatch: Option<Stopwatch>,
    /// When they began to follow it.
    started: Mark,
    reading: Mark,
    read_at: Instant,
    received: VecDeque<u8>,
    line: Vec<u8>,
}

impl Link {
    pub(crate) fn start(command: &Command) -> Result<Self, Error> {
        Ok(Self {
            process: Some(command.start_aside()?),
            watched: None,
            stopwatch: None,
            started: Mark::default(),
            reading: Mark::default(),
            read_at: Instant::now(),
            received: VecDeque::new(),
            line: Vec::new(),
        })
    }

    pub(crate) fn send(&mut self, line: &str) {
        if let Some(process) = &mut self.process {
            process.send(format!("{line}\n").as_bytes());
        }
    }

    /// Has the clocks follow a JVM that was forked.
    pub(crate) fn watch(&mut self, process: i32) {
        self.watched = Some(process);
        self.stopwatch = None;
        self.started = self.reading;
        self.read_at = Instant::now();
    }

    /// Ends a JVM that was forked.
    pub(crate) fn kill(&self, process: i32) {
        self.process.iter().for_each(|it| it.kill_member(process));
    }

    /// Now, to within a tick.
    pub(crate) fn mark(&mut self) -> Mark {
        if self.read_at.elapsed() >= TICK {
            self.read_clock();
        }
        self.reading
    }

    fn read_clock(&mut self) {
        let before = std::mem::replace(&mut self.read_at, Instant::now());
        if let Some(stopwatch) = &mut self.stopwatch {
            self.reading = Mark {
                wall: self.reading.wall + (self.read_at - before),
                fair: self.started.fair + stopwatch.elapsed(),
                busy: self.started.busy + stopwatch.busy(),
            };
        } else if let Some(process) = &self.process {
            let forked = self.watched.and_then(|it| process.stopwatch_of_member(it));
            let stopwatch = forked.unwrap_or_else(|| process.stopwatch());
            self.stopwatch.insert(stopwatch).elapsed();
        }
    }

    /// Whether load may be why a test that began at `since` has just run out of its own limit.
    pub(crate) fn doubt(&mut self, since: Mark, attempt: Attempt, stretch: u32) -> Option<Doubt> {
        self.read_clock();
        let telling = self.reading.wall - since.wall >= TELLING;
        let from = if telling { since } else { self.started };
        let wall = self.reading.wall - from.wall;
        let share = match wall.is_zero() {
            true => 1.0,
            false => (self.reading.fair - from.fair).div_duration_f64(wall),
        };
        attempt.doubt(stretch, share, telling)
    }

    /// The next line, unless `limit` passes first.
    pub(crate) fn listen(&mut self, limit: Duration) -> Result<Heard, Error> {
        // The last reading may be from long ago, if the JVM has been waiting for work.
        let since = self.mark();
        loop {
            match self.listen_briefly()? {
                Heard::Silence if self.mark().fair - since.fair <= limit => {}
                heard => return Ok(heard),
            }
        }
    }

    /// The next line, if it comes before the clock is to be read again.
    pub(crate) fn listen_briefly(&mut self) -> Result<Heard, Error> {
        let left = TICK.saturating_sub(self.read_at.elapsed());
        self.listen_for(left.max(Duration::from_millis(1)))
    }

    /// The next line, if it comes within `patience` on the wall clock.
    pub(crate) fn listen_for(&mut self, patience: Duration) -> Result<Heard, Error> {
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
            // SIGHUP, SIGINT, SIGBUS, SIGKILL and SIGTERM.
            Ending::Signaled(1 | 2 | 7 | 9 | 15) => Ok(Heard::Killed(account.trim().into())),
            // A machine that is out of memory must never pass for a kill.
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
