//! The seed of each run.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tiltyard_driver::layout::RECORD;

use crate::files;
use crate::results::Run;

/// The same for every tool, and small enough for a Java `int`.
pub fn seed(contest: u64, benchmark: &str, run: u32) -> u32 {
    let hash = Sha256::digest(format!("{contest} {benchmark} {run}"));
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) >> 1
}

/// Gives new runs seeds that no run of their benchmark beside them has.
///
/// A run that is renumbered keeps its seed, and leaves that of its new number unused. The run that
/// takes its place gets that one, so no two new runs get the same either. One look at each folder
/// is therefore enough.
pub(crate) struct Seeds {
    contest: u64,
    /// By results folder, and then by benchmark.
    earlier: Mutex<HashMap<Utf8PathBuf, HashMap<String, EarlierRuns>>>,
}

#[derive(Default)]
struct EarlierRuns {
    unread: Vec<Run>,
    numbers_by_seed: HashMap<u32, u32>,
}

/// It is 0 for a run that no tool made.
pub(crate) fn recorded_seed(run: &Utf8Path) -> Option<u32> {
    #[derive(Deserialize)]
    struct Seeded {
        seed: u32,
    }
    let record = files::read_record::<Seeded>(&run.join(RECORD), u32::MAX, "");
    Some(record.ok()??.seed)
}

impl Seeds {
    pub(crate) fn new(contest: u64) -> Self {
        let earlier = Mutex::default();
        Self { contest, earlier }
    }

    pub(crate) fn unused(&self, run: &Run) -> u32 {
        let mut folders = self.earlier.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = folders.entry(run.dir.with_file_name(""));
        let benchmarks = folder.or_insert_with_key(|dir| list(dir));
        let earlier = benchmarks.entry(run.benchmark.clone()).or_default();
        for other in earlier.unread.drain(..) {
            let taken = recorded_seed(&other.dir).map(|seed| (seed, other.number));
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
    let entries = results.read_dir_utf8().into_iter().flatten().flatten();
    for run in entries.filter_map(|entry| Run::at(entry.path())) {
        benchmarks
            .entry(run.benchmark.clone())
            .or_default()
            .unread
            .push(run);
    }
    benchmarks
}
