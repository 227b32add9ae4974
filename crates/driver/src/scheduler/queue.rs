//! Letting runs begin in their order, as far as each tool's `max_parallel` and the GPUs allow.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::Settings;

/// Hands out the indexes of some runs. One that must wait is overtaken, so no job idles for it.
pub(super) struct RunQueue {
    state: Mutex<QueueState>,
    freed: Condvar,
}

struct QueueState {
    tools: Vec<ToolQueue>,
    free_gpus: Vec<String>,
}

/// The runs of one tool.
struct ToolQueue {
    waiting: VecDeque<usize>,
    free_slots: usize,
    gpus_per_run: usize,
}

/// Permission to make one run, until it is dropped.
pub(super) struct Permit<'a> {
    /// The run's index in the list.
    pub(super) index: usize,
    /// The devices that it has to itself.
    pub(super) gpus: Vec<String>,
    tool: usize,
    queue: &'a RunQueue,
}

impl RunQueue {
    /// For runs that are each given by their tool's name and settings.
    pub(super) fn new<'a>(
        runs: impl IntoIterator<Item = (&'a str, &'a Settings)>,
        free_gpus: Vec<String>,
    ) -> Self {
        let mut tools = BTreeMap::new();
        for (index, (name, settings)) in runs.into_iter().enumerate() {
            let tool = tools.entry(name).or_insert_with(|| ToolQueue {
                waiting: VecDeque::new(),
                free_slots: settings.max_parallel.map_or(usize::MAX, usize::from),
                gpus_per_run: settings.gpus,
            });
            tool.waiting.push_back(index);
        }
        let tools = tools.into_values().collect();
        Self {
            state: Mutex::new(QueueState { tools, free_gpus }),
            freed: Condvar::new(),
        }
    }

    /// The first run that may begin, as soon as there is one. `None` once all have begun.
    pub(super) fn take(&self) -> Option<Permit<'_>> {
        let mut state = self.lock();
        while state.tools.iter().any(|tool| !tool.waiting.is_empty()) {
            let QueueState { tools, free_gpus } = &mut *state;
            let numbered = tools.iter_mut().enumerate();
            let with_runs = numbered.filter(|(_, tool)| !tool.waiting.is_empty());
            let free = with_runs
                .filter(|(_, tool)| tool.free_slots > 0 && tool.gpus_per_run <= free_gpus.len());
            if let Some((number, tool)) = free.min_by_key(|(_, tool)| tool.waiting[0]) {
                tool.free_slots -= 1;
                return Some(Permit {
                    index: tool.waiting.pop_front()?,
                    gpus: free_gpus.drain(..tool.gpus_per_run).collect(),
                    tool: number,
                    queue: self,
                });
            }
            let woken = self.freed.wait(state);
            state = woken.unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// Lets no more runs begin.
    pub(super) fn close(&self) {
        for tool in &mut self.lock().tools {
            tool.waiting.clear();
        }
        self.freed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let mut state = self.queue.lock();
        state.tools[self.tool].free_slots += 1;
        state.free_gpus.append(&mut self.gpus);
        self.queue.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use tiltyard_supervisor::Layers;

    use super::{RunQueue, Settings};

    #[test]
    fn a_run_that_must_wait_is_overtaken_and_begins_once_its_share_is_free() {
        let free = Settings::new(Layers::KEEPER);
        let limited = Settings {
            max_parallel: NonZeroUsize::new(1),
            ..free.clone()
        };
        let with_gpu = Settings {
            gpus: 1,
            ..free.clone()
        };
        let a = ("a", &limited);
        let g = ("g", &with_gpu);
        let f = ("f", &free);
        let queue = RunQueue::new([a, a, g, g, g, f], vec!["x".into(), "y".into()]);
        let mut held = Vec::from_iter((0..4).map(|_| queue.take().unwrap()));
        let seen = Vec::from_iter(held.iter().map(|one| (one.index, one.gpus.concat())));
        assert_eq!(
            seen,
            [(0, ""), (2, "x"), (3, "y"), (5, "")].map(|(index, gpus)| (index, gpus.into()))
        );
        std::thread::scope(|scope| {
            let waiter = scope.spawn(|| queue.take().map(|one| (one.index, one.gpus.concat())));
            held.remove(2);
            assert_eq!(waiter.join().unwrap(), Some((4, "y".into())));
        });
        held.clear();
        assert_eq!(queue.take().unwrap().index, 1);
        assert!(queue.take().is_none());
    }
}
