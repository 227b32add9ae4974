//! Letting runs begin in their order, as far as each tool's `max_parallel` and the GPUs allow.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Error, Settings};

/// Hands out the places of some runs. One that must wait is overtaken, so no job idles for it.
pub struct Queue {
    state: Mutex<State>,
    freed: Condvar,
}

struct State {
    lanes: Vec<Lane>,
    gpus: Vec<String>,
}

/// The runs of one tool.
struct Lane {
    waiting: VecDeque<usize>,
    seats: usize,
    gpus: usize,
}

/// Leave to make one run, until it is dropped.
pub struct Ticket<'a> {
    /// The run's place in the list.
    pub place: usize,
    /// The devices that it has to itself.
    pub gpus: Vec<String>,
    lane: usize,
    queue: &'a Queue,
}

impl Queue {
    /// For runs that are each given by their tool's name and settings.
    pub fn new<'a>(runs: impl IntoIterator<Item = (&'a str, &'a Settings)>) -> Result<Self, Error> {
        let queue = Self::with(runs, gpus());
        queue
            .lock()
            .lanes
            .iter()
            .try_for_each(|lane| check_gpus(lane.gpus))?;
        Ok(queue)
    }

    /// The devices of a run that has no other beside it.
    pub fn gpus_for_one(settings: &Settings) -> Result<Vec<String>, Error> {
        check_gpus(settings.gpus)?;
        Ok(gpus().into_iter().take(settings.gpus).collect())
    }

    fn with<'a>(
        runs: impl IntoIterator<Item = (&'a str, &'a Settings)>,
        gpus: Vec<String>,
    ) -> Self {
        let mut lanes = BTreeMap::new();
        for (place, (tool, settings)) in runs.into_iter().enumerate() {
            let lane = lanes.entry(tool).or_insert_with(|| Lane {
                waiting: VecDeque::new(),
                seats: settings.max_parallel.map_or(usize::MAX, usize::from),
                gpus: settings.gpus,
            });
            lane.waiting.push_back(place);
        }
        let lanes = lanes.into_values().collect();
        Self {
            state: Mutex::new(State { lanes, gpus }),
            freed: Condvar::new(),
        }
    }

    /// The first run that may begin, as soon as there is one. `None` once all have begun.
    pub fn take(&self) -> Option<Ticket<'_>> {
        let mut state = self.lock();
        while state.lanes.iter().any(|lane| !lane.waiting.is_empty()) {
            let State { lanes, gpus } = &mut *state;
            let free = (lanes.iter_mut().enumerate()).filter(|(_, lane)| {
                lane.seats > 0 && lane.gpus <= gpus.len() && !lane.waiting.is_empty()
            });
            if let Some((number, lane)) = free.min_by_key(|(_, lane)| lane.waiting[0]) {
                lane.seats -= 1;
                return Some(Ticket {
                    place: lane.waiting.pop_front()?,
                    gpus: gpus.drain(..lane.gpus).collect(),
                    lane: number,
                    queue: self,
                });
            }
            state = self
                .freed
                .wait(state)
                .unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// Lets no more runs begin.
    pub fn close(&self) {
        self.lock()
            .lanes
            .iter_mut()
            .for_each(|lane| lane.waiting.clear());
        self.freed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        let mut state = self.queue.lock();
        state.lanes[self.lane].seats += 1;
        state.gpus.append(&mut self.gpus);
        self.queue.freed.notify_all();
    }
}

/// Those of `CUDA_VISIBLE_DEVICES`, which a batch system sets, else all of the machine's.
fn gpus() -> Vec<String> {
    if let Ok(listed) = std::env::var("CUDA_VISIBLE_DEVICES") {
        // CUDA reads the list up to its first invalid entry, such as -1.
        let names = listed.split(',').map(str::trim);
        let valid = names.take_while(|name| !name.is_empty() && !name.starts_with('-'));
        return valid.map(String::from).collect();
    }
    let is_card = |path: &&Utf8PathBuf| path.as_str()["/dev/nvidia".len()..].parse::<u32>().is_ok();
    let cards = device_files().iter().filter(is_card).count();
    (0..cards).map(|number| number.to_string()).collect()
}

/// What NVIDIA's driver is reached through. CUDA's numbers need not be those of the files.
pub(crate) fn device_files() -> Vec<Utf8PathBuf> {
    let entries = Utf8Path::new("/dev")
        .read_dir_utf8()
        .into_iter()
        .flatten()
        .flatten();
    let ours = entries.filter(|entry| entry.file_name().starts_with("nvidia"));
    ours.map(camino::Utf8DirEntry::into_path).collect()
}

pub(crate) fn check_gpus(wanted: usize) -> Result<(), Error> {
    match gpus().len() {
        there if there < wanted => Err(Error::Settings(format!(
            "a run needs {wanted} GPU(s), and there are {there}; lower `gpus`, or list the devices in CUDA_VISIBLE_DEVICES"
        ))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use tiltyard_supervisor::Layers;

    use super::{Queue, Settings};

    #[test]
    fn a_run_that_must_wait_is_overtaken_and_begins_once_its_share_is_free() {
        let [mut limited, mut greedy, free] = [(); 3].map(|()| Settings::new(Layers::KEEPER));
        limited.max_parallel = NonZeroUsize::new(1);
        greedy.gpus = 1;
        let [a, g, f] = [("a", &limited), ("g", &greedy), ("f", &free)];
        let queue = Queue::with([a, a, g, g, g, f], vec!["x".into(), "y".into()]);
        let mut held = Vec::from_iter((0..4).map(|_| queue.take().unwrap()));
        let seen = Vec::from_iter(held.iter().map(|one| (one.place, one.gpus.concat())));
        assert_eq!(
            seen,
            [(0, ""), (2, "x"), (3, "y"), (5, "")].map(|(place, gpus)| (place, gpus.into()))
        );
        std::thread::scope(|scope| {
            let waiter = scope.spawn(|| queue.take().map(|one| (one.place, one.gpus.concat())));
            held.remove(2);
            assert_eq!(waiter.join().unwrap(), Some((4, "y".into())));
        });
        held.clear();
        assert_eq!(queue.take().unwrap().place, 1);
        assert!(queue.take().is_none());
    }
}
