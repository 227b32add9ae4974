//! Doing long pieces of work side by side, on as many threads as the user or the machine allows.

use std::fs;
use std::num::NonZeroUsize;

use camino::Utf8Path;
use rayon::prelude::*;
use tiltyard_results::{Event, Progress};

use crate::Error;

/// The memory that is kept back for the compiler, the analyser and Tiltyard itself.
const SHARED_BYTES: u64 = 1 << 30;

/// Does `work` on every item with `jobs` threads, and stops at the first error. Items begin in their
/// order, and their results keep it.
pub fn map<'t, T: Sync, R: Send, E: From<Error> + Send>(
    items: &'t [T],
    jobs: NonZeroUsize,
    work: impl Fn(&'t T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.get())
        .build();
    let pool = pool.map_err(|cause| {
        Error::Settings(format!(
            "cannot start the jobs: {cause}; try fewer with --jobs"
        ))
    })?;
    // Unlike `par_iter`, `par_bridge` hands out one item at a time, from the front.
    let numbered = items.iter().enumerate().par_bridge();
    let results = numbered.map(|(index, item)| Ok((index, work(item)?)));
    let mut results = pool.install(|| results.collect::<Result<Vec<_>, E>>())?;
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

/// Like [`map`], reported as one stage with each item under its `name`. `work` gives a result, and
/// perhaps a remark for the user.
pub fn stage<'t, T: Sync, R: Send, E: From<Error> + Send>(
    title: &str,
    items: &'t [T],
    jobs: NonZeroUsize,
    progress: Progress<'_>,
    name: impl Fn(&T) -> String + Sync,
    work: impl Fn(&'t T) -> Result<(R, Option<String>), E> + Sync,
) -> Result<Vec<R>, E> {
    if items.is_empty() {
        return Ok(Vec::new());
    }
    progress(Event::Stage(title, items.len()));
    map(items, jobs, |item| {
        let name = name(item);
        progress(Event::Started(&name));
        let (result, remark) = work(item)?;
        progress(Event::Finished(&name, remark.as_deref()));
        Ok(result)
    })
}

/// One job for each core, as far as the memory allows.
pub fn jobs_that_fit(bytes_per_job: u64) -> NonZeroUsize {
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
    let read = |path: &str| fs::read_to_string(path).unwrap_or_default();
    let spare = read("/proc/meminfo").lines().find_map(|line| {
        let kib = line.strip_prefix("MemAvailable:")?.trim();
        Some(kib.strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
    });
    let mut limits = Vec::from_iter(spare);
    for line in read("/proc/self/cgroup").lines() {
        let (root, file, own) = match *line.splitn(3, ':').collect::<Vec<_>>() {
            [_, "", own] => ("/sys/fs/cgroup", "memory.max", own),
            [_, "memory", own] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", own),
            _ => continue,
        };
        for group in Utf8Path::new(own).ancestors() {
            limits.extend(read(&format!("{root}{group}/{file}")).trim().parse::<u64>());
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
