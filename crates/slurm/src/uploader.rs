//! Moving finished runs from a node's own disk to the shared one.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::Error;
use tiltyard_contest::campaign::execute::Upload;
use tiltyard_files::{self as files, At};
use tiltyard_results::StagingDir;
use tiltyard_results::layout::{GENERATED, MEASURED};
use walkdir::WalkDir;

use crate::suspension::SuspendDetector;

/// Slurm signals a job's processes one by one, so a tool or a test's JVM may die of the signal before
/// we get it. That would look like a crash or a kill, so a result counts only if no signal follows
/// for this long.
const QUARANTINE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(crate) struct UploadPaths<'a> {
    /// The folder on the node's own disk in which runs are made.
    pub(crate) node_dir: &'a Utf8Path,
    /// The folder on the shared disk in which they wait for the quarantine to pass.
    pub(crate) incoming: &'a Utf8Path,
    pub(crate) jar_store: &'a Utf8Path,
}

/// Is called before each upload, and fails if the result must not be kept.
type Precondition<'a> = &'a (dyn Fn() -> Result<(), Error> + Sync);

pub(crate) struct Uploader<'a> {
    paths: UploadPaths<'a>,
    precondition: Precondition<'a>,
    pending: Sender<PendingUpload>,
}

/// A folder that is complete on the shared disk, and waits to be renamed into its place.
struct PendingUpload {
    staging: StagingDir,
    copy: Utf8PathBuf,
    to: Utf8PathBuf,
    marker: &'static str,
    due: Instant,
    /// When a measurement began. A suspension since then could have passed for a mutant's timeout.
    timed_since: Option<Instant>,
}

impl<'a> Uploader<'a> {
    /// Does `work`, and returns once all that it sent is in place. With its result come the places
    /// of the measurements that were discarded, since the job was suspended during them.
    pub(crate) fn during<T>(
        detector: &SuspendDetector,
        paths: UploadPaths<'a>,
        precondition: Precondition<'a>,
        work: impl FnOnce(&Self) -> Result<T, Error>,
    ) -> Result<(T, Vec<Utf8PathBuf>), Error> {
        let (pending, waiting) = mpsc::channel::<PendingUpload>();
        let (keep_watching, until) = mpsc::channel();
        let uploader = Self {
            paths,
            precondition,
            pending,
        };
        std::thread::scope(|scope| {
            scope.spawn(move || detector.watch(&until));
            // This thread sleeps through each quarantine, so that the next run need not wait.
            let publisher = scope.spawn(move || {
                let _keep_watching = keep_watching;
                let discarded = waiting.into_iter().map(|upload| upload.publish(detector));
                discarded
                    .filter_map(Result::transpose)
                    .collect::<Result<Vec<_>, _>>()
            });
            let result = work(&uploader);
            drop(uploader);
            let discarded = publisher
                .join()
                .unwrap_or_else(|cause| std::panic::resume_unwind(cause))?;
            Ok((result?, discarded))
        })
    }

    /// Moves the folder `from` to `to`, where it appears by one rename unless `marker` is there first.
    fn send(
        &self,
        from: &Utf8Path,
        to: &Utf8Path,
        marker: &'static str,
        timed_since: Option<Instant>,
    ) -> Result<(), Error> {
        (self.precondition)()?;
        let due = Instant::now() + QUARANTINE;
        let staging = StagingDir::new(self.paths.incoming)?;
        let copy = staging.dir("run")?;
        for entry in WalkDir::new(from).min_depth(1) {
            let entry = entry.at(from)?;
            let path = entry.path();
            let within = path.strip_prefix(from).unwrap_or(path);
            let target = copy.as_std_path().join(within);
            if entry.file_type().is_dir() {
                fs::create_dir(target).at(&copy)?;
            } else if entry.file_type().is_file() {
                self.copy_file(path, &target).at(&copy)?;
            }
        }
        files::remove(from)?;
        let upload = PendingUpload {
            to: to.to_owned(),
            staging,
            copy,
            marker,
            due,
            timed_since,
        };
        // If the publishing thread has stopped, its own error is the one that is told.
        self.pending.send(upload).map_err(|_| Error::Interrupted)
    }

    fn copy_file(&self, from: &Path, to: &Path) -> io::Result<()> {
        let copy = |mut source: File| {
            let mut made = File::create_new(to)?;
            io::copy(&mut source, &mut made)?;
            made.set_permissions(source.metadata()?.permissions())?;
            // NFS tells of a full disk only now, and a node may be lost right after the rename.
            made.sync_all()
        };
        match files::is_jar(from) {
            true => files::link_from_store(self.paths.jar_store, File::open(from)?, to, copy),
            false => copy(File::open(from)?),
        }
    }
}

impl Upload for Uploader<'_> {
    fn node_dir(&self) -> &Utf8Path {
        self.paths.node_dir
    }

    fn send_run(&self, made: &Utf8Path, home: &Utf8Path, was_suspended: bool) -> Result<(), Error> {
        if was_suspended {
            let problem = "the job was suspended during each attempt at it, so it is not kept; name a `partition` in [slurm] that suspends no jobs";
            return Err(Error::input(home, problem));
        }
        self.send(made, home, GENERATED, None)
    }

    fn send_metrics(&self, made: &Utf8Path, home: &Utf8Path, began: Instant) -> Result<(), Error> {
        self.send(made, home, MEASURED, Some(began))
    }
}

impl PendingUpload {
    /// Waits for the end of the quarantine, and renames it. Returns its place if it is discarded.
    fn publish(self, detector: &SuspendDetector) -> Result<Option<Utf8PathBuf>, Error> {
        std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
        if tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted);
        }
        if let Some(since) = self.timed_since
            && detector.was_suspended_since(since)
        {
            return Ok(Some(self.to));
        }
        self.staging.publish(&self.copy, &self.to, self.marker)?;
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn the_first_whole_run_stays_jars_are_stored_once_and_a_suspension_spoils_a_measurement() {
        let root = camino_tempfile::tempdir().unwrap();
        let path = |name: &str| root.path().join(name);
        fs::create_dir(path("incoming")).unwrap();
        let paths = UploadPaths {
            node_dir: root.path(),
            incoming: &path("incoming"),
            jar_store: &path("jars"),
        };
        let detector = SuspendDetector::default();
        let sent = Uploader::during(&detector, paths, &|| Ok(()), |uploader| {
            let before = Some(Instant::now());
            detector.note_resumed();
            for (to, text, since) in [
                ("a", "first", None),
                ("b", "other", None),
                ("a", "second", None),
                ("c", "late", before),
            ] {
                fs::create_dir_all(path("made/empty")).unwrap();
                fs::write(path("made/x.jar"), "jar").unwrap();
                fs::write(path("made/marker"), text).unwrap();
                uploader.send(&path("made"), &path(to), "marker", since)?;
            }
            Ok(())
        });
        assert_eq!(sent.unwrap().1, [path("c")]);
        assert!(!path("c").exists());
        assert_eq!(fs::read_to_string(path("a/marker")).unwrap(), "first");
        let inode = |name| path(name).metadata().unwrap().ino();
        assert_eq!(inode("a/x.jar"), inode("b/x.jar"));
        assert!(path("b/empty").is_dir() && path("incoming").read_dir().unwrap().next().is_none());
    }
}
