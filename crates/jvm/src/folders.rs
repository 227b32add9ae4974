//! Emptying and filling the folders that tests work in.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use camino::Utf8Path;

use crate::error::{At, Error};

pub(crate) fn empty(folder: &Utf8Path) -> Result<(), Error> {
    clear(folder.as_ref()).at(folder)
}

/// Tests take away permissions, and leave links and names that are not UTF-8.
fn clear(folder: &std::path::Path) -> std::io::Result<()> {
    if !fs::symlink_metadata(folder)?.is_dir() {
        return Err(std::io::ErrorKind::NotADirectory.into());
    }
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            clear(&entry.path())?;
            fs::remove_dir(entry.path())?;
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// Copies plain files and folders into a folder that has none of them.
pub(crate) fn copy(from: &Utf8Path, to: &Utf8Path) -> Result<(), Error> {
    for entry in walkdir::WalkDir::new(from)
        .min_depth(1)
        .follow_root_links(false)
    {
        let entry = entry.at(from)?;
        let copy = to
            .as_std_path()
            .join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir(copy).at(to)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), copy).at(to)?;
        }
    }
    Ok(())
}
