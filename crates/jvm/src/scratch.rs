//! A lab's folder in the system's temporary one. A harness that is killed cannot remove it, so the
//! next one does.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;

use camino::Utf8Path;
use camino_tempfile::Utf8TempDir;

use crate::digest;
use crate::error::{At, Error};

const PREFIX: &str = "tiltyard-lab-";

pub(crate) struct Scratch {
    dir: Utf8TempDir,
    _lock: File,
}

impl Scratch {
    pub(crate) fn new() -> Result<Self, Error> {
        // On a cluster `TMPDIR` may be shared, and another node's lock need not show here.
        let node = fs::read("/proc/sys/kernel/hostname").unwrap_or_default();
        let prefix = format!("{PREFIX}{:.8}-", digest::of_bytes(node));
        let dir = camino_tempfile::Builder::new().prefix(&prefix).tempdir();
        let dir = dir.at(&*std::env::temp_dir().to_string_lossy())?;
        // It gets its name only once it is held, so that no sweep takes this folder for abandoned.
        let unnamed = dir.path().join("new-lock");
        let lock = File::create(&unnamed).at(&unnamed)?;
        if lock.lock().is_ok() {
            fs::rename(&unnamed, dir.path().join("lock")).at(&unnamed)?;
        }
        sweep(dir.path(), &prefix, lock.metadata().at(&unnamed)?.uid());
        Ok(Self { dir, _lock: lock })
    }

    pub(crate) fn path(&self) -> &Utf8Path {
        self.dir.path()
    }
}

fn sweep(own: &Utf8Path, prefix: &str, user: u32) {
    let siblings = own.with_file_name("").read_dir_utf8();
    for entry in siblings.into_iter().flatten().flatten() {
        let ours = entry.file_name().starts_with(prefix)
            && entry
                .metadata()
                .is_ok_and(|about| about.is_dir() && about.uid() == user);
        let lock = || File::options().write(true).open(entry.path().join("lock"));
        if ours && lock().is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
