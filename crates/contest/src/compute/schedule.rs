//! In what order suites are measured, and how many at a time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::num::NonZeroUsize;

use camino::Utf8Path;

use super::Piece;

/// For the compiler, the analyser and the harness itself.
const SHARED_BYTES: u64 = 1 << 30;

/// Runs with identical suites together, and the longest first so that no core waits at the end.
pub(super) fn groups<'p, 'a>(pieces: &'p [Piece<'a>]) -> Vec<Vec<&'p Piece<'a>>> {
    // A suite that cannot be read is reported when it is measured.
    let mut by_size: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for piece in pieces {
        let bytes = piece.suite.bytes().unwrap_or(0);
        let work = bytes.saturating_mul(piece.target.mutants().len() as u64 + 1);
        by_size
            .entry((Reverse(work), &piece.entry.run.benchmark))
            .or_default()
            .push(piece);
    }
    let mut groups: Vec<Vec<_>> = Vec::new();
    for alike in by_size.into_values() {
        let mut seen = HashMap::new();
        for &piece in &alike {
            let digest = (alike.len() > 1).then(|| piece.lab.digest(&piece.suite).ok());
            let group = digest.flatten().map(|digest| {
                *seen
                    .entry((digest, std::ptr::from_ref(piece.lab)))
                    .or_insert(groups.len())
            });
            match group.and_then(|group| groups.get_mut(group)) {
                Some(group) => group.push(piece),
                None => groups.push(vec![piece]),
            }
        }
    }
    groups
}

/// One for each core, as far as the memory allows.
pub fn jobs(bytes_per_job: u64) -> NonZeroUsize {
    let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    fit(cores, free_memory(), bytes_per_job)
}

fn fit(cores: NonZeroUsize, free: Option<u64>, bytes_per_job: u64) -> NonZeroUsize {
    let room = free.map_or(u64::MAX, |free| {
        free.saturating_sub(SHARED_BYTES) / bytes_per_job
    });
    NonZeroUsize::new(room as usize).map_or(NonZeroUsize::MIN, |room| room.min(cores))
}

/// The least of what the machine has to spare and what this process's cgroups allow.
fn free_memory() -> Option<u64> {
    let read = |path: &Utf8Path| fs::read_to_string(path).unwrap_or_default();
    let spare = read("/proc/meminfo".into()).lines().find_map(|line| {
        let kib = line
            .strip_prefix("MemAvailable:")?
            .trim()
            .strip_suffix(" kB")?;
        Some(kib.parse::<u64>().ok()? << 10)
    });
    let mut limits = Vec::from_iter(spare);
    for line in read("/proc/self/cgroup".into()).lines() {
        let (root, file, own) = match *line.splitn(3, ':').collect::<Vec<_>>() {
            [_, "", own] => ("/sys/fs/cgroup", "memory.max", own),
            [_, "memory", own] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", own),
            _ => continue,
        };
        for group in Utf8Path::new(own).ancestors() {
            limits.extend(
                read(format!("{root}{group}/{file}").as_str().into())
                    .trim()
                    .parse::<u64>(),
            );
        }
    }
    limits.into_iter().min()
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    #[test]
    fn jobs_fit_the_cores_and_the_memory_and_are_at_least_one() {
        let cores = NonZeroUsize::new(16).unwrap();
        let jobs = [None, Some(64), Some(5), Some(0)]
            .map(|gib: Option<u64>| super::fit(cores, gib.map(|gib| gib << 30), 1 << 30).get());
        assert_eq!(jobs, [16, 16, 4, 1]);
    }
}
