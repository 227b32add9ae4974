//! The keeper: a subreaper between the harness and the program, which outlives either to end the tree.
//!
//! It is the forked child itself, which forks again and never calls `exec`, so no helper binary has
//! to be found. The harness has threads, so nothing here may allocate or take a lock.

#![expect(
    unsafe_code,
    reason = "forking and signal masks have no safe interface"
)]

use std::io;
use std::mem::zeroed;
use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::ptr::null_mut;
use std::time::Duration;

use crate::proc;

/// How often the keeper looks again for a process that will not die, a millisecond apart.
const SWEEPS: u32 = 10_000;

/// How many bytes a keeper writes in its life.
pub(crate) const SPOKEN: usize = 32;

/// The descriptors that the child needs, by their numbers in the harness.
#[derive(Clone, Copy)]
pub(crate) struct Wiring {
    /// A byte on it asks for SIGTERM; its end, for SIGKILL.
    pub(crate) lifeline: RawFd,
    /// Gets the program's id at the start and a [`Report`] at the end, as native 64-bit words.
    pub(crate) report: RawFd,
    /// Left open for the program.
    pub(crate) inherited: Option<[RawFd; 2]>,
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
pub(crate) fn install(command: &mut std::process::Command, wiring: Wiring) {
    // SAFETY: `split` makes only async-signal-safe calls.
    unsafe { command.pre_exec(move || split(wiring)) };
}

/// Returns in the process that will become the program, and never in the keeper.
fn split(wiring: Wiring) -> io::Result<()> {
    // SAFETY: system calls on local values, in a process with one thread.
    unsafe {
        let (mut all, mut before) = (zeroed(), zeroed());
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, &mut before);
        // A session of its own keeps the terminal's Ctrl-C, and signals to our group, away.
        if libc::setsid() < 0 || libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) < 0 {
            return Err(io::Error::last_os_error());
        }
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                libc::setpgid(0, 0);
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                for fd in wiring.inherited.into_iter().flatten() {
                    libc::fcntl(fd, libc::F_SETFD, 0);
                }
                libc::sigprocmask(libc::SIG_SETMASK, &before, null_mut());
                Ok(())
            }
            program => keep(program, wiring),
        }
    }
}

fn keep(program: i32, wiring: Wiring) -> ! {
    // SAFETY: system calls on local values; the closed descriptors are never used again.
    unsafe {
        // Under the harness's name, `pkill` would take the keeper with it.
        libc::prctl(libc::PR_SET_NAME, c"tree-keeper".as_ptr());
        libc::setpgid(program, program);
        send(wiring.report, &[program.into()]);
        close_all_but([wiring.lifeline, wiring.report]);

        let mut status = None;
        watch(program, wiring.lifeline, &mut status);
        sweep(program, &mut status);

        let (mut tree, mut own): (libc::rusage, libc::rusage) = (zeroed(), zeroed());
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut tree);
        libc::getrusage(libc::RUSAGE_SELF, &mut own);
        let micros = |time: libc::timeval| time.tv_sec * 1_000_000 + time.tv_usec;
        // The program's peak includes its moment as a copy of the harness, which ours measures.
        let largest = if tree.ru_maxrss > own.ru_maxrss {
            tree.ru_maxrss * 1024
        } else {
            0
        };
        let status = status.unwrap_or(libc::SIGKILL).into();
        send(
            wiring.report,
            &[
                status,
                micros(tree.ru_utime) + micros(tree.ru_stime),
                largest,
            ],
        );
        libc::_exit(0)
    }
}

/// Waits until the program has exited or the lifeline has closed.
fn watch(program: i32, lifeline: RawFd, status: &mut Option<i32>) {
    // SAFETY: system calls on local values, with their true sizes.
    unsafe {
        let mut child_signal = zeroed();
        libc::sigemptyset(&mut child_signal);
        libc::sigaddset(&mut child_signal, libc::SIGCHLD);
        let signals = libc::signalfd(-1, &child_signal, 0);
        let mut buffer = [0_u8; 1024];
        while reap(program, status) && status.is_none() {
            let mut fds = [lifeline, signals].map(|fd| libc::pollfd {
                fd,
                events: libc::POLLIN,
                revents: 0,
            });
            libc::poll(fds.as_mut_ptr(), 2, 1000);
            if fds[1].revents != 0 {
                libc::read(signals, buffer.as_mut_ptr().cast(), buffer.len());
            }
            if fds[0].revents != 0 {
                if libc::read(lifeline, buffer.as_mut_ptr().cast(), 1) <= 0 {
                    return;
                }
                libc::kill(-program, libc::SIGTERM);
            }
        }
    }
}

/// Kills the tree. Those who left the group become our children as their parents die.
fn sweep(program: i32, status: &mut Option<i32>) {
    // SAFETY: plain system calls. An unreaped child's id cannot have been given to another process.
    unsafe {
        libc::kill(-program, libc::SIGKILL);
        let keeper = libc::getpid();
        for _ in 0..SWEEPS {
            if !reap(program, status) {
                return;
            }
            proc::each(|entry| {
                if entry.parent == keeper {
                    // Its group too: one by one, a chain of forks could stay ahead of us.
                    let group = libc::getpgid(entry.pid);
                    libc::kill(
                        if group > 0 && group != keeper {
                            -group
                        } else {
                            entry.pid
                        },
                        libc::SIGKILL,
                    );
                }
            });
            libc::poll(null_mut(), 0, 1);
        }
    }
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

/// Without an `exec` we would hold every pipe of the harness open, other trees' lifelines included.
fn close_all_but([a, b]: [RawFd; 2]) {
    let (low, high) = (a.min(b), a.max(b));
    for (first, last) in [(0, low - 1), (low + 1, high - 1), (high + 1, RawFd::MAX)] {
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
