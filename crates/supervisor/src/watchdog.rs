//! Threads that measure a tree and have it killed at a limit, whatever its caller is busy with.

use std::io::{self, PipeWriter, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;

use crate::census::Census;
use crate::cgroup::Cgroup;
use crate::meter::{self, Usage};
use crate::proc::{self, Entry};
use crate::{Containment, Limit, Limits, Means, keeper};

/// Between readings that only feed the account, or that the kernel backs.
const SLOW: Duration = Duration::from_millis(100);
/// Between readings that are all that stands between a tree and the machine's memory.
const QUICK: Duration = Duration::from_millis(20);

#[derive(Debug, Clone)]
pub(crate) enum Breach {
    Limit(Limit),
    /// The disk of this folder is full, though the tree is within its limits.
    FullDisk(Utf8PathBuf),
}

/// What is to be watched, settled before the program can write anything.
#[derive(Debug, Default)]
pub(crate) struct Orders {
    /// Those that no cgroup enforces.
    polled: Limits,
    metered: Vec<Utf8PathBuf>,
    most: Usage,
}

impl Orders {
    pub(crate) fn of(containment: &Containment) -> Self {
        let enforced = containment.enforcement().enforced;
        let is_polled = |limit| enforced.get(&limit) == Some(&Means::Polling);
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
    watch: Arc<Watch>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Debug)]
struct Watch {
    orders: Orders,
    cgroup: Arc<Cgroup>,
    lifeline: Arc<PipeWriter>,
    census: Mutex<Census>,
    peak_memory: AtomicU64,
    breach: OnceLock<Breach>,
    dismissed: AtomicBool,
}

impl Watchdog {
    pub(crate) fn new(
        orders: Orders,
        census: Census,
        cgroup: Arc<Cgroup>,
        lifeline: Arc<PipeWriter>,
    ) -> Self {
        let watch = Watch {
            orders,
            cgroup,
            lifeline,
            census: Mutex::new(census),
            peak_memory: AtomicU64::new(0),
            breach: OnceLock::new(),
            dismissed: AtomicBool::new(false),
        };
        Self {
            watch: Arc::new(watch),
            threads: Vec::new(),
        }
    }

    /// The disk has a thread of its own, since counting many files must not blind us to memory.
    pub(crate) fn start(&mut self) -> io::Result<()> {
        let Orders {
            polled, metered, ..
        } = &self.watch.orders;
        let urgent = polled.memory_bytes.or(polled.processes).is_some();
        if !metered.is_empty() {
            self.patrol(SLOW, Watch::disk)?;
        }
        self.patrol(if urgent { QUICK } else { SLOW }, Watch::processes)
    }

    fn patrol(
        &mut self,
        interval: Duration,
        check: fn(&Watch) -> Option<Breach>,
    ) -> io::Result<()> {
        let watch = Arc::clone(&self.watch);
        let rounds = move || {
            let mut rest = interval;
            loop {
                thread::park_timeout(rest);
                let start = Instant::now();
                if watch.dismissed.load(Ordering::Acquire) || watch.act_on(check(&watch)) {
                    return;
                }
                // Measuring a large tree must stay a small share of a core.
                rest = (start.elapsed() * 20).clamp(interval, interval * 10);
            }
        };
        let thread = thread::Builder::new()
            .name("watchdog".into())
            .spawn(rounds)?;
        self.threads.push(thread);
        Ok(())
    }

    /// Looks now at what leaves a trace, so that the verdict does not depend on when we last polled.
    pub(crate) fn inspect(&self) -> Option<Breach> {
        let watch = &self.watch;
        if watch.breach.get().is_none() {
            watch.act_on(
                watch
                    .cgroup
                    .exceeded()
                    .map(Breach::Limit)
                    .or_else(|| watch.disk()),
            );
        }
        watch.breach.get().cloned()
    }

    pub(crate) fn members(&self) -> Vec<Entry> {
        self.watch.members()
    }

    pub(crate) fn peak_memory(&self) -> u64 {
        self.watch.peak_memory.load(Ordering::Relaxed)
    }

    pub(crate) fn dismiss(&mut self) {
        self.watch.dismissed.store(true, Ordering::Release);
        for thread in self.threads.drain(..) {
            thread.thread().unpark();
            let _ = thread.join();
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.dismiss();
    }
}

impl Watch {
    fn act_on(&self, breach: Option<Breach>) -> bool {
        let Some(breach) = breach else { return false };
        // The first reason stands, and a keeper that has gone needs no telling.
        let _ = self.breach.set(breach);
        let _ = (&*self.lifeline).write(&[keeper::KILL]);
        true
    }

    fn members(&self) -> Vec<Entry> {
        self.census
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
    }

    fn processes(&self) -> Option<Breach> {
        let Limits {
            memory_bytes,
            processes,
            ..
        } = self.orders.polled;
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
        limit.map(Breach::Limit)
    }

    fn disk(&self) -> Option<Breach> {
        let Orders { metered, most, .. } = &self.orders;
        let first = metered.first()?;
        let full = metered.iter().find(|folder| meter::is_full(folder));
        let mut usage = Usage::of(metered, *most);
        let pids: Vec<_> = self.members().iter().map(|entry| entry.pid).collect();
        usage.add_deleted(&pids, first);
        if usage.bytes > most.bytes {
            Some(Breach::Limit(Limit::Disk))
        } else if usage.files > most.files {
            Some(Breach::Limit(Limit::Files))
        } else {
            full.cloned().map(Breach::FullDisk)
        }
    }
}

fn resident(entry: &Entry) -> u64 {
    entry.resident_pages * rustix::param::page_size() as u64
}

fn own_memory(entry: &Entry) -> u64 {
    proc::own_memory(entry.pid).unwrap_or_else(|| resident(entry))
}
