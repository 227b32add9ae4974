//! A running process tree: talking to it, draining it and ending it.

use std::collections::{HashSet, VecDeque};
use std::io::{ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};

use crate::bubblewrap::Sandbox;
use crate::census::Census;
use crate::cgroup::Cgroup;
use crate::cores::Pinned;
use crate::keeper::{self, Report};
use crate::seccomp::{AttachSockets, Guard};
use crate::watchdog::{Breach, Orders, Watchdog};
use crate::{Capture, Ending, Error, Limit, Outcome, Stopwatch, interrupted, proc};

/// The longest that an interrupt goes unnoticed.
const TICK: Duration = Duration::from_millis(50);
/// Beyond this much output, we read it on the tree's own cores and not on its rivals'.
const FLOOD: usize = 1 << 20;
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
    lifeline: Arc<PipeWriter>,
    /// `None` once the keeper, and so the tree, is gone.
    report: Option<PipeReader>,
    reported: Vec<u8>,
    output: Option<PipeReader>,
    captured: Capture,
    requests: Option<PipeWriter>,
    unsent: VecDeque<u8>,
    replies: Option<PipeReader>,
    buffer: Box<[u8]>,
    heard: usize,
    cores: Vec<usize>,
    pinned: Option<Pinned>,
    attach_sockets: Option<AttachSockets>,
    // Dropped in this order: a cgroup can only be removed once it is empty.
    watchdog: Watchdog,
    sandbox: Option<Sandbox>,
    cgroup: Arc<Cgroup>,
}

/// A tree that has just been started.
pub(crate) struct Parts {
    pub(crate) keeper: duct::Handle,
    pub(crate) lifeline: PipeWriter,
    pub(crate) report: PipeReader,
    pub(crate) output: PipeReader,
    pub(crate) conversation: Option<(PipeWriter, PipeReader)>,
    pub(crate) captured: Capture,
    pub(crate) cores: Vec<usize>,
    pub(crate) sandbox: Option<Sandbox>,
    pub(crate) cgroup: Cgroup,
    pub(crate) orders: Orders,
}

impl Process {
    pub(crate) fn new(parts: Parts) -> Result<Self, Error> {
        let Parts {
            keeper,
            mut report,
            output,
            conversation,
            sandbox,
            ..
        } = parts;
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
        let (lifeline, cgroup) = (Arc::new(parts.lifeline), Arc::new(parts.cgroup));
        let census = census(&keeper, sandbox.as_ref());
        let mut process = Self {
            keeper,
            program: i64::from_ne_bytes(program) as i32,
            started: Instant::now(),
            report: Some(report),
            reported: Vec::new(),
            output: Some(output),
            captured: parts.captured,
            requests,
            unsent: VecDeque::new(),
            replies,
            buffer: vec![0; CHUNK].into(),
            heard: 0,
            cores: parts.cores,
            pinned: None,
            attach_sockets: None,
            watchdog: Watchdog::new(parts.orders, census, cgroup.clone(), lifeline.clone()),
            lifeline,
            sandbox,
            cgroup,
        };
        process.watchdog.start()?;
        Ok(process)
    }

    pub(crate) fn guard_with(&mut self, guard: Guard) -> std::io::Result<()> {
        self.attach_sockets = Some(guard.start(census(&self.keeper, self.sandbox.as_ref()))?);
        Ok(())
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
                self.heard += bytes.len();
                return Ok(Event::Received(bytes.to_vec()));
            }
            if self.replies.is_none() || ended {
                return Ok(Event::Closed);
            }
        }
    }

    /// Ends the program's input.
    pub fn close_input(&mut self) {
        self.requests = None;
    }

    /// Waits for the tree to end, until the deadline or an interrupt, and says whether it has.
    pub fn await_end(&mut self, deadline: Instant) -> Result<bool, Error> {
        self.wait(Some(deadline))?;
        Ok(self.report.is_none())
    }

    /// Waits for the tree to end, for at most `limit` on a [`Stopwatch`] for all its processes.
    pub(crate) fn wait_fairly(&mut self, limit: Duration) -> Result<(), Error> {
        let mut stopwatch = self.stopwatch();
        while !self.await_end(Instant::now() + 2 * TICK)? && !interrupted() {
            let members = self.watchdog.members().into_iter();
            if stopwatch.elapsed_for(members.map(|member| member.pid)) >= limit {
                break;
            }
        }
        Ok(())
    }

    /// Starts a clock that stands still while the program waits for a core.
    pub fn stopwatch(&self) -> Stopwatch {
        Stopwatch::new(self.program)
    }

    /// The same for another process of the tree, given the id by which it knows itself.
    pub fn stopwatch_of_member(&self, own_id: i32) -> Option<Stopwatch> {
        self.member(own_id).map(Stopwatch::new)
    }

    /// Kills one process of the tree, given the id by which it knows itself.
    pub fn kill_member(&self, own_id: i32) {
        if let Some(pid) = self.member(own_id) {
            proc::signal(pid, Signal::KILL);
        }
    }

    fn member(&self, own_id: i32) -> Option<i32> {
        let mut pids = self.watchdog.members().into_iter().map(|member| member.pid);
        pids.find(|&pid| proc::own_id(pid) == Some(own_id))
    }

    /// The folder of [`crate::Containment::overlay`] as the tree sees it. It outlives the tree.
    pub fn take_overlay(&mut self) -> Option<OwnedFd> {
        self.sandbox.as_mut()?.overlay.take()
    }

    /// Does `work` while every process of the tree is stopped, so that its files stand still.
    pub fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        self.signal_group(Signal::STOP);
        let mut stopped = HashSet::new();
        // Until nobody is new, since one may fork between being seen and being stopped.
        for _ in 0..16 {
            let mut members = self.watchdog.members();
            members.retain(|member| stopped.insert(member.pid));
            members
                .iter()
                .for_each(|member| proc::signal(member.pid, Signal::STOP));
            if members.is_empty() {
                break;
            }
        }
        let result = work();
        for member in self.watchdog.members() {
            proc::signal(member.pid, Signal::CONT);
        }
        result
    }

    /// The limit that the tree has gone beyond, by a fresh look. If there is one, it is being killed.
    pub fn exceeded(&self) -> Result<Option<Limit>, Error> {
        match self.watchdog.inspect() {
            None => Ok(None),
            Some(Breach::Limit(limit)) => Ok(Some(limit)),
            Some(Breach::FullDisk(folder)) => Err(Error::FullDisk(folder)),
        }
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
        if reason.is_some() && !grace.is_zero() {
            self.tell_keeper(keeper::TERMINATE);
            self.wait(Some(Instant::now() + grace))?;
        }
        self.kill()?;
        // Bounded, in case a process that escaped a killed keeper still writes.
        for _ in 0..64 {
            self.captured.push(read(&mut self.output, &mut self.buffer));
        }
        let report = Report::decode(&self.reported);
        let status = ExitStatus::from_raw(report.as_ref().map_or(libc::SIGKILL, |r| r.wait_status));
        let own = status.code().map_or(
            Ending::Signaled(status.signal().unwrap_or(0)),
            Ending::Exited,
        );
        let peak = self.watchdog.peak_memory();
        let peak = peak.max(report.as_ref().map_or(0, |r| r.largest_process));
        let ending = match reason {
            Some(Ending::Interrupted) => Ending::Interrupted,
            _ => self
                .exceeded()?
                .map_or(reason.unwrap_or(own), Ending::OverLimit),
        };
        Ok(Outcome {
            ending,
            cpu: self.cgroup.cpu().or(report.map(|report| report.cpu)),
            peak_memory: (peak > 0).then_some(peak),
            output: std::mem::replace(&mut self.captured, Capture::new(0)),
        })
    }

    /// Returns once nothing of the tree is left.
    fn kill(&mut self) -> Result<(), Error> {
        self.tell_keeper(keeper::KILL);
        // Only afterwards, or a program in mid-sentence would die of SIGPIPE.
        let _replies = self.replies.take();
        while self.report.is_some() {
            // Outside a sandbox the tree can stop its keeper.
            for keeper in self.keeper.pids() {
                proc::signal(keeper as i32, Signal::CONT);
            }
            self.step(None, false)?;
        }
        self.watchdog.dismiss();
        // It can kill it too, and then those that we know of are ours to end.
        if self.reported.is_empty() {
            self.signal_group(Signal::KILL);
            self.paused(|| {
                let members = self.watchdog.members().into_iter();
                members.for_each(|member| proc::signal(member.pid, Signal::KILL));
            });
        }
        Ok(())
    }

    fn tell_keeper(&self, order: u8) {
        // If the keeper has just gone, there is nobody to ask.
        let _ = (&*self.lifeline).write(&[order]);
    }

    fn signal_group(&self, signal: Signal) {
        // Once the keeper has reported, the id may be somebody else's.
        if let (Some(group), true) = (Pid::from_raw(self.program), self.reported.is_empty()) {
            let _ = rustix::process::kill_process_group(group, signal);
        }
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
        let output = read(&mut self.output, &mut self.buffer);
        self.heard += output.len();
        self.captured.push(output);
        self.reported
            .extend(read(&mut self.report, &mut self.buffer));
        if self.heard > FLOOD && self.pinned.is_none() && !self.cores.is_empty() {
            self.pinned = Pinned::to(&self.cores);
        }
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
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.kill();
        // Waiting means that the caller may remove the tree's files.
        let _ = self.keeper.wait();
    }
}

fn census(keeper: &duct::Handle, sandbox: Option<&Sandbox>) -> Census {
    let keepers = keeper.pids().into_iter().map(|pid| pid as i32);
    Census::below(keepers.chain(sandbox.and_then(Sandbox::init)).collect())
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
