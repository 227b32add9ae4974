//! A hidden folder in which a run's files are made, so that they appear by one rename.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, Error, LockedTempDir};

use crate::layout::STAGING_PREFIX;

/// Locked while it is in use, and removed afterwards.
pub struct StagingDir(LockedTempDir);

impl StagingDir {
    /// A fresh one in the folder `parent`.
    pub fn new(parent: &Utf8Path) -> Result<Self, Error> {
        LockedTempDir::new(parent, STAGING_PREFIX).map(Self)
    }

    /// Removes those that killed processes left in `parent`.
    pub fn sweep(parent: &Utf8Path) -> Result<(), Error> {
        LockedTempDir::sweep(parent, STAGING_PREFIX, None)
    }

    /// Its own path.
    pub fn path(&self) -> &Utf8Path {
        self.0.path()
    }

    /// A folder inside it, made if need be.
    pub fn dir(&self, name: &str) -> Result<Utf8PathBuf, Error> {
        let dir = self.path().join(name);
        fs::create_dir_all(&dir).at(&dir)?;
        Ok(dir)
    }

    /// Renames `made` to `destination`, unless another writer has finished that first, as the file
    /// `marker` in it shows. Anything unfinished at `destination` is replaced.
    pub fn publish(
        &self,
        made: &Utf8Path,
        destination: &Utf8Path,
        marker: &str,
    ) -> Result<(), Error> {
        let is_finished = || destination.join(marker).exists();
        // Renaming onto a folder that has files fails, so of two writers the first stays.
        if is_finished() || fs::rename(made, destination).is_ok() || is_finished() {
            return Ok(());
        }
        if destination.symlink_metadata().is_ok() {
            fs::rename(destination, self.path().join("replaced")).at(destination)?;
        }
        match fs::rename(made, destination) {
            Err(_) if is_finished() => Ok(()),
            renamed => renamed.at(destination),
        }
    }
}
