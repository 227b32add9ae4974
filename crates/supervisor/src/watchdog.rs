//! Threads that measure a tree and have it killed at a limit, whatever its caller is busy with.

use std::io::{self, PipeWriter, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;

use crate::active::ActiveLayers;
use crate::cgroup::Cgroup;
use crate::members::TreeMembers;
use crate::meter::{self, Usage};
use crate::proc::{self, ProcessStat};
use crate::{Containment, Limit, Limits, Mechanism, keeper};

/// Between readings that are only recorded, or whose limit the kernel enforces anyway.
const SLOW: Duration = Duration::from_millis(100);
/// Between readings where polling alone enforces the limit on memory or processes.
const QUICK: Duration = Duration::from_millis(20);

#[derive(Debug, Clone)]
pub(crate) enum Violation {
    Limit(Limit),
    /// The disk of this folder is full, though the tree is within its limits.
    FullDisk(Utf8PathBuf),
}

/// What is to be watched, settled before the program can write anything.
#[derive(Debug, Default)]
pub(crate) struct WatchedLimits {
    /// The limits that no cgroup enforces.
    polled: Limits,
    metered: Vec<Utf8PathBuf>,
    /// What the metered folders held at the start, plus the growth allowed.
    most: Usage,
}

impl WatchedLimits {
    pub(crate) fn of(containment: &Containment, active: ActiveLayers<'_>) -> Self {
        let enforced = active.enforcement(containment).enforced;
        let is_polled = |limit| enforced.get(&limit) == Some(&Mechanism::Polling);
        let mut polled = containment.limits;
        polled.memory_bytes.take_if(|_| !is_polled(Limit::Memory));
        polled.processes.take_if(|_| !is_polled(Limit::Processes));
        let mut metered = containment.metered.clone();
        metered.retain(|_| is_polled(Limit::Disk) || is_polled(Limit::Files));
        let before = Usage::of(&metered, Usage::UNLIMITED);
        let most =
            |before: u64, growth: Option<u64>| before.saturating_add(growth.unwrap_or(u64::MAX));
        Self {
            most: Usage {
                bytes: most(before.bytes, polled.disk_bytes),
                files: most(before.files, polled.files),
            },
            polled,
            metered,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Watchdog {
    state: Arc<WatchState>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Debug)]
struct WatchState {
    watched: WatchedLimits,
    cgroup: Arc<Cgroup>,
    control: Arc<PipeWriter>,
    members: Mutex<TreeMembers>,
    peak_memory: AtomicU64,
    violation: OnceLock<Violation>,
    stopped: AtomicBool,
}

impl Watchdog {
    pub(crate) fn new(
        watched: WatchedLimits,
        members: TreeMembers,
        cgroup: Arc<Cgroup>,
        control: Arc<PipeWriter>,
    ) -> Self {
        let state = WatchState {
            watched,
            cgroup,
            control,
            members: Mutex::new(members),
            peak_memory: AtomicU64::new(0),
            violation: OnceLock::new(),
            stopped: AtomicBool::new(false),
        };
        Self {
            state: Arc::new(state),
            threads: Vec::new(),
        }
    }

    /// The disk has a thread of its own, so that counting many files does not delay the memory check.
    pub(crate) fn start(&mut self) -> io::Result<()> {
        let WatchedLimits {
            polled, metered, ..
        } = &self.state.watched;
        let urgent = polled.memory_bytes.or(polled.processes).is_some();
        if !metered.is_empty() {
            self.spawn_poller(SLOW, WatchState::disk)?;
        }
        self.spawn_poller(if urgent { QUICK } else { SLOW }, WatchState::processes)
    }

    fn spawn_poller(
        &mut self,
        interval: Duration,
        check: fn(&WatchState) -> Option<Violation>,
    ) -> io::Result<()> {
        let state = Arc::clone(&self.state);
        let poll = move || {
            let mut pause = interval;
            loop {
                thread::park_timeout(pause);
                let start = Instant::now();
                if state.stopped.load(Ordering::Acquire) || state.kill_on(check(&state)) {
                    return;
                }
                // Measuring a large tree must stay a small share of a core.
                pause = (start.elapsed() * 20).clamp(interval, interval * 10);
            }
        };
        let thread = thread::Builder::new().name("watchdog".into()).spawn(poll)?;
        self.threads.push(thread);
        Ok(())
    }

    /// Checks the cgroup and the disk now, so that the result does not depend on when we last polled.
    pub(crate) fn inspect(&self) -> Option<Violation> {
        let state = &self.state;
        if state.violation.get().is_none() {
            let exceeded = state.cgroup.exceeded().map(Violation::Limit);
            state.kill_on(exceeded.or_else(|| state.disk()));
        }
        state.violation.get().cloned()
    }

    pub(crate) fn members(&self) -> Vec<ProcessStat> {
        self.state.members()
    }

    pub(crate) fn peak_memory(&self) -> u64 {
        self.state.peak_memory.load(Ordering::Relaxed)
    }

    pub(crate) fn stop(&mut self) {
        self.state.stopped.store(true, Ordering::Release);
        for thread in self.threads.drain(..) {
            thread.thread().unpark();
            let _ = thread.join();
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.stop();
    }
}

impl WatchState {
    /// Records a violation and has the tree killed. Returns whether there was one.
    fn kill_on(&self, violation: Option<Violation>) -> bool {
        let Some(violation) = violation else {
            return false;
        };
        // The first reason stands, and a keeper that has gone needs no telling.
        let _ = self.violation.set(violation);
        let _ = (&*self.control).write(&[keeper::KILL]);
        true
    }

    fn members(&self) -> Vec<ProcessStat> {
        let members = self.members.lock();
        members.unwrap_or_else(PoisonError::into_inner).list()
    }

    fn processes(&self) -> Option<Violation> {
        let Limits {
            memory_bytes,
            processes,
            ..
        } = self.watched.polled;
        let members = self.members();
        let resident = members.iter().map(resident).sum();
        self.peak_memory.fetch_max(resident, Ordering::Relaxed);
        let threads: u64 = members.iter().map(|entry| entry.threads).sum();
        // Resident sizes count shared pages many times over, so they only raise the suspicion. It
        // is checked twice, because between `vfork` and `exec` two processes show the same memory.
        let over =
            |limit| (0..2).all(|_| self.members().iter().map(own_memory).sum::<u64>() > limit);
        let limit = if processes.is_some_and(|limit| threads > limit) {
            Some(Limit::Processes)
        } else if memory_bytes.is_some_and(|limit| resident > limit && over(limit)) {
            Some(Limit::Memory)
        } else {
            self.cgroup.exceeded()
        };
        limit.map(Violation::Limit)
    }

    fn disk(&self) -> Option<Violation> {
        let WatchedLimits { metered, most, .. } = &self.watched;
        let first = metered.first()?;
        let full = metered.iter().find(|folder| meter::is_full(folder));
        let mut usage = Usage::of(metered, *most);
        let pids: Vec<_> = self.members().iter().map(|entry| entry.pid).collect();
        usage.add_deleted(&pids, first);
        if usage.bytes > most.bytes {
            Some(Violation::Limit(Limit::Disk))
        } else if usage.files > most.files {
            Some(Violation::Limit(Limit::Files))
        } else {
            full.cloned().map(Violation::FullDisk)
        }
    }
}

fn resident(entry: &ProcessStat) -> u64 {
    entry.resident_pages * rustix::param::page_size() as u64
}

fn own_memory(entry: &ProcessStat) -> u64 {
    proc::own_memory(entry.pid).unwrap_or_else(|| resident(entry))
}
