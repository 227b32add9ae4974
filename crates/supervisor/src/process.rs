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
use crate::cgroup::Cgroup;
use crate::cores::PinnedThread;
use crate::keeper::{self, Report};
use crate::members::TreeMembers;
use crate::seccomp::{AttachSockets, Monitor};
use crate::watchdog::{Violation, Watchdog, WatchedLimits};
use crate::{Capture, Ending, Error, Limit, Outcome, Stopwatch, interrupted, proc};

/// The longest that an interrupt goes unnoticed.
const TICK: Duration = Duration::from_millis(50);
/// Beyond this much output, we read it on the tree's own cores, so as not to slow other trees.
const MUCH_OUTPUT: usize = 1 << 20;
const CHUNK: usize = 64 * 1024;

/// The result of [`Process::receive`].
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
    control: Arc<PipeWriter>,
    /// `None` once the keeper, and so the tree, is gone.
    report: Option<PipeReader>,
    reported: Vec<u8>,
    output: Option<PipeReader>,
    captured: Capture,
    requests: Option<PipeWriter>,
    unsent: VecDeque<u8>,
    replies: Option<PipeReader>,
    buffer: Box<[u8]>,
    bytes_read: usize,
    cores: Vec<usize>,
    pinned: Option<PinnedThread>,
    attach_sockets: Option<AttachSockets>,
    // Dropped in this request: a cgroup can only be removed once it is empty.
    watchdog: Watchdog,
    sandbox: Option<Sandbox>,
    cgroup: Arc<Cgroup>,
}

/// A tree that has just been started.
pub(crate) struct SpawnedTree {
    pub(crate) keeper: duct::Handle,
    pub(crate) control: PipeWriter,
    pub(crate) report: PipeReader,
    pub(crate) output: PipeReader,
    pub(crate) requests: Option<PipeWriter>,
    pub(crate) replies: Option<PipeReader>,
    pub(crate) captured: Capture,
    pub(crate) cores: Vec<usize>,
    pub(crate) sandbox: Option<Sandbox>,
    pub(crate) cgroup: Cgroup,
    pub(crate) watched: WatchedLimits,
}

impl Process {
    pub(crate) fn new(tree: SpawnedTree) -> Result<Self, Error> {
        let SpawnedTree {
            keeper,
            mut report,
            output,
            requests,
            replies,
            sandbox,
            ..
        } = tree;
        let mut program = [0; 8];
        report.read_exact(&mut program)?;
        let readers = [&report, &output].into_iter().chain(&replies);
        for fd in readers
            .map(AsFd::as_fd)
            .chain(requests.as_ref().map(AsFd::as_fd))
        {
            rustix::io::ioctl_fionbio(fd, true)?;
        }
        let control = Arc::new(tree.control);
        let cgroup = Arc::new(tree.cgroup);
        let members = members_below(&keeper, sandbox.as_ref());
        let mut process = Self {
            keeper,
            program: i64::from_ne_bytes(program) as i32,
            started: Instant::now(),
            report: Some(report),
            reported: Vec::new(),
            output: Some(output),
            captured: tree.captured,
            requests,
            unsent: VecDeque::new(),
            replies,
            buffer: vec![0; CHUNK].into(),
            bytes_read: 0,
            cores: tree.cores,
            pinned: None,
            attach_sockets: None,
            watchdog: Watchdog::new(tree.watched, members, cgroup.clone(), control.clone()),
            control,
            sandbox,
            cgroup,
        };
        process.watchdog.start()?;
        Ok(process)
    }

    pub(crate) fn start_monitor(&mut self, monitor: Monitor) -> std::io::Result<()> {
        let members = members_below(&self.keeper, self.sandbox.as_ref());
        self.attach_sockets = Some(monitor.start(members)?);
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
            // Checked before reading, or endless output would keep the deadline from passing.
            if Instant::now() >= deadline {
                return Ok(Event::Deadline);
            }
            let ended = self.report.is_none();
            self.poll_pipes(Some(deadline), ended)?;
            let bytes = read(&mut self.replies, &mut self.buffer);
            if !bytes.is_empty() {
                self.bytes_read += bytes.len();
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

    /// A stopwatch for another process of the tree, given the id by which it knows itself.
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
        // Repeat until no process is new, since one may fork between being listed and being stopped.
        for _ in 0..16 {
            let mut members = self.watchdog.members();
            members.retain(|member| stopped.insert(member.pid));
            for member in &members {
                proc::signal(member.pid, Signal::STOP);
            }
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

    /// Measures the tree now, and returns the limit that it has gone beyond. It is then being killed.
    pub fn exceeded(&self) -> Result<Option<Limit>, Error> {
        match self.watchdog.inspect() {
            None => Ok(None),
            Some(Violation::Limit(limit)) => Ok(Some(limit)),
            Some(Violation::FullDisk(folder)) => Err(Error::FullDisk(folder)),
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
            self.poll_pipes(deadline, false)?;
            read(&mut self.replies, &mut self.buffer);
        }
        Ok(())
    }

    fn stop(mut self, reason: Ending, grace: Duration) -> Result<Outcome, Error> {
        // The reason is settled before any signal, which would otherwise look like a crash.
        let reason = if interrupted() {
            Ending::Interrupted
        } else {
            reason
        };
        let reason = self.report.is_some().then_some(reason);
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
        // Kept open until the tree is gone, or a program that is writing would die of SIGPIPE.
        let _replies = self.replies.take();
        while self.report.is_some() {
            // Outside a sandbox the tree can stop its keeper.
            for keeper in self.keeper.pids() {
                proc::signal(keeper as i32, Signal::CONT);
            }
            self.poll_pipes(None, false)?;
        }
        self.watchdog.stop();
        // The tree can also kill its keeper. Then we kill the processes that we know of ourselves.
        if self.reported.is_empty() {
            self.signal_group(Signal::KILL);
            self.paused(|| {
                let members = self.watchdog.members().into_iter();
                members.for_each(|member| proc::signal(member.pid, Signal::KILL));
            });
        }
        Ok(())
    }

    fn tell_keeper(&self, request: u8) {
        // If the keeper has just gone, there is nobody to ask.
        let _ = (&*self.control).write(&[request]);
    }

    fn signal_group(&self, signal: Signal) {
        // Once the keeper has reported, the group's id may have been given to another process.
        if let (Some(group), true) = (Pid::from_raw(self.program), self.reported.is_empty()) {
            let _ = rustix::process::kill_process_group(group, signal);
        }
    }

    /// Sleeps until a pipe is ready, unless `at_once`, and serves all of them but the replies.
    fn poll_pipes(&mut self, deadline: Option<Instant>, at_once: bool) -> Result<(), Error> {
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
        let wait = if at_once { Duration::ZERO } else { left };
        let timeout = Timespec {
            tv_sec: 0,
            tv_nsec: wait.subsec_nanos().into(),
        };
        match rustix::event::poll(&mut fds, Some(&timeout)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(cause) => return Err(cause.into()),
        }
        self.flush();
        let output = read(&mut self.output, &mut self.buffer);
        self.bytes_read += output.len();
        self.captured.push(output);
        self.reported
            .extend(read(&mut self.report, &mut self.buffer));
        if self.bytes_read > MUCH_OUTPUT && self.pinned.is_none() && !self.cores.is_empty() {
            self.pinned = PinnedThread::to(&self.cores);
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

fn members_below(keeper: &duct::Handle, sandbox: Option<&Sandbox>) -> TreeMembers {
    let keepers = keeper.pids().into_iter().map(|pid| pid as i32);
    TreeMembers::below(keepers.chain(sandbox.and_then(Sandbox::init)).collect())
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
