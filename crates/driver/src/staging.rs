//! A hidden folder in which a run's files are made, so that they appear by one rename.

use std::fs::{self, File};

use camino::{Utf8Path, Utf8PathBuf};

use crate::error::{At, Error};
use crate::files;

const PREFIX: &str = ".staging-";

/// Locked while it is in use, and removed afterwards.
pub struct Staging {
    path: Utf8PathBuf,
    _lock: File,
}

impl Staging {
    /// A fresh one in the folder `results`.
    pub fn new(results: &Utf8Path) -> Result<Self, Error> {
        let dir = camino_tempfile::Builder::new()
            .prefix(PREFIX)
            .tempdir_in(results)
            .at(results)?;
        // It gets its name only once it is held, so that no sweep can take it for abandoned.
        let (unnamed, named) = (dir.path().join("new-lock"), dir.path().join("lock"));
        let lock = File::create(&unnamed).at(&unnamed)?;
        lock.lock().at(&unnamed)?;
        fs::rename(&unnamed, named).at(&unnamed)?;
        Ok(Self {
            path: dir.keep(),
            _lock: lock,
        })
    }

    /// Removes what killed harnesses left in a results folder.
    pub fn sweep(results: &Utf8Path) -> Result<(), Error> {
        for entry in results.read_dir_utf8().at(results)?.flatten() {
            let lock = || File::options().write(true).open(entry.path().join("lock"));
            if entry.file_name().starts_with(PREFIX)
                && lock().is_ok_and(|lock| lock.try_lock().is_ok())
            {
                remove(entry.path())?;
            }
        }
        Ok(())
    }

    /// A folder inside it, made if need be.
    pub fn dir(&self, name: &str) -> Result<Utf8PathBuf, Error> {
        let dir = self.path.join(name);
        fs::create_dir_all(&dir).at(&dir)?;
        Ok(dir)
    }

    /// Puts `made` in the place of `destination`, unless that has been given its `marker` meanwhile.
    pub fn publish(
        &self,
        made: &Utf8Path,
        destination: &Utf8Path,
        marker: &str,
    ) -> Result<(), Error> {
        let finished = || destination.join(marker).exists();
        if finished() {
            return Ok(());
        }
        if destination.symlink_metadata().is_ok() {
            fs::rename(destination, self.path.join("replaced")).at(destination)?;
        }
        fs::rename(made, destination)
            .or_else(|cause| if finished() { Ok(()) } else { Err(cause) })
            .at(destination)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // What cannot be removed now is left for the next sweep.
        let _ = remove(&self.path);
    }
}

/// The lock goes last, so that a sweep still knows the folder if we are killed half way.
fn remove(staging: &Utf8Path) -> Result<(), Error> {
    for entry in staging.read_dir_utf8().into_iter().flatten().flatten() {
        if entry.file_name() != "lock" {
            files::remove(entry.path())?;
        }
    }
    files::remove(staging)
}
