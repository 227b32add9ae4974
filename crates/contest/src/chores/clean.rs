//! Removing measurements, so that runs are measured again.

use camino::Utf8Path;
use tiltyard_files::At;
use walkdir::WalkDir;

use crate::Error;
use crate::files;
use crate::results::{COMPUTED, METRICS, Results, Run};

/// Removes the `metrics/` of every run in the results folders below `dir`, and returns how many.
/// No link is followed, and nothing inside a run is taken for another.
pub fn clean(dir: &Utf8Path) -> Result<usize, Error> {
    let root = dir.canonicalize_utf8().at(dir)?;
    let (mut runs, mut removed) = (0, 0);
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
        let is_run = is_in_results && Run::at(path).is_some();
        runs += usize::from(is_run);
        let metrics = path.join(METRICS);
        if is_run && files::is_real_dir(&metrics) {
            // First, so that what an interruption leaves does not pass for finished.
            files::remove(&metrics.join(COMPUTED))?;
            files::remove(&metrics)?;
            removed += 1;
        }
    }
    if runs == 0 {
        return Err(Error::input(
            dir,
            "there is no run below it; name a folder that holds results_TOOL_BUDGET folders",
        ));
    }
    Ok(removed)
}
