//! One of our JVMs: the lines to and from it, and clocks that machine load does not advance.

use std::collections::VecDeque;
use std::io::BufRead;
use std::str::FromStr;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use tiltyard_supervisor::{Command, Ending, Event, Process, Stopwatch, is_full};

use crate::Error;
use crate::load::{Attempt, RELIABLE_SAMPLE, Retry};

/// Between readings of the clock.
const TICK: Duration = Duration::from_millis(40);

/// For a JVM to start.
pub(crate) const START_LIMIT: Duration = Duration::from_secs(120);

pub(crate) enum JvmOutput {
    Line(String),
    /// The limit passed.
    Silence,
    /// The JVM ended by its own doing, as described.
    Gone(String),
    /// It was ended by a signal that may have come from outside, as described.
    Killed(String),
}

/// The time that a JVM has had so far, by three clocks.
#[derive(Clone, Copy, Default)]
pub(crate) struct ClockReading {
    wall: Duration,
    /// The wall time without the time spent waiting for a core.
    pub(crate) fair: Duration,
    /// The processor time.
    pub(crate) busy: Duration,
}

pub(crate) struct JvmProcess {
    process: Option<Process>,
    /// The forked JVM that the clocks follow, by its id inside the sandbox. `None` for the JVM
    /// itself.
    watched: Option<i32>,
    /// Made at the first reading, which most forks do not live to see.
    stopwatch: Option<Stopwatch>,
    /// The reading at which the clocks began to follow that JVM.
    started: ClockReading,
    reading: ClockReading,
    read_at: Instant,
    received: VecDeque<u8>,
    line: Vec<u8>,
}

impl JvmProcess {
    pub(crate) fn start(command: &Command) -> Result<Self, Error> {
        Ok(Self {
            process: Some(command.start_aside()?),
            watched: None,
            stopwatch: None,
            started: ClockReading::default(),
            reading: ClockReading::default(),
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

    /// The clocks, at most one tick old.
    pub(crate) fn clock(&mut self) -> ClockReading {
        if self.read_at.elapsed() >= TICK {
            self.read_clock();
        }
        self.reading
    }

    fn read_clock(&mut self) {
        let before = std::mem::replace(&mut self.read_at, Instant::now());
        if let Some(stopwatch) = &mut self.stopwatch {
            self.reading = ClockReading {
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

    /// Asks for a retry if machine load may be why a test that began at `since` has just run out of
    /// its own time limit.
    pub(crate) fn retry(
        &mut self,
        since: ClockReading,
        attempt: Attempt,
        stretch: u32,
    ) -> Option<Retry> {
        self.read_clock();
        let is_reliable = self.reading.wall - since.wall >= RELIABLE_SAMPLE;
        let from = if is_reliable { since } else { self.started };
        let wall = self.reading.wall - from.wall;
        let share = match wall.is_zero() {
            true => 1.0,
            false => (self.reading.fair - from.fair).div_duration_f64(wall),
        };
        attempt.retry(stretch, share, is_reliable)
    }

    /// The next line, unless `limit` passes first.
    pub(crate) fn read_line(&mut self, limit: Duration) -> Result<JvmOutput, Error> {
        // The last reading may be from long ago, if the JVM has been waiting for work.
        let since = self.clock();
        loop {
            match self.read_line_briefly()? {
                JvmOutput::Silence if self.clock().fair - since.fair <= limit => {}
                output => return Ok(output),
            }
        }
    }

    /// The next line, if it comes before the clock is to be read again.
    pub(crate) fn read_line_briefly(&mut self) -> Result<JvmOutput, Error> {
        let left = TICK.saturating_sub(self.read_at.elapsed());
        self.read_line_within(left.max(Duration::from_millis(1)))
    }

    /// The next line, if it comes within `limit` on the wall clock.
    pub(crate) fn read_line_within(&mut self, limit: Duration) -> Result<JvmOutput, Error> {
        let deadline = Instant::now() + limit;
        loop {
            // Reading from memory cannot fail.
            let _ = self.received.read_until(b'\n', &mut self.line);
            if self.line.pop_if(|last| *last == b'\n').is_some() {
                let line = String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned();
                // A disk that someone else has filled is an error, and must not count against a
                // test.
                if let (Some(process), true) = (&mut self.process, suggests_full_disk(&line)) {
                    process.exceeded()?;
                }
                return Ok(JvmOutput::Line(line));
            }
            let Some(process) = &mut self.process else {
                return self.gone();
            };
            match process.receive(deadline)? {
                Event::Received(bytes) => self.received.extend(bytes),
                Event::Closed => return self.gone(),
                Event::Interrupted => return Err(Error::Interrupted),
                _ => return Ok(JvmOutput::Silence),
            }
        }
    }

    fn gone(&mut self) -> Result<JvmOutput, Error> {
        let Some(process) = self.process.take() else {
            return Err(Error::Measuring("the JVM has ended".into()));
        };
        let outcome = process.finish(Duration::from_secs(10))?;
        let output = outcome.output.text();
        let description = format!("the JVM {} {}", outcome.ending, output.trim());
        match outcome.ending {
            Ending::Interrupted => Err(Error::Interrupted),
            // SIGHUP, SIGINT, SIGBUS, SIGKILL and SIGTERM.
            Ending::Signaled(1 | 2 | 7 | 9 | 15) => {
                Ok(JvmOutput::Killed(description.trim().into()))
            }
            // A machine that is out of memory must never pass for a kill.
            Ending::Exited(1)
                if description.contains("insufficient memory for the Java Runtime") =>
            {
                Err(Error::Measuring(description.trim().into()))
            }
            _ => Ok(JvmOutput::Gone(description.trim().into())),
        }
    }
}

/// Whether a line may be due to a full disk. A test that cannot write does not always say so.
fn suggests_full_disk(line: &str) -> bool {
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
    let line = line.replace('\t', " ");
    Error::Measuring(format!("the test runner failed: {line}"))
}
