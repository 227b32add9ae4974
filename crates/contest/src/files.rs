//! Writing and removing files, some of which a tool made.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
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

/// Like [`write`], for a file that is to be run.
pub(crate) fn write_program(path: &Utf8Path, text: &str) -> Result<(), Error> {
    let mut file = AtomicWriteFile::options().mode(0o755).open(path).at(path)?;
    file.write_all(text.as_bytes()).at(path)?;
    file.commit().at(path)
}

pub(crate) fn write_json(path: &Utf8Path, value: &impl Serialize) -> Result<(), Error> {
    write(path, serde_json::to_string_pretty(value).at(path)? + "\n")
}

/// Whether a folder, and not a link to one, is there.
pub(crate) fn is_real_dir(path: impl AsRef<Path>) -> bool {
    fs::symlink_metadata(path).is_ok_and(|about| about.is_dir())
}

/// Removes a file or a tree if it is there, however deep, and whatever its permissions.
pub(crate) fn remove(path: &Utf8Path) -> Result<(), Error> {
    let removed = if is_real_dir(path) {
        empty(path)?;
        fs::remove_dir(path)
    } else {
        fs::remove_file(path)
    };
    match removed {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other.at(path),
    }
}

/// Removes what is in a folder. No link is followed.
pub(crate) fn empty(root: &Utf8Path) -> Result<(), Error> {
    /// What lies deeper is moved to the top for the next pass, which keeps paths and the stack short.
    const DEEPEST: usize = 8;
    /// Returns whether anything was moved.
    fn pass(dir: &Path, root: &Utf8Path, depth: usize) -> io::Result<bool> {
        // A folder that is not ours may be open to us all the same.
        let _ = fs::set_permissions(dir, fs::Permissions::from_mode(0o700));
        if depth == DEEPEST {
            fs::rename(dir, camino_tempfile::tempdir_in(root)?.keep())?;
            return Ok(true);
        }
        let mut moved = false;
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                moved |= pass(&entry.path(), root, depth + 1)?;
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        if depth > 0 {
            fs::remove_dir(dir)?;
        }
        Ok(moved)
    }
    while pass(root.as_ref(), root, 0).at(root)? {}
    Ok(())
}
