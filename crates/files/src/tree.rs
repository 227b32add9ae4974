//! Listing, copying and removing trees. A tool may have taken away permissions there, and left
//! links and names that are not UTF-8.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use crate::{At, Error};

/// Whether a folder, and not a link to one, is there.
pub fn is_real_dir(path: impl AsRef<Path>) -> bool {
    fs::symlink_metadata(path).is_ok_and(|about| about.is_dir())
}

/// Whether anything but an empty folder is there.
pub fn is_occupied(path: &Utf8Path) -> bool {
    let is_empty_dir = || path.read_dir().is_ok_and(|mut it| it.next().is_none());
    path.symlink_metadata().is_ok() && !is_empty_dir()
}

/// The paths in a folder, as far as they can be read and are UTF-8; none if it is missing.
pub fn entries(dir: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> + use<> {
    let listing = dir.read_dir_utf8().into_iter().flatten().flatten();
    listing.map(camino::Utf8DirEntry::into_path)
}

/// The first file of this name in a folder of the `PATH`.
pub fn find_on_path(program: &str) -> Option<std::path::PathBuf> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut places = std::env::split_paths(&search_path).map(|dir| dir.join(program));
    places.find(|file| file.is_file())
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
pub fn empty(root: &Utf8Path) -> Result<(), Error> {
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
    if !is_real_dir(root) {
        return Err(io::ErrorKind::NotADirectory).at(root);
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
        let relative = path.and_then(|path| path.strip_prefix(root).ok());
        found.extend(relative.map(Utf8Path::to_owned));
    }
    Ok(found)
}

/// Links plain files where the disk allows, since thousands of runs have the same jars. What is
/// there stays.
pub fn share(from: &Utf8Path, to: &Utf8Path, wanted: fn(&Utf8Path) -> bool) -> Result<(), Error> {
    for path in plain_files(from)?.into_iter().filter(|path| wanted(path)) {
        // Unlike `join`, this adds no slash for the empty path.
        let below = |root: &Utf8Path| Utf8PathBuf::from_iter(root.iter().chain(&path));
        let from = below(from);
        let to = below(to);
        if !to.exists() {
            fs::create_dir_all(to.with_file_name("")).at(&to)?;
            (fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))).at(&from)?;
        }
    }
    Ok(())
}

/// Copies a plain file, or a folder with its folders and plain files, if it is there. What is
/// at `to` already stays.
pub fn copy(from: &Utf8Path, to: &Utf8Path) -> Result<(), Error> {
    let tree = WalkDir::new(from).follow_root_links(false).into_iter();
    for entry in tree.take_while(|_| from.exists()) {
        let entry = entry.at(from)?;
        let within = entry.path().components().skip(from.components().count());
        let copy = std::path::PathBuf::from_iter(to.as_std_path().components().chain(within));
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).at(to)?;
        } else if entry.file_type().is_file() && !copy.exists() {
            if entry.depth() == 0 {
                fs::create_dir_all(to.with_file_name("")).at(to)?;
            }
            fs::copy(entry.path(), copy).at(to)?;
        }
    }
    Ok(())
}

#[test]
fn no_link_is_followed() {
    let dir = camino_tempfile::tempdir().unwrap();
    let [outside, tree, copied] = ["outside", "tree", "copied"].map(|name| dir.path().join(name));
    for file in [
        outside.join("secret"),
        tree.join("a/".repeat(30)).join("file"),
    ] {
        fs::create_dir_all(file.with_file_name("")).unwrap();
        fs::write(file, "").unwrap();
    }
    std::os::unix::fs::symlink(&outside, tree.join("link")).unwrap();
    copy(&tree, &copied).unwrap();
    assert_eq!(plain_files(&copied).unwrap(), ["a/".repeat(30) + "file"]);
    assert!(empty(&tree.join("link")).is_err());
    remove(&tree).unwrap();
    assert!(!tree.exists() && outside.join("secret").exists());
}
