//! Writing, copying and removing files, some of which a tool made.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use camino::Utf8Path;
use serde::Serialize;

use crate::error::{At, Error};

/// Replaces a file whole or not at all, and has it on the disk before returning.
pub(crate) fn write(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut file = AtomicWriteFile::open(path).at(path)?;
    file.write_all(bytes.as_ref()).at(path)?;
    file.commit().at(path)
}

pub(crate) fn write_json(path: &Utf8Path, value: &impl Serialize) -> Result<(), Error> {
    write(path, serde_json::to_string_pretty(value).at(path)? + "\n")
}

/// Whether a folder, and not a link to one, is there.
pub(crate) fn is_real_dir(path: impl AsRef<Path>) -> bool {
    fs::symlink_metadata(path).is_ok_and(|about| about.is_dir())
}

/// Copies the plain files and folders of a tool's making; links, pipes and files that the tool made
/// unreadable are left out. A file that is there already, perhaps shared with other runs, stays.
pub(crate) fn copy_plain(from: &Utf8Path, to: &Utf8Path) -> Result<(), Error> {
    let ours = |cause: &io::Error| {
        !matches!(
            cause.kind(),
            io::ErrorKind::PermissionDenied | io::ErrorKind::InvalidFilename
        )
    };
    for entry in walkdir::WalkDir::new(from)
        .follow_root_links(false)
        .into_iter()
        .flatten()
    {
        let within = entry.path().strip_prefix(from).unwrap_or(entry.path());
        let copy = if entry.depth() == 0 {
            to.into()
        } else {
            to.as_std_path().join(within)
        };
        let copied = match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir_all(copy),
            kind if kind.is_file() && !copy.exists() => fs::copy(entry.path(), copy).map(drop),
            _ => Ok(()),
        };
        copied
            .or_else(|cause| if ours(&cause) { Err(cause) } else { Ok(()) })
            .at(to)?;
    }
    Ok(())
}

/// Removes a tree if it is there, even where its maker took the permissions away.
pub(crate) fn remove(path: &Utf8Path) -> Result<(), Error> {
    fn unlock(dir: &Path) {
        let _ = fs::set_permissions(dir, fs::Permissions::from_mode(0o700));
        let children = fs::read_dir(dir)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        children
            .filter(|child| is_real_dir(child))
            .for_each(|child| unlock(&child));
    }
    match fs::remove_dir_all(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied && is_real_dir(path) => {
            unlock(path.as_ref());
            fs::remove_dir_all(path).at(path)
        }
        other => other.at(path),
    }
}
