//! Exclusive locks between processes. The kernel releases one when its holder ends, so none is
//! ever stale.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use camino::Utf8Path;
use rustix::io::Errno;

use crate::{At, Error};

/// Held until it is dropped.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Locks a folder, or a file that is made if it is missing, however long that takes.
    pub fn wait(path: &Utf8Path) -> Result<Self, Error> {
        let lock = Self::open(path)?;
        lock.0.lock().at(path)?;
        Ok(lock)
    }

    /// Like [`Lock::wait`], but gives `None` if another process still has it after `patience`.
    ///
    /// Some clusters' disks have no locks. There this succeeds and excludes nobody.
    pub fn try_take(path: &Utf8Path, patience: Duration) -> Result<Option<Self>, Error> {
        const UNSUPPORTED: [Errno; 4] = [Errno::NOLCK, Errno::NOSYS, Errno::OPNOTSUPP, Errno::BADF];
        let lock = Self::open(path)?;
        let start = Instant::now();
        loop {
            match lock.0.try_lock() {
                Ok(()) => return Ok(Some(lock)),
                Err(TryLockError::WouldBlock) if start.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(patience / 50),
                Err(TryLockError::Error(cause)) => {
                    return match Errno::from_io_error(&cause) {
                        Some(errno) if UNSUPPORTED.contains(&errno) => Ok(Some(lock)),
                        _ => Err(Error::new(path, cause)),
                    };
                }
            }
        }
    }

    /// Whether some process holds the lock on `path` now.
    pub fn is_held(path: &Utf8Path) -> bool {
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn open(path: &Utf8Path) -> Result<Self, Error> {
        let file = match path.is_dir() {
            true => File::open(path),
            false => File::options().append(true).create(true).open(path),
        };
        file.map(Self).at(path)
    }
}

#[test]
fn a_file_or_a_folder_has_one_holder_at_a_time() {
    let dir = camino_tempfile::tempdir().unwrap();
    for path in [dir.path(), &dir.path().join("lock")] {
        let first = Lock::wait(path).unwrap();
        assert!(Lock::is_held(path));
        assert!(Lock::try_take(path, Duration::ZERO).unwrap().is_none());
        drop(first);
        assert!(
            Lock::try_take(path, Duration::from_secs(60))
                .unwrap()
                .is_some()
        );
    }
}
