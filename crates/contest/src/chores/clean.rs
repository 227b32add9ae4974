//! Removing measurements, so that runs are measured again.

use std::collections::BTreeSet;

use camino::Utf8Path;
use tiltyard_files::At;
use walkdir::WalkDir;

use crate::Error;
use crate::campaign::Pause;
use crate::files;
use crate::results::{COMPUTED, METRICS, Results, Run};

/// Removes the `metrics/` of every run in the results folders below `dir`, and returns how many.
/// No link is followed, and nothing inside a run is taken for another. If a campaign is at work
/// on any of them, nothing is removed.
pub fn clean(dir: &Utf8Path) -> Result<usize, Error> {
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
        let is_in_results = path.parent().and_then(Results::at).is_some();
        if is_hidden || is_in_results {
            tree.skip_current_dir();
        }
        runs.extend(Run::at(path).filter(|_| is_in_results));
    }
    if runs.is_empty() {
        return Err(Error::input(
            dir,
            "there is no run below it; name a folder that holds results_TOOL_BUDGET folders",
        ));
    }
    let campaigns = BTreeSet::from_iter(runs.iter().filter_map(|run| run.dir.parent()?.parent()));
    let _pauses = campaigns
        .into_iter()
        .map(Pause::take)
        .collect::<Result<Vec<_>, _>>()?;
    let mut removed = 0;
    for metrics in runs.iter().map(|run| run.dir.join(METRICS)) {
        if files::is_real_dir(&metrics) {
            // First, so that what an interruption leaves does not pass for finished.
            files::remove(&metrics.join(COMPUTED))?;
            files::remove(&metrics)?;
            removed += 1;
        }
    }
    Ok(removed)
}
