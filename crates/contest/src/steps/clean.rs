//! Removing measurements, so that runs are measured again.

use std::collections::BTreeSet;

use camino::Utf8Path;
use tiltyard_files::{self as files, At};
use tiltyard_results::layout::{MEASURED, METRICS};
use tiltyard_results::{ResultsDir, RunDir, merge};
use walkdir::WalkDir;

use super::idle::{QueueCheck, lock_campaigns};
use crate::Error;

/// Removes the `metrics/` of every run in the results folders below `dir`, and returns how many.
/// No link is followed, and nothing inside a run is taken for another. If a campaign is at work
/// on any of them, nothing is removed.
pub fn clean(dir: &Utf8Path, check_queue: QueueCheck) -> Result<usize, Error> {
    let root = dir.canonicalize_utf8().at(dir)?;
    let mut runs = Vec::new();
    let mut tree = WalkDir::new(&root).into_iter();
    while let Some(entry) = tree.next() {
        let entry = entry.at(dir)?;
        let Some(path) = Utf8Path::from_path(entry.path()).filter(|_| entry.file_type().is_dir())
        else {
            continue;
        };
        let is_hidden =
            entry.depth() > 0 && path.file_name().is_some_and(|name| name.starts_with('.'));
        let is_in_results = path.parent().and_then(ResultsDir::at).is_some();
        if is_hidden || is_in_results {
            tree.skip_current_dir();
        }
        runs.extend(RunDir::at(path).filter(|_| is_in_results));
    }
    if runs.is_empty() {
        return Err(Error::input(dir, merge::NO_RUNS));
    }
    let campaigns = BTreeSet::from_iter(runs.iter().filter_map(|run| run.dir.parent()?.parent()));
    let _locks = lock_campaigns(campaigns, check_queue)?;
    let mut removed = 0;
    for metrics in runs.iter().map(|run| run.dir.join(METRICS)) {
        if files::is_real_dir(&metrics) {
            // The marker goes first, so that what an interruption leaves does not pass for finished.
            files::remove(&metrics.join(MEASURED))?;
            files::remove(&metrics)?;
            removed += 1;
        }
    }
    Ok(removed)
}
