//! A hidden folder in which a run's files are made, so that they appear by one rename.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use tiltyard_files::{At, Held};

use crate::Error;

const PREFIX: &str = ".staging-";
/// By their numbers in `statfs`: ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlays.
const LOCAL_DISKS: [u32; 7] = [
    0xEF53,
    0x5846_5342,
    0x9123_683E,
    0x2FC1_2FC1,
    0xF2F5_2010,
    0x0102_1994,
    0x794C_7630,
];

/// Locked while it is in use, and removed afterwards.
pub struct Staging(Held);

impl Staging {
    /// A fresh one in the folder `results`.
    pub fn new(results: &Utf8Path) -> Result<Self, Error> {
        Ok(Self(Held::new(results, &own_prefix())?))
    }

    /// Removes what killed harnesses left in a results folder.
    pub fn sweep(results: &Utf8Path) -> Result<(), Error> {
        let disk = rustix::fs::statfs(results.as_str()).at(results)?;
        Self::sweep_disk(results, LOCAL_DISKS.contains(&(disk.f_type as u32)))
    }

    /// On a shared disk, another machine's lock may not show here, so its folders are left to it.
    fn sweep_disk(results: &Utf8Path, is_local: bool) -> Result<(), Error> {
        let prefix = if is_local {
            PREFIX.into()
        } else {
            own_prefix()
        };
        Ok(Held::sweep(results, &prefix, None)?)
    }

    /// A folder inside it, made if need be.
    pub fn dir(&self, name: &str) -> Result<Utf8PathBuf, Error> {
        let dir = self.0.path().join(name);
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
            fs::rename(destination, self.0.path().join("replaced")).at(destination)?;
        }
        Ok(fs::rename(made, destination)
            .or_else(|cause| if finished() { Ok(()) } else { Err(cause) })
            .at(destination)?)
    }
}

/// Tools see the path, so the machine's name is not in it as it is.
fn own_prefix() -> String {
    format!("{PREFIX}{:.8x}-", Sha256::digest(crate::node()))
}

#[cfg(test)]
mod tests {
    use super::{PREFIX, Staging, own_prefix};

    #[test]
    fn on_a_shared_disk_only_this_machines_abandoned_folders_are_swept() {
        let root = camino_tempfile::tempdir().unwrap();
        let live = Staging::new(root.path()).unwrap();
        let [ours, theirs] = [own_prefix(), format!("{PREFIX}elsewhere-")].map(|name| {
            let dir = root.path().join(name + "x");
            std::fs::create_dir(&dir).unwrap();
            std::fs::write(dir.join("lock"), "").unwrap();
            dir
        });
        let left = || [live.0.path(), &ours, &theirs].map(|dir| dir.exists());
        Staging::sweep_disk(root.path(), false).unwrap();
        assert_eq!(left(), [true, false, true]);
        Staging::sweep_disk(root.path(), true).unwrap();
        assert_eq!(left(), [true, false, false]);
    }
}
