//! The lock that lets one process at a time change a campaign's folder, and `.activity.json`, in
//! which that process tells `tiltyard status` what it is doing.

use std::fs;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use tiltyard_files::{At, Bounded, Error, Lock};

use crate::{Event, node};

const LOCK: &str = ".lock";
const ACTIVITY: &str = ".activity.json";
/// `status` holds the lock for an instant, and so may the children of a process just killed.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default, Serialize, Deserialize)]
struct Activity {
    format: u32,
    process: u32,
    node: String,
    running: Vec<String>,
}

/// Until this is dropped, no other Tiltyard can have the folder.
pub struct OutputLock {
    dir: Utf8PathBuf,
    activity: Mutex<Activity>,
    _lock: Lock,
}

impl OutputLock {
    /// Locks the folder `out`, which is made if need be.
    pub fn take(out: &Utf8Path) -> Result<Self, Error> {
        fs::create_dir_all(out).at(out)?;
        let Some(lock) = Lock::try_take(&out.join(LOCK), PATIENCE)? else {
            let Activity { process, node, .. } = read_activity(out);
            let problem = format!(
                "another Tiltyard is at work here (process {process} on {}); wait for it, or watch a campaign with `tiltyard status`",
                node.escape_debug()
            );
            return Err(Error::input(out, problem));
        };
        let lock = Self {
            dir: out.canonicalize_utf8().at(out)?,
            activity: Mutex::new(Activity {
                format: 1,
                process: std::process::id(),
                node: node(),
                running: Vec::new(),
            }),
            _lock: lock,
        };
        lock.update_running(|_| ());
        Ok(lock)
    }

    /// Like [`OutputLock::take`], but `None` if no campaign has ever run in `out`.
    pub fn take_if_campaign(out: &Utf8Path) -> Result<Option<Self>, Error> {
        out.join(LOCK).exists().then(|| Self::take(out)).transpose()
    }

    /// The folder, by a path without links.
    pub fn dir(&self) -> &Utf8Path {
        &self.dir
    }

    /// Notes a piece of work that starts or finishes.
    pub fn note(&self, event: &Event<'_>) {
        match *event {
            Event::Started(name) => self.update_running(|running| running.push(name.into())),
            Event::Finished(name, _) => {
                self.update_running(|running| running.retain(|it| it != name))
            }
            _ => {}
        }
    }

    /// What the process that holds `out` is working on, or `None` if no process holds it.
    pub fn running_in(out: &Utf8Path) -> Option<Vec<String>> {
        Lock::is_held(&out.join(LOCK)).then(|| read_activity(out).running)
    }

    fn update_running(&self, edit: impl FnOnce(&mut Vec<String>)) {
        let mut activity = self.activity.lock().unwrap_or_else(PoisonError::into_inner);
        edit(&mut activity.running);
        // No result depends on this file, so it is not flushed, and a failure is ignored.
        let file = self.dir.join(ACTIVITY);
        let new = file.with_extension("new");
        let text = serde_json::to_vec(&*activity).unwrap_or_default();
        let _ = fs::write(&new, text).and_then(|()| fs::rename(new, file));
    }
}

impl Drop for OutputLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.dir.join(ACTIVITY));
    }
}

fn read_activity(out: &Utf8Path) -> Activity {
    let bytes = Bounded::bytes(&out.join(ACTIVITY), 1).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}
