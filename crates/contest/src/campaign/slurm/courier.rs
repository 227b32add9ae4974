//! Carrying finished runs from a node's own disk to the shared one.

use std::fs::{self, File};
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use tiltyard_files::At;
use walkdir::WalkDir;

use super::submission::INCOMING;
use super::vigil::Vigil;
use crate::{Error, Staging, files};

/// Slurm signals a job's processes one by one, so a tool or a test's JVM may die of it before we
/// hear of it. What looks like a crash or a kill counts only if no signal follows for this long.
const QUARANTINE: Duration = Duration::from_secs(2);

pub(in crate::campaign) struct Courier {
    /// The folder on the node's own disk in which runs are made.
    pub(in crate::campaign) desk: Utf8PathBuf,
    incoming: Utf8PathBuf,
    /// One copy of each jar, by its hash.
    jars: Utf8PathBuf,
    parcels: Sender<Parcel>,
    vigil: Arc<Vigil>,
}

/// A folder that is whole on the shared disk, and waits for its name.
struct Parcel {
    staging: Staging,
    copy: Utf8PathBuf,
    to: Utf8PathBuf,
    marker: &'static str,
    due: Instant,
    timed_since: Option<Instant>,
}

impl Courier {
    /// Does `work`, and returns once all that it sent has arrived, or has been dropped for a signal.
    /// With its result come the places of what was dropped since the job was suspended.
    pub(super) fn during<T>(
        desk: &Utf8Path,
        submission: &Utf8Path,
        jars: &Utf8Path,
        work: impl FnOnce(&Self) -> Result<T, Error>,
    ) -> Result<(T, Vec<Utf8PathBuf>), Error> {
        let (parcels, waiting) = mpsc::channel::<Parcel>();
        let courier = Self {
            desk: desk.to_owned(),
            incoming: submission.join(INCOMING),
            jars: jars.to_owned(),
            parcels,
            vigil: Arc::default(),
        };
        let vigil = &*courier.vigil.clone();
        let (awake, until) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(move || vigil.keep(&until));
            // It only sleeps and renames, so the next run need not wait.
            let deliverer = scope.spawn(move || {
                let _awake = awake;
                let mut dropped = Vec::new();
                for parcel in waiting {
                    dropped.extend(parcel.deliver(vigil)?);
                }
                Ok::<_, Error>(dropped)
            });
            let worked = work(&courier);
            drop(courier);
            let dropped = deliverer
                .join()
                .unwrap_or_else(|cause| std::panic::resume_unwind(cause))?;
            Ok((worked?, dropped))
        })
    }

    /// Moves the folder `from` to `to`, where it appears by one rename unless `marker` is there first.
    /// A measurement is `timed_since` its start: a suspension would pass for a mutant's timeout.
    pub(in crate::campaign) fn send(
        &self,
        from: &Utf8Path,
        to: &Utf8Path,
        marker: &'static str,
        timed_since: Option<Instant>,
    ) -> Result<(), Error> {
        let due = Instant::now() + QUARANTINE;
        let staging = Staging::new(&self.incoming)?;
        let copy = staging.dir("run")?;
        for entry in WalkDir::new(from).min_depth(1) {
            let entry = entry.at(from)?;
            let path = entry.path();
            let kind = entry.file_type();
            let target = copy
                .as_std_path()
                .join(path.strip_prefix(from).unwrap_or(path));
            if kind.is_dir() {
                fs::create_dir(target).at(&copy)?;
            } else if kind.is_file() {
                self.copy(path, &target).at(&copy)?;
            }
        }
        files::remove(from)?;
        let parcel = Parcel {
            to: to.to_owned(),
            staging,
            copy,
            marker,
            due,
            timed_since,
        };
        // If the deliverer has stopped, its own error is the one that is told.
        self.parcels.send(parcel).map_err(|_| Error::Interrupted)
    }

    fn copy(&self, from: &std::path::Path, to: &std::path::Path) -> io::Result<()> {
        let mut stored = None;
        // EvoSuite's runtime is 21 MB, and a contest has thousands of runs.
        if from
            .extension()
            .is_some_and(|kind| kind.eq_ignore_ascii_case("jar"))
        {
            let mut hash = Sha256::new();
            io::copy(&mut File::open(from)?, &mut hash)?;
            let path = stored.insert(self.jars.join(format!("{:x}", hash.finalize())));
            if fs::hard_link(path, to).is_ok() {
                return Ok(());
            }
        }
        let mut source = File::open(from)?;
        let mut made = File::create_new(to)?;
        io::copy(&mut source, &mut made)?;
        made.set_permissions(source.metadata()?.permissions())?;
        // NFS tells of a full disk only now, and a node may be lost right after the rename.
        made.sync_all()?;
        if let Some(stored) = stored {
            let _ = fs::create_dir_all(&self.jars).and_then(|()| fs::hard_link(to, stored));
        }
        Ok(())
    }
}

impl Parcel {
    /// Returns its place if it is spoilt.
    fn deliver(self, vigil: &Vigil) -> Result<Option<Utf8PathBuf>, Error> {
        std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
        if tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted);
        }
        if self
            .timed_since
            .is_some_and(|since| vigil.was_broken_since(since))
        {
            return Ok(Some(self.to));
        }
        self.staging.publish(&self.copy, &self.to, self.marker)?;
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::MetadataExt;

    use std::time::Instant;

    use super::{Courier, INCOMING};

    #[test]
    fn the_first_whole_run_stays_jars_are_stored_once_and_a_suspension_spoils_a_measurement() {
        let root = camino_tempfile::tempdir().unwrap();
        let path = |name: &str| root.path().join(name);
        fs::create_dir(path(INCOMING)).unwrap();
        let sent = Courier::during(root.path(), root.path(), &path("jars"), |courier| {
            let before = Some(Instant::now());
            courier.vigil.wake();
            for (to, text, since) in [
                ("a", "first", None),
                ("b", "other", None),
                ("a", "second", None),
                ("c", "late", before),
            ] {
                fs::create_dir_all(path("made/empty")).unwrap();
                fs::write(path("made/x.jar"), "jar").unwrap();
                fs::write(path("made/marker"), text).unwrap();
                courier.send(&path("made"), &path(to), "marker", since)?;
            }
            Ok(())
        });
        assert_eq!(sent.unwrap().1, [path("c")]);
        assert!(!path("c").exists());
        assert_eq!(fs::read_to_string(path("a/marker")).unwrap(), "first");
        let inode = |name| path(name).metadata().unwrap().ino();
        assert_eq!(inode("a/x.jar"), inode("b/x.jar"));
        assert!(path("b/empty").is_dir() && path(INCOMING).read_dir().unwrap().next().is_none());
    }
}
