//! Writing and removing files, some of which a tool made.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use walkdir::WalkDir;

use crate::error::{At, Error};

/// Beyond this many files, flushing the whole disk once is quicker than flushing each.
pub const MOST_FLUSHES: u64 = 64;

/// Replaces a file whole or not at all, and has it on the disk before returning.
pub fn write(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut file = AtomicWriteFile::open(path).at(path)?;
    file.write_all(bytes.as_ref()).at(path)?;
    file.commit().at(path)
}

/// Like [`write()`], for a file that is to be run.
pub fn write_program(path: &Utf8Path, text: &str) -> Result<(), Error> {
    let mut file = AtomicWriteFile::options().mode(0o755).open(path).at(path)?;
    file.write_all(text.as_bytes()).at(path)?;
    file.commit().at(path)
}

/// Like [`write()`], for a record.
pub fn write_json(path: &Utf8Path, value: &impl Serialize) -> Result<(), Error> {
    write(path, serde_json::to_string_pretty(value).at(path)? + "\n")
}

/// Whether a folder, and not a link to one, is there.
pub fn is_real_dir(path: impl AsRef<Path>) -> bool {
    fs::symlink_metadata(path).is_ok_and(|about| about.is_dir())
}

/// Removes a file or a tree if it is there, however deep, and whatever its permissions.
pub fn remove(path: &Utf8Path) -> Result<(), Error> {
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

/// The relative paths of the plain files below a folder; for a file, the empty path.
pub fn plain_files(root: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Error> {
    let mut found = Vec::new();
    let tree = WalkDir::new(root).follow_root_links(false).into_iter();
    for entry in tree.take_while(|_| root.exists()) {
        let entry = entry.at(root)?;
        let path = Utf8Path::from_path(entry.path()).filter(|_| entry.file_type().is_file());
        found.extend(
            path.and_then(|path| path.strip_prefix(root).ok())
                .map(Utf8Path::to_owned),
        );
    }
    Ok(found)
}

/// Links where the disk allows, since thousands of runs have the same jars. What is there stays.
pub fn share(from: &Utf8Path, to: &Utf8Path, wanted: fn(&Utf8Path) -> bool) -> Result<(), Error> {
    transfer(from, to, wanted, |from, to| {
        fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
    })
}

/// Copies the plain files below a folder.
pub fn copy(from: &Utf8Path, to: &Utf8Path) -> Result<(), Error> {
    transfer(from, to, |_| true, |from, to| fs::copy(from, to).map(drop))
}

fn transfer(
    from: &Utf8Path,
    to: &Utf8Path,
    wanted: fn(&Utf8Path) -> bool,
    put: fn(&Utf8Path, &Utf8Path) -> io::Result<()>,
) -> Result<(), Error> {
    for path in plain_files(from)?.into_iter().filter(|path| wanted(path)) {
        let [from, to] = [from, to].map(|root| {
            root.components()
                .chain(path.components())
                .collect::<Utf8PathBuf>()
        });
        if to.exists() {
            continue;
        }
        fs::create_dir_all(to.with_file_name("")).at(&to)?;
        put(&from, &to).at(&from)?;
    }
    Ok(())
}

/// Fails if `dir` has any of these names.
pub fn refuse_to_replace<'a>(
    dir: &Utf8Path,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<(), Error> {
    match names
        .into_iter()
        .find(|name| dir.join(name).symlink_metadata().is_ok())
    {
        Some(name) => Err(Error::input(
            dir,
            format!("it has a {name} already; name a new folder"),
        )),
        None => Ok(()),
    }
}
