//! The seed of each run.

use std::collections::HashMap;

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

/// The seed of a new run, which no run of its benchmark beside it has.
///
/// A run that is renumbered keeps its seed, and leaves that of its new number unused. The run that
/// takes its place gets that one, so no two new runs get the same either.
pub(crate) fn unused_seed(contest: u64, run: &Run) -> u32 {
    let mut holders = holders(run);
    let mut wanted = seed(contest, &run.benchmark, run.number);
    while let Some(holder) = holders.remove(&wanted) {
        wanted = seed(contest, &run.benchmark, holder);
    }
    wanted
}

/// The numbers of the runs of the same benchmark beside this one, by their seeds.
fn holders(run: &Run) -> HashMap<u32, u32> {
    #[derive(Deserialize)]
    struct Seeded {
        seed: u32,
    }
    let entries = run
        .dir
        .with_file_name("")
        .read_dir_utf8()
        .into_iter()
        .flatten()
        .flatten();
    let others = entries.filter_map(|entry| Run::at(entry.path()));
    let seeded = |other: Run| {
        let record = files::read_record::<Seeded>(&other.dir.join(RECORD), u32::MAX, "");
        Some((record.ok()??.seed, other.number))
    };
    others
        .filter(|other| other.benchmark == run.benchmark)
        .filter_map(seeded)
        .collect()
}
