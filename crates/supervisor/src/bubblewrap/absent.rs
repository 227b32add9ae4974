//! Making room for a mount at a path that the machine does not have.

use camino::{Utf8Path, Utf8PathBuf};

/// The read-only folder in which the mount point `at` would have to be made, if there is one.
pub(super) fn parent_to_rebuild<'a>(
    at: &'a Utf8Path,
    mounts: &[&Utf8Path],
) -> Option<&'a Utf8Path> {
    let parent = at.ancestors().find(|dir| dir.exists())?;
    (parent != at && !mounts.iter().any(|other| parent.starts_with(other))).then_some(parent)
}

/// The arguments that fill a fresh, empty `dir` with what the real one holds.
pub(super) fn refill(dir: &Utf8Path) -> Vec<String> {
    let entries = dir.read_dir_utf8().into_iter().flatten().flatten();
    let copy = |path: Utf8PathBuf| match path.read_link_utf8() {
        Ok(target) => ["--symlink".into(), target.into(), path.into()],
        Err(_) => ["--ro-bind-try".into(), path.to_string(), path.into()],
    };
    entries.flat_map(|entry| copy(entry.into_path())).collect()
}
