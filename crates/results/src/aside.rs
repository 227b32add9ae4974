//! Nothing is deleted to make a run again: what was there is moved to `.redone/N/`.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, Error};

use crate::layout::{GENERATED, REDONE};
use crate::{Event, Progress};

/// Moves `paths`, which lie in `out`, into a new folder of `out/.redone`, and returns that folder.
pub fn set_aside(paths: &[impl AsRef<Utf8Path>], out: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    let mut places = (1..u32::MAX).map(|number| out.join(format!("{REDONE}/{number}")));
    let aside = places.find(|dir| !dir.exists());
    let aside = aside.unwrap_or_else(|| out.join(REDONE));
    for path in paths.iter().map(AsRef::as_ref) {
        let to = aside.join(path.strip_prefix(out).unwrap_or(path));
        fs::create_dir_all(to.with_file_name("")).at(&to)?;
        fs::rename(path, to).at(path)?;
    }
    Ok(aside)
}

/// Sets aside whatever lies at `places`, where runs or measurements are about to be made. Tiltyard's
/// own appear whole, so it is JUGE's unfinished work, an unpacked archive or the user's own.
pub fn make_room(
    places: &[impl AsRef<Utf8Path>],
    out: &Utf8Path,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let is_taken =
        |dir: &&Utf8Path| tiltyard_files::is_occupied(dir) && !dir.join(GENERATED).exists();
    let taken = Vec::from_iter(places.iter().map(AsRef::as_ref).filter(is_taken));
    if let Some(first) = taken.first() {
        let aside = set_aside(&taken, out)?;
        progress(Event::Warning(&format!(
            "{} folder(s), such as {first}, were unfinished or not ours, and were moved to {aside}",
            taken.len()
        )));
    }
    Ok(())
}

/// Sets aside what an earlier Tiltyard measured by other rules, and returns the new folder.
pub fn set_aside_outdated(
    paths: &[Utf8PathBuf],
    out: &Utf8Path,
    progress: Progress<'_>,
) -> Result<Utf8PathBuf, Error> {
    let aside = set_aside(paths, out)?;
    progress(Event::Warning(&format!(
        "{} run(s) were measured by the rules of an earlier Tiltyard, and are measured again so that they can be compared with the rest; their old figures are in {aside}",
        paths.len()
    )));
    Ok(aside)
}
