//! Keeping the runs and the measurements that are made again.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;

use crate::results::{GENERATED, Run};
use crate::{Error, Event, Progress};

/// Where they go. Nothing reads it.
pub(crate) const ASIDE: &str = ".redone";

impl AsRef<Utf8Path> for Run {
    fn as_ref(&self) -> &Utf8Path {
        &self.dir
    }
}

/// Moves some of what lies in `out` into a new folder, and returns it.
pub(crate) fn set_aside(
    paths: &[impl AsRef<Utf8Path>],
    out: &Utf8Path,
) -> Result<Utf8PathBuf, Error> {
    let mut places = (1..u32::MAX).map(|number| out.join(format!("{ASIDE}/{number}")));
    let aside = places
        .find(|dir| !dir.exists())
        .unwrap_or_else(|| out.join(ASIDE));
    for dir in paths.iter().map(AsRef::as_ref) {
        let to = aside.join(dir.strip_prefix(out).unwrap_or(dir));
        fs::create_dir_all(to.with_file_name("")).at(&to)?;
        fs::rename(dir, to).at(dir)?;
    }
    Ok(aside)
}

/// Sets aside what lies in the places of runs or measurements that are about to be made. Ours appear
/// whole, so it is JUGE's unfinished work, an unpacked archive or the user's own.
pub(crate) fn make_room(
    runs: &[impl AsRef<Utf8Path>],
    out: &Utf8Path,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let is_taken = |dir: &&Utf8Path| {
        let is_empty = || {
            dir.read_dir()
                .is_ok_and(|mut entries| entries.next().is_none())
        };
        dir.symlink_metadata().is_ok() && !dir.join(GENERATED).exists() && !is_empty()
    };
    let taken = Vec::from_iter(runs.iter().map(AsRef::as_ref).filter(is_taken));
    if let Some(first) = taken.first() {
        let aside = set_aside(&taken, out)?;
        progress(Event::Warning(&format!(
            "{} folder(s), such as {first}, were unfinished or not ours, and were moved to {aside}",
            taken.len()
        )));
    }
    Ok(())
}

/// The warning that so many runs, of earlier rules, are measured again.
pub(crate) fn measured_again(runs: usize, aside: &Utf8Path) -> String {
    format!(
        "{runs} run(s) were measured by the rules of an earlier Tiltyard, and are measured again so that they can be compared with the rest; their old figures are in {aside}"
    )
}
