//! A clock that machine load cannot advance.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::time::{Duration, Instant};

use crate::proc;

/// Wall time, less the time that a program's threads spent waiting for a core.
///
/// A busy loop and a deadlock both advance it; a crowded machine does not. Only the time between
/// calls of [`Stopwatch::elapsed`] counts, so making one costs nothing. On a kernel without
/// scheduler statistics it is a wall clock.
#[derive(Debug)]
pub struct Stopwatch {
    pid: i32,
    last: Option<(Instant, HashMap<OsString, ThreadTimes>)>,
    elapsed: Duration,
    /// The program's processor time at the last reading.
    processor: Option<Duration>,
    busy: Duration,
}

#[derive(Debug, Clone, Copy, Default)]
struct ThreadTimes {
    running: Duration,
    waiting: Duration,
    runnable: bool,
}

impl Stopwatch {
    pub(crate) fn new(pid: i32) -> Self {
        Self {
            pid,
            last: None,
            elapsed: Duration::ZERO,
            processor: None,
            busy: Duration::ZERO,
        }
    }

    /// Takes a reading. Call it a few times a second: the times of a thread are lost when it ends.
    pub fn elapsed(&mut self) -> Duration {
        let processor = proc::processor_time(self.pid);
        if let (Some((then, _)), Some(before), Some(now)) = (&self.last, self.processor, processor)
        {
            // The kernel counts in ticks, so a reading may hold one that belongs to its neighbour.
            self.busy += now
                .saturating_sub(before)
                .min(then.elapsed() + proc::tick());
        }
        self.processor = processor;
        self.elapsed_for([self.pid])
    }

    /// The processor time that the program used up to the last reading. Time in which several of its
    /// threads ran counts once.
    pub fn busy(&self) -> Duration {
        self.busy
    }

    /// Like [`Self::elapsed`], going by the threads of all these processes.
    pub(crate) fn elapsed_for(&mut self, pids: impl IntoIterator<Item = i32>) -> Duration {
        let now = Instant::now();
        let threads: HashMap<_, _> = pids.into_iter().flat_map(Self::threads).collect();
        if let Some((then, before)) = &self.last {
            let mut running = Duration::ZERO;
            let mut waiting = Duration::ZERO;
            for (id, thread) in &threads {
                let before = before.get(id).copied().unwrap_or_default();
                running += thread.running.saturating_sub(before.running);
                waiting += thread.waiting.saturating_sub(before.waiting);
            }
            // The kernel books a wait only at its end, which on a crowded machine is seconds later.
            let wall = now - *then;
            if threads.values().any(|thread| thread.runnable) {
                waiting = wall;
            }
            // A program with many busy threads waits for itself, which is not the machine's doing.
            self.elapsed += wall.saturating_sub(waiting).max(running).min(wall);
        }
        self.last = Some((now, threads));
        self.elapsed
    }

    fn threads(pid: i32) -> HashMap<OsString, ThreadTimes> {
        let read = |task: fs::DirEntry| {
            let text = fs::read_to_string(task.path().join("schedstat")).ok()?;
            let stat = fs::read_to_string(task.path().join("stat")).ok()?;
            let mut nanos = text.split(' ').map(|field| field.parse().ok());
            let times = ThreadTimes {
                running: Duration::from_nanos(nanos.next()??),
                waiting: Duration::from_nanos(nanos.next()??),
                runnable: stat.rsplit_once(") ")?.1.starts_with('R'),
            };
            Some((task.file_name(), times))
        };
        let tasks = fs::read_dir(format!("/proc/{pid}/task")).into_iter();
        tasks.flatten().flatten().filter_map(read).collect()
    }
}
