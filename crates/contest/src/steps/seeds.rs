//! The seed of each run.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};

use sha2::{Digest, Sha256};
use tiltyard_results::{Generation, RunDir};

/// A run's seed. It is the same for every tool, and small enough for a Java `int`.
pub fn seed(contest: u64, benchmark: &str, run: u32) -> u32 {
    let hash = Sha256::digest(format!("{contest} {benchmark} {run}"));
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) >> 1
}

/// Gives new runs seeds that no run of their benchmark beside them has.
///
/// A run that is renumbered from 1 to 7 keeps the seed of 1, and leaves that of 7 unused. A new
/// run 1 then gets the seed of 7. No two new runs get the same seed, so each folder is read once.
pub(crate) struct Seeds {
    contest: u64,
    /// By results folder, and then by benchmark.
    earlier: Mutex<HashMap<Utf8PathBuf, HashMap<String, EarlierRuns>>>,
}

#[derive(Default)]
struct EarlierRuns {
    unread: Vec<RunDir>,
    numbers_by_seed: HashMap<u32, u32>,
}

impl Seeds {
    pub(crate) fn new(contest: u64) -> Self {
        let earlier = Mutex::default();
        Self { contest, earlier }
    }

    pub(crate) fn unused(&self, run: &RunDir) -> u32 {
        let mut folders = self.earlier.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = folders.entry(run.dir.with_file_name(""));
        let benchmarks = folder.or_insert_with_key(|dir| list(dir));
        let earlier = benchmarks.entry(run.benchmark.clone()).or_default();
        for other in earlier.unread.drain(..) {
            let taken = Generation::seed_of(&other.dir).map(|seed| (seed, other.number));
            earlier.numbers_by_seed.extend(taken);
        }
        let mut wanted = seed(self.contest, &run.benchmark, run.number);
        // Bounded, since runs that have swapped numbers lead in a circle.
        for _ in 0..earlier.numbers_by_seed.len() {
            match earlier.numbers_by_seed.get(&wanted) {
                Some(&holder) => wanted = seed(self.contest, &run.benchmark, holder),
                None => break,
            }
        }
        wanted
    }
}

fn list(results: &Utf8Path) -> HashMap<String, EarlierRuns> {
    let mut benchmarks = HashMap::<_, EarlierRuns>::new();
    for run in tiltyard_files::entries(results).filter_map(|path| RunDir::at(&path)) {
        let earlier = benchmarks.entry(run.benchmark.clone()).or_default();
        earlier.unread.push(run);
    }
    benchmarks
}
