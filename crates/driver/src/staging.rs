//! A hidden folder in which a run's files are made, so that they appear by one rename.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, LockedTempDir};
use tiltyard_supervisor::DirRemover;

use crate::Error;

pub(crate) const PREFIX: &str = ".staging-";

/// Locked while it is in use, and removed afterwards.
pub struct Staging {
    held: LockedTempDir,
    /// Dropped last, in case we are killed while the folder is being removed.
    remover: Option<DirRemover>,
}

impl Staging {
    /// A fresh one in the folder `results`.
    pub fn new(results: &Utf8Path) -> Result<Self, Error> {
        Ok(Self {
            held: LockedTempDir::new(results, PREFIX)?,
            remover: None,
        })
    }

    /// For files that hold secrets, and must not wait for the next sweep.
    pub(crate) fn remove_even_if_killed(&mut self) -> Result<(), Error> {
        let path = self.held.path();
        self.remover = Some(DirRemover::of(path).at(path)?);
        Ok(())
    }

    /// Removes what killed harnesses left in a results folder.
    pub fn sweep(results: &Utf8Path) -> Result<(), Error> {
        Ok(LockedTempDir::sweep(results, PREFIX, None)?)
    }

    /// A folder inside it, made if need be.
    pub fn dir(&self, name: &str) -> Result<Utf8PathBuf, Error> {
        let dir = self.held.path().join(name);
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
        // No folder is renamed onto a full one, so of two writers the first stays.
        if finished() || fs::rename(made, destination).is_ok() || finished() {
            return Ok(());
        }
        if destination.symlink_metadata().is_ok() {
            fs::rename(destination, self.held.path().join("replaced")).at(destination)?;
        }
        Ok(fs::rename(made, destination)
            .or_else(|cause| if finished() { Ok(()) } else { Err(cause) })
            .at(destination)?)
    }
}
