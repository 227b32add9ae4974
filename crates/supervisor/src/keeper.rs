//! The keeper: a subreaper between the harness and the program, which outlives either to end the tree.
//!
//! It is the forked child itself, which forks again and never calls `exec`, so no helper binary has
//! to be found. The harness has threads, so nothing here may allocate or take a lock.

#![expect(
    unsafe_code,
    reason = "forking and signal masks have no safe interface"
)]

use std::ffi::CString;
use std::io;
use std::mem::zeroed;
use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;

use crate::proc;
use crate::restrictions::Restrictions;
use crate::syscall::checked;

/// How often the keeper looks again for a process that will not die, a millisecond apart.
const KILL_ATTEMPTS: u32 = 10_000;

/// On the control pipe: send SIGTERM to the program's group.
pub(crate) const TERMINATE: u8 = b'T';
/// On the control pipe: kill the tree. The pipe closing, as when the harness dies, means the same.
pub(crate) const KILL: u8 = b'K';

/// Added to `errno` when our set-up failed, to tell that from a failure of the program's `exec`.
pub(crate) const SETUP_ERRNO_OFFSET: i32 = 10_000;

/// What the child needs, with descriptors by their numbers in the harness.
#[derive(Clone)]
pub(crate) struct KeeperSetup {
    /// Carries [`TERMINATE`] and [`KILL`] from the harness.
    pub(crate) control: RawFd,
    /// Gets the program's id at the start and a [`Report`] at the end, as native 64-bit words.
    pub(crate) report: RawFd,
    /// Left open for the program.
    pub(crate) inherited: Option<[RawFd; 2]>,
    pub(crate) dir: Option<CString>,
    /// A pidfd of the sandbox's process 1, and the flags of the namespaces to join.
    pub(crate) sandbox: Option<(RawFd, i32)>,
    /// Cgroup folders, by parent and name, which the keeper removes if the harness has died.
    pub(crate) cgroups: Vec<(RawFd, CString)>,
    pub(crate) restrictions: Option<Arc<Restrictions>>,
}

/// What the keeper says once the tree is gone.
pub(crate) struct Report {
    pub(crate) wait_status: i32,
    pub(crate) cpu: Duration,
    /// In bytes, or 0 if unknown.
    pub(crate) largest_process: u64,
}

impl Report {
    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        let ([status, cpu, largest], []) = bytes.as_chunks() else {
            return None;
        };
        Some(Self {
            wait_status: i64::from_ne_bytes(*status) as i32,
            cpu: Duration::from_micros(u64::from_ne_bytes(*cpu)),
            largest_process: u64::from_ne_bytes(*largest),
        })
    }
}

/// Makes `command` start beneath a keeper.
pub(crate) fn install(command: &mut std::process::Command, setup: KeeperSetup) {
    let mut kept = vec![setup.control, setup.report];
    kept.extend(setup.sandbox.map(|(pidfd, _)| pidfd));
    kept.extend(setup.cgroups.iter().map(|&(parent, _)| parent));
    kept.sort_unstable();
    let as_setup_error = |cause: io::Error| {
        io::Error::from_raw_os_error(SETUP_ERRNO_OFFSET + cause.raw_os_error().unwrap_or(0))
    };
    // SAFETY: `fork_program` makes only async-signal-safe calls.
    unsafe { command.pre_exec(move || fork_program(&setup, &kept).map_err(as_setup_error)) };
}

/// Many kernels share the cores between sessions first, so a new session would undo `nice`.
fn keep_niceness() {
    // SAFETY: system calls on local values.
    unsafe {
        let nice = libc::getpriority(libc::PRIO_PROCESS, 0);
        if nice > 0 {
            let digits = [b'0' + nice as u8 / 10, b'0' + nice as u8 % 10];
            let text = &digits[usize::from(nice < 10)..];
            let file = libc::open(c"/proc/self/autogroup".as_ptr(), libc::O_WRONLY);
            libc::write(file, text.as_ptr().cast(), text.len());
            libc::close(file);
        }
    }
}

/// Returns in the process that will become the program, and never in the keeper.
fn fork_program(setup: &KeeperSetup, kept: &[RawFd]) -> io::Result<()> {
    // SAFETY: system calls on local values, in a process with one thread.
    unsafe {
        let mut all = zeroed();
        let mut before = zeroed();
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, &mut before);
        // A session of its own keeps the terminal's Ctrl-C, and signals to our group, away.
        checked(libc::setsid())?;
        keep_niceness();
        checked(libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1))?;
        // Only children enter a PID namespace, so the program cannot see or signal its keeper.
        if let Some((pidfd, namespaces)) = setup.sandbox {
            checked(libc::setns(pidfd, namespaces))?;
        }
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                libc::setpgid(0, 0);
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                for fd in setup.inherited.into_iter().flatten() {
                    libc::fcntl(fd, libc::F_SETFD, 0);
                }
                setup
                    .restrictions
                    .as_deref()
                    .map_or(Ok(()), Restrictions::apply)?;
                // The working directory can only be entered once the mounts are the sandbox's.
                if let Some(dir) = &setup.dir {
                    rustix::process::chdir(dir.as_c_str())?;
                }
                libc::sigprocmask(libc::SIG_SETMASK, &before, null_mut());
                Ok(())
            }
            program => run_keeper(program, setup, kept),
        }
    }
}

/// The keeper's whole life: waits, kills the tree, sends a [`Report`] and exits.
fn run_keeper(program: i32, setup: &KeeperSetup, kept: &[RawFd]) -> ! {
    // SAFETY: system calls on local values; the closed descriptors are never used again.
    unsafe {
        // Under the harness's name, `pkill` would take the keeper with it.
        libc::prctl(libc::PR_SET_NAME, c"tree-keeper".as_ptr());
        libc::setpgid(program, program);
        send(setup.report, &[program.into()]);
        close_all_but(kept);

        let mut status = None;
        wait_for_end(program, setup.control, &mut status);
        libc::kill(-program, libc::SIGKILL);
        let cpu = match setup.sandbox {
            Some((init, _)) => kill_sandbox(init, program, &mut status),
            None => kill_tree(program, &mut status),
        };
        // The control pipe has closed, so the harness is not there to remove the cgroups.
        if is_ready(setup.control, 0, 0) {
            for (parent, name) in &setup.cgroups {
                libc::unlinkat(*parent, name.as_ptr(), libc::AT_REMOVEDIR);
            }
        }

        let tree = usage(libc::RUSAGE_CHILDREN);
        let own = usage(libc::RUSAGE_SELF);
        // Before its `exec` the program was a copy of the harness, as the keeper still is. So its
        // peak means something only if it is above the keeper's.
        let largest = if tree.ru_maxrss > own.ru_maxrss {
            tree.ru_maxrss * 1024
        } else {
            0
        };
        let status = status.unwrap_or(libc::SIGKILL).into();
        send(setup.report, &[status, cpu, largest]);
        libc::_exit(0)
    }
}

/// Waits until the program has exited or the tree is to be killed.
fn wait_for_end(program: i32, control: RawFd, status: &mut Option<i32>) {
    // SAFETY: system calls on local values, with their true sizes.
    unsafe {
        let mut child_signal = zeroed();
        libc::sigemptyset(&mut child_signal);
        libc::sigaddset(&mut child_signal, libc::SIGCHLD);
        let signals = libc::signalfd(-1, &child_signal, 0);
        let mut buffer = [0_u8; 1024];
        while reap(program, status) && status.is_none() {
            let mut fds = [control, signals].map(|fd| libc::pollfd {
                fd,
                events: libc::POLLIN,
                revents: 0,
            });
            libc::poll(fds.as_mut_ptr(), 2, 1000);
            if fds[1].revents != 0 {
                libc::read(signals, buffer.as_mut_ptr().cast(), buffer.len());
            }
            if fds[0].revents != 0 {
                if libc::read(control, buffer.as_mut_ptr().cast(), 1) <= 0 || buffer[0] != TERMINATE
                {
                    return;
                }
                libc::kill(-program, libc::SIGTERM);
            }
        }
    }
}

/// Kills the tree, and returns its CPU time in microseconds. Processes that left the program's
/// group become the keeper's children as their parents die.
fn kill_tree(program: i32, status: &mut Option<i32>) -> i64 {
    // SAFETY: plain system calls. An unreaped child's id cannot have been given to another process.
    unsafe {
        let keeper = libc::getpid();
        for _ in 0..KILL_ATTEMPTS {
            if !reap(program, status) {
                break;
            }
            proc::each(|listed| {
                if listed.read().is_some_and(|stat| stat.parent == keeper) {
                    // Its group too: one by one, a chain of forks could stay ahead of us.
                    let group = libc::getpgid(listed.pid);
                    let whole = group > 0 && group != keeper;
                    libc::kill(if whole { -group } else { listed.pid }, libc::SIGKILL);
                }
            });
            libc::poll(null_mut(), 0, 1);
        }
    }
    reaped_micros()
}

/// Kills the sandbox's process 1, and with it the tree, whose CPU time it returns.
fn kill_sandbox(init: RawFd, program: i32, status: &mut Option<i32>) -> i64 {
    // The kernel drops the CPU time of processes that die with their namespace, so read it first.
    // Inside the sandbox, `/proc` lists exactly those processes.
    let ticks = |wanted: fn(i32) -> bool| {
        let mut ticks = 0;
        proc::each(|listed| {
            let stat = wanted(listed.pid).then(|| listed.read()).flatten();
            ticks += stat.map_or(0, |stat| stat.ticks);
        });
        ticks
    };
    let mut total = 0;
    // Count again if process 1 reaped a process meanwhile, whose time we may have missed.
    for _ in 0..3 {
        let before = ticks(|pid| pid == 1);
        total = before + ticks(|pid| pid != 1);
        if before == ticks(|pid| pid == 1) {
            break;
        }
    }
    // SAFETY: it reads a constant. Before Linux 6.4 rustix would ask `/proc/self`, which is gone.
    let per_second = unsafe { libc::sysconf(libc::_SC_CLK_TCK) };
    let cpu = reaped_micros() + total as i64 * 1_000_000 / per_second;
    // SAFETY: a system call without pointers but a null one.
    unsafe {
        libc::syscall(
            libc::SYS_pidfd_send_signal,
            init,
            libc::SIGKILL,
            null_mut::<u8>(),
            0,
        )
    };
    // Process 1 is the last to go, and waits for us to reap the program.
    for _ in 0..KILL_ATTEMPTS {
        reap(program, status);
        if is_ready(init, libc::POLLIN, 1) {
            break;
        }
    }
    cpu
}

/// Whether `events` occur, or the other end closes, within `milliseconds`.
fn is_ready(fd: RawFd, events: i16, milliseconds: i32) -> bool {
    let mut request = libc::pollfd {
        fd,
        events,
        revents: 0,
    };
    // SAFETY: the pointer is to one local value.
    unsafe { libc::poll(&mut request, 1, milliseconds) > 0 }
}

fn usage(whose: i32) -> libc::rusage {
    // SAFETY: zeroes are a valid `rusage`, and the pointer is to it.
    unsafe {
        let mut usage = zeroed();
        libc::getrusage(whose, &mut usage);
        usage
    }
}

fn reaped_micros() -> i64 {
    let reaped = usage(libc::RUSAGE_CHILDREN);
    let micros = |time: libc::timeval| time.tv_sec * 1_000_000 + time.tv_usec;
    micros(reaped.ru_utime) + micros(reaped.ru_stime)
}

/// Collects the children that have ended, and says whether any is left.
fn reap(program: i32, status: &mut Option<i32>) -> bool {
    loop {
        let mut ended = 0;
        // SAFETY: the pointer is to a local value.
        match unsafe { libc::waitpid(-1, &mut ended, libc::WNOHANG | libc::__WALL) } {
            -1 => return false,
            0 => return true,
            pid if pid == program => *status = Some(ended),
            _ => {}
        }
    }
}

fn send(fd: RawFd, words: &[i64]) {
    // SAFETY: the pointer and the size are those of `words`.
    unsafe { libc::write(fd, words.as_ptr().cast(), size_of_val(words)) };
}

/// Without an `exec` we would hold every pipe of the harness open, other trees' control pipes too.
fn close_all_but(sorted: &[RawFd]) {
    let firsts = [0].into_iter().chain(sorted.iter().map(|fd| fd + 1));
    let lasts = sorted.iter().map(|fd| fd - 1).chain([RawFd::MAX]);
    for (first, last) in firsts.zip(lasts) {
        // SAFETY: the keeper never returns to the code that owns these descriptors.
        unsafe {
            if first <= last && libc::syscall(libc::SYS_close_range, first, last, 0) < 0 {
                // Kernels before 5.9.
                let limit = libc::sysconf(libc::_SC_OPEN_MAX).min(1 << 20) as RawFd;
                for fd in first..=last.min(limit) {
                    libc::close(fd);
                }
            }
        }
    }
}
