//! A running campaign's hold on its folder, and what others can see of it.

use std::fs::{self, File, TryLockError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};
use tiltyard_files::{At, Bounded};

use crate::Error;
use crate::Event;

pub(super) const LOCK: &str = ".lock";
const ACTIVITY: &str = ".activity.json";
/// `status` holds the lock for an instant, and so may the children of a harness just killed.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Activity {
    format: u32,
    process: u32,
    node: String,
    pub(super) running: Vec<String>,
}

/// The kernel ends the hold with the process, so none is ever stale.
pub(super) struct Presence {
    file: Utf8PathBuf,
    activity: Mutex<Activity>,
    _lock: File,
}

impl Presence {
    pub(super) fn take(out: &Utf8Path) -> Result<Self, Error> {
        let path = out.join(LOCK);
        let lock = File::options()
            .append(true)
            .create(true)
            .open(&path)
            .at(&path)?;
        let start = Instant::now();
        loop {
            match lock.try_lock() {
                Ok(()) => break,
                // Some clusters' disks have no locks. A run is still kept by whoever ends it first.
                Err(TryLockError::Error(cause))
                    if matches!(
                        Errno::from_io_error(&cause),
                        Some(Errno::NOLCK | Errno::NOSYS | Errno::OPNOTSUPP)
                    ) =>
                {
                    break;
                }
                Err(TryLockError::Error(cause)) => {
                    return Err(tiltyard_files::Error::new(path, cause).into());
                }
                Err(TryLockError::WouldBlock) if start.elapsed() < PATIENCE => {
                    std::thread::sleep(PATIENCE / 50)
                }
                Err(TryLockError::WouldBlock) => {
                    let Activity { process, node, .. } = observe(out).unwrap_or_default();
                    let node = node.escape_debug();
                    let mend = "watch it with `tiltyard status`, or wait for it";
                    return Err(Error::input(
                        out,
                        format!(
                            "another `tiltyard run` is at work here (process {process} on {node}); {mend}"
                        ),
                    ));
                }
            }
        }
        let activity = Activity {
            format: 1,
            process: std::process::id(),
            node: tiltyard_driver::node(),
            running: Vec::new(),
        };
        let presence = Self {
            file: out.join(ACTIVITY),
            activity: Mutex::new(activity),
            _lock: lock,
        };
        presence.change(|_| ());
        Ok(presence)
    }

    pub(super) fn hear(&self, event: &Event<'_>) {
        match *event {
            Event::Started(name) => self.change(|running| running.push(name.into())),
            Event::Finished(name, _) => {
                self.change(|running| running.retain(|other| other != name))
            }
            _ => {}
        }
    }

    fn change(&self, edit: impl FnOnce(&mut Vec<String>)) {
        let mut activity = self.activity.lock().unwrap_or_else(PoisonError::into_inner);
        edit(&mut activity.running);
        // Nothing depends on it, so it is worth neither a flush nor a failure.
        let new = self.file.with_extension("new");
        let _ = fs::write(&new, serde_json::to_vec(&*activity).unwrap_or_default())
            .and_then(|()| fs::rename(new, &self.file));
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.file);
    }
}

/// What the process that holds a folder is doing, if one does.
pub(super) fn observe(out: &Utf8Path) -> Option<Activity> {
    let is_held = matches!(
        File::open(out.join(LOCK)).ok()?.try_lock_shared(),
        Err(TryLockError::WouldBlock)
    );
    let read = || serde_json::from_slice(&Bounded::bytes(&out.join(ACTIVITY), 1).ok()?).ok();
    is_held.then(|| read().unwrap_or_default())
}
