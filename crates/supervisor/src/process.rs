//! A running process tree: talking to it, draining it and ending it, all on the caller's thread.

use std::collections::VecDeque;
use std::io::{ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};

use crate::keeper::Report;
use crate::{Capture, Ending, Error, Outcome, Stopwatch, interrupted, proc};

/// The longest that an interrupt goes unnoticed.
const TICK: Duration = Duration::from_millis(50);
const MEMORY_INTERVAL: Duration = Duration::from_millis(100);
const CHUNK: usize = 64 * 1024;

/// What a wait for the program's next words brought.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The next piece of the conversation.
    Received(Vec<u8>),
    /// The program closed its side of the conversation, or ended.
    Closed,
    /// The deadline passed.
    Deadline,
    /// See [`crate::interrupted`].
    Interrupted,
}

/// A running process tree. Dropping it kills the tree.
#[derive(Debug)]
pub struct Process {
    keeper: duct::Handle,
    program: i32,
    started: Instant,
    lifeline: Option<PipeWriter>,
    /// `None` once the keeper, and so the tree, is gone.
    report: Option<PipeReader>,
    reported: Vec<u8>,
    output: Option<PipeReader>,
    captured: Capture,
    requests: Option<PipeWriter>,
    unsent: VecDeque<u8>,
    replies: Option<PipeReader>,
    buffer: Box<[u8]>,
    peak_memory: u64,
    next_sample: Instant,
}

impl Process {
    pub(crate) fn new(
        keeper: duct::Handle,
        lifeline: PipeWriter,
        mut report: PipeReader,
        output: PipeReader,
        conversation: Option<(PipeWriter, PipeReader)>,
        captured: Capture,
    ) -> Result<Self, Error> {
        let mut program = [0; 8];
        report.read_exact(&mut program)?;
        let (requests, replies) = conversation.unzip();
        let ends = [
            requests.as_ref().map(AsFd::as_fd),
            replies.as_ref().map(AsFd::as_fd),
        ];
        for fd in ends
            .into_iter()
            .flatten()
            .chain([report.as_fd(), output.as_fd()])
        {
            rustix::io::ioctl_fionbio(fd, true)?;
        }
        let started = Instant::now();
        Ok(Self {
            keeper,
            program: i64::from_ne_bytes(program) as i32,
            started,
            lifeline: Some(lifeline),
            report: Some(report),
            reported: Vec::new(),
            output: Some(output),
            captured,
            requests,
            unsent: VecDeque::new(),
            replies,
            buffer: vec![0; CHUNK].into(),
            peak_memory: 0,
            next_sample: started + MEMORY_INTERVAL,
        })
    }

    /// Sends `bytes` without blocking. What does not fit in the pipe goes during later waits.
    pub fn send(&mut self, bytes: &[u8]) {
        self.unsent.extend(bytes);
        self.flush();
    }

    /// Waits for the next piece of the conversation.
    pub fn receive(&mut self, deadline: Instant) -> Result<Event, Error> {
        loop {
            if interrupted() {
                return Ok(Event::Interrupted);
            }
            // Before reading, or a program that never stops talking would never be late.
            if Instant::now() >= deadline {
                return Ok(Event::Deadline);
            }
            let ended = self.report.is_none();
            self.step(Some(deadline), ended)?;
            let bytes = read(&mut self.replies, &mut self.buffer);
            if !bytes.is_empty() {
                return Ok(Event::Received(bytes.to_vec()));
            }
            if self.replies.is_none() || ended {
                return Ok(Event::Closed);
            }
        }
    }

    /// Starts a clock that stands still while the program waits for a core.
    pub fn stopwatch(&self) -> Stopwatch {
        Stopwatch::new(self.program)
    }

    /// Closes the program's input, gives it `patience` to exit by itself, and ends the tree.
    pub fn finish(mut self, patience: Duration) -> Result<Outcome, Error> {
        self.requests = None;
        self.wait(Some(Instant::now() + patience))?;
        self.stop(Ending::Stopped, Duration::ZERO)
    }

    /// Ends a tree whose time is up: SIGTERM to the program's group, and after `grace`, SIGKILL.
    pub fn stop_over_budget(self, grace: Duration) -> Result<Outcome, Error> {
        let after = self.started.elapsed();
        self.stop(Ending::OverBudget { after }, grace)
    }

    /// Waits for the tree to end, throwing the conversation away.
    pub(crate) fn wait(&mut self, deadline: Option<Instant>) -> Result<(), Error> {
        while self.report.is_some()
            && !interrupted()
            && deadline.is_none_or(|at| Instant::now() < at)
        {
            self.step(deadline, false)?;
            read(&mut self.replies, &mut self.buffer);
        }
        Ok(())
    }

    fn stop(mut self, reason: Ending, grace: Duration) -> Result<Outcome, Error> {
        // The reason is settled before any signal, which would otherwise look like a crash.
        let reason = self.report.is_some().then(|| {
            if interrupted() {
                Ending::Interrupted
            } else {
                reason
            }
        });
        if let (Some(_), Some(lifeline), false) = (reason, &mut self.lifeline, grace.is_zero()) {
            // If the keeper has just gone, there is nobody to ask.
            let _ = lifeline.write(b"T");
            self.wait(Some(Instant::now() + grace))?;
        }
        (self.lifeline, self.replies) = (None, None);
        while self.report.is_some() {
            self.step(None, false)?;
        }
        // Bounded, in case a process that escaped a killed keeper still writes.
        for _ in 0..64 {
            self.captured.push(read(&mut self.output, &mut self.buffer));
        }
        let report = Report::decode(&self.reported);
        if let (None, Some(group)) = (&report, Pid::from_raw(self.program)) {
            let _ = rustix::process::kill_process_group(group, Signal::KILL);
        }
        let status = ExitStatus::from_raw(report.as_ref().map_or(libc::SIGKILL, |r| r.wait_status));
        let own = status.code().map_or(
            Ending::Signaled(status.signal().unwrap_or(0)),
            Ending::Exited,
        );
        let peak = self
            .peak_memory
            .max(report.as_ref().map_or(0, |r| r.largest_process));
        Ok(Outcome {
            ending: reason.unwrap_or(own),
            cpu: report.map(|report| report.cpu),
            peak_memory: (peak > 0).then_some(peak),
            output: std::mem::replace(&mut self.captured, Capture::new(0)),
        })
    }

    /// Sleeps until a pipe is ready, unless `at_once`, and serves all of them but the replies.
    fn step(&mut self, deadline: Option<Instant>, at_once: bool) -> Result<(), Error> {
        let readers = [&self.report, &self.output, &self.replies];
        let mut fds: Vec<_> = readers
            .into_iter()
            .flatten()
            .map(|fd| PollFd::new(fd, PollFlags::IN))
            .collect();
        if let (Some(requests), false) = (&self.requests, self.unsent.is_empty()) {
            fds.push(PollFd::new(requests, PollFlags::OUT));
        }
        let left = deadline.map_or(TICK, |at| {
            at.saturating_duration_since(Instant::now()).min(TICK)
        });
        let timeout = Timespec {
            tv_sec: 0,
            tv_nsec: if at_once {
                0
            } else {
                left.subsec_nanos().into()
            },
        };
        match rustix::event::poll(&mut fds, Some(&timeout)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(cause) => return Err(cause.into()),
        }
        self.flush();
        self.captured.push(read(&mut self.output, &mut self.buffer));
        self.reported
            .extend(read(&mut self.report, &mut self.buffer));
        self.sample_memory();
        Ok(())
    }

    fn flush(&mut self) {
        let Some(requests) = &mut self.requests else {
            return self.unsent.clear();
        };
        if self.unsent.is_empty() {
            return;
        }
        match requests.write(self.unsent.make_contiguous()) {
            Ok(sent) => drop(self.unsent.drain(..sent)),
            Err(cause)
                if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(_) => self.requests = None,
        }
    }

    fn sample_memory(&mut self) {
        let now = Instant::now();
        if let (true, Some(&keeper)) = (now >= self.next_sample, self.keeper.pids().first()) {
            self.peak_memory = self.peak_memory.max(proc::resident_below(keeper as i32));
            // On a machine with thousands of processes, sampling must stay a small share of a core.
            self.next_sample =
                now + (now.elapsed() * 100).clamp(MEMORY_INTERVAL, MEMORY_INTERVAL * 10);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.lifeline = None;
        // Waiting means that the caller may remove the tree's files.
        let _ = self.keeper.wait();
    }
}

/// Reads what is there, and closes the pipe at its end.
fn read<'a>(pipe: &mut Option<PipeReader>, buffer: &'a mut [u8]) -> &'a [u8] {
    match pipe.as_mut().map(|pipe| pipe.read(buffer)) {
        Some(Ok(length @ 1..)) => return &buffer[..length],
        Some(Err(cause))
            if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
        _ => *pipe = None,
    }
    &[]
}
