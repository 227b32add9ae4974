//! A temporary folder that a later process removes if its owner is killed.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{At, Error, is_real_dir};

const LOCK: &str = "lock";

/// Locked while it is in use, and removed afterwards.
#[derive(Debug)]
pub struct Held {
    path: Utf8PathBuf,
    _lock: File,
}

impl Held {
    /// A fresh one in `parent`, whose name begins with `prefix`.
    pub fn new(parent: &Utf8Path, prefix: &str) -> Result<Self, Error> {
        let dir = camino_tempfile::Builder::new()
            .prefix(prefix)
            .tempdir_in(parent)
            .at(parent)?;
        // It gets its name only once it is held, so that no sweep can take it for abandoned.
        let unnamed = dir.path().join("new-lock");
        let lock = File::create(&unnamed).at(&unnamed)?;
        // On a disk without locks it stays unnamed, and no sweep touches it.
        if lock.lock().is_ok() {
            fs::rename(&unnamed, dir.path().join(LOCK)).at(&unnamed)?;
        }
        Ok(Self {
            path: dir.keep(),
            _lock: lock,
        })
    }

    /// Removes those in `parent` that have the `prefix` and no living holder. Among folders that
    /// anyone can make, `owner` narrows them to one user's.
    pub fn sweep(parent: &Utf8Path, prefix: &str, owner: Option<u32>) -> Result<(), Error> {
        let mut outcome = Ok(());
        for entry in parent.read_dir_utf8().at(parent)?.flatten() {
            let is_owned = |user| entry.metadata().is_ok_and(|about| about.uid() == user);
            let lock = || File::options().write(true).open(entry.path().join(LOCK));
            if entry.file_name().starts_with(prefix)
                && is_real_dir(entry.path())
                && owner.is_none_or(is_owned)
                && lock().is_ok_and(|lock| lock.try_lock().is_ok())
            {
                outcome = outcome.and(remove(entry.path()));
            }
        }
        outcome
    }

    /// The folder.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        // What cannot be removed now is left for the next sweep.
        let _ = remove(&self.path);
    }
}

/// The lock goes last, so that a sweep still knows the folder if we are killed half way.
fn remove(dir: &Utf8Path) -> Result<(), Error> {
    for entry in dir.read_dir_utf8().into_iter().flatten().flatten() {
        if entry.file_name() != LOCK {
            crate::remove(entry.path())?;
        }
    }
    crate::remove(dir)
}
