//! Temporary folders, which are removed whatever a tool has done to the permissions in them.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};

use crate::{At, Error, is_real_dir};

const LOCK: &str = "lock";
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

/// A folder in the system's temporary one that other users cannot enter.
#[derive(Debug)]
pub struct ScratchDir(Utf8PathBuf);

impl ScratchDir {
    /// A fresh one.
    pub fn new() -> Result<Self, Error> {
        let made = private_dir("tiltyard-scratch-").tempdir();
        let made = made.at(&*std::env::temp_dir().to_string_lossy())?;
        Ok(Self(made.keep()))
    }

    /// The folder.
    pub fn path(&self) -> &Utf8Path {
        &self.0
    }
}

impl Drop for ScratchDir {
    fn drop(&mut self) {
        let _ = crate::remove(&self.0);
    }
}

/// Locked while it is in use, so that a later process can remove it if its owner was killed.
#[derive(Debug)]
pub struct LockedTempDir {
    path: Utf8PathBuf,
    _lock: File,
}

impl LockedTempDir {
    /// A fresh one in `parent`, whose name begins with `prefix`. Other users cannot enter it.
    pub fn new(parent: &Utf8Path, prefix: &str) -> Result<Self, Error> {
        let dir = private_dir(&on_this_machine(prefix))
            .tempdir_in(parent)
            .at(parent)?;
        // The lock file gets its name only once it is locked, or a sweep could remove the folder.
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
        let disk = rustix::fs::statfs(parent.as_str()).at(parent)?;
        if LOCAL_DISKS.contains(&(disk.f_type as u32)) {
            return Self::sweep_named(parent, prefix, owner);
        }
        // On a shared disk, another machine's lock may not show here, so its folders are left to it.
        Self::sweep_named(parent, &on_this_machine(prefix), owner)
    }

    fn sweep_named(parent: &Utf8Path, prefix: &str, owner: Option<u32>) -> Result<(), Error> {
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

impl Drop for LockedTempDir {
    fn drop(&mut self) {
        // What cannot be removed now is left for the next sweep.
        let _ = remove(&self.path);
    }
}

/// Only its owner can enter it, since a tool may write a secret there.
fn private_dir(prefix: &str) -> camino_tempfile::Builder<'_, 'static> {
    let mut builder = camino_tempfile::Builder::new();
    builder
        .prefix(prefix)
        .permissions(fs::Permissions::from_mode(0o700));
    builder
}

/// The prefix with a hash of the machine's name. Tools see the path, and need not learn the name.
fn on_this_machine(prefix: &str) -> String {
    let name = Sha256::digest(rustix::system::uname().nodename().to_bytes());
    format!("{prefix}{name:.8x}-")
}

/// The lock goes last, so that a sweep still knows the folder if we are killed half way.
fn remove(dir: &Utf8Path) -> Result<(), Error> {
    for path in crate::entries(dir).filter(|path| !path.ends_with(LOCK)) {
        crate::remove(&path)?;
    }
    crate::remove(dir)
}

#[test]
fn on_a_shared_disk_only_this_machines_abandoned_folders_are_swept() {
    let root = camino_tempfile::tempdir().unwrap();
    let live = LockedTempDir::new(root.path(), "a-").unwrap();
    let [ours, theirs] = [on_this_machine("a-"), "a-elsewhere-".into()].map(|name| {
        let dir = root.path().join(name + "x");
        fs::create_dir(&dir).unwrap();
        fs::write(dir.join(LOCK), "").unwrap();
        dir
    });
    let left = || [live.path(), &ours, &theirs].map(|dir| dir.exists());
    LockedTempDir::sweep_named(root.path(), &on_this_machine("a-"), None).unwrap();
    assert_eq!(left(), [true, false, true]);
    LockedTempDir::sweep_named(root.path(), "a-", None).unwrap();
    assert_eq!(left(), [true, false, false]);
}
