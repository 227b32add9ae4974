//! What one process of a tool sees as its folder, and as the folders for temporary files.

use std::collections::HashSet;
use std::fs;
use std::os::fd::OwnedFd;

use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::{CWD, FileType, Mode, XattrFlags, mknodat, setxattr};
use tiltyard_files::{self as files, At};
use tiltyard_results::layout::{DATA, TESTS, WRITTEN};
use tiltyard_results::{StagingDir, ViewKind};
use tiltyard_supervisor::{Access, Containment, DirRemover};

use super::collector::Collector;
use super::open_folder::{FolderEntry, OpenFolder, WalkStep};
use super::tool_folder::ToolFolder;
use crate::{Error, Settings};

/// Shared folders that a tool with mounts gets private ones for. Java ignores `TMPDIR`.
const SHARED: [(&str, &str); 3] = [
    ("tmp", "/tmp"),
    ("var-tmp", "/var/tmp"),
    ("shm", "/dev/shm"),
];

pub(crate) struct RunView<'a> {
    /// Dropped first, so that the run's files are gone before closing an overlay flushes the disk.
    staging: StagingDir,
    /// Removes `staging` if we are killed: files that hold secrets must not wait for the next sweep.
    _remover: Option<DirRemover>,
    original: &'a ToolFolder,
    kind: ViewKind,
    has_mounts: bool,
    has_secrets: bool,
    /// Paths that the tool must not read, without links. They may lie in the tool's folder.
    hidden: Vec<Utf8PathBuf>,
    /// What the tool may read of the machine's files.
    pub(crate) access: Access,
    /// The tool's working directory, by the path that it sees.
    pub(crate) at: Utf8PathBuf,
    /// The tool's `TMPDIR`, by the path that it sees.
    pub(crate) tmp_at: Utf8PathBuf,
    /// Our path to that folder.
    pub(crate) tmp_backing: Utf8PathBuf,
    /// Where its writes land.
    pub(crate) backing: Utf8PathBuf,
    /// The folder `backing`, opened at the start, since the tool may remove or rename it.
    written: OpenFolder,
    /// What the tool sees at `at`. For an overlay that is not mounted, the same as `written`.
    pub(crate) root: OpenFolder,
    /// Whether `root` shows the tool's own files too, and not only what it wrote.
    pub(crate) is_whole: bool,
    tmp: OpenFolder,
    /// The files that were in `backing` before it started.
    before: HashSet<FileStamp>,
}

/// A file's identity, size, and the time of its last change, which a tool cannot set back.
type FileStamp = [i128; 6];

fn stamp(FolderEntry { stat, .. }: &FolderEntry<'_>) -> FileStamp {
    [
        stat.st_ino.into(),
        stat.st_size.into(),
        stat.st_mtime.into(),
        stat.st_mtime_nsec.into(),
        stat.st_ctime.into(),
        stat.st_ctime_nsec.into(),
    ]
}

impl<'a> RunView<'a> {
    /// With mounts, every kind of view appears at `mount_at`, or at the original's own path.
    pub(crate) fn of(
        original: &'a ToolFolder,
        kind: ViewKind,
        settings: &Settings,
        has_secrets: bool,
    ) -> Result<Self, Error> {
        let has_mounts = settings.usable_layers().has_mounts();
        let staging = StagingDir::new(&original.results)?;
        let remover = has_secrets.then(|| DirRemover::of(staging.path()).at(staging.path()));
        let remover = remover.transpose()?;
        let tool = &original.dir;
        let backing = match kind {
            ViewKind::Overlay => staging.dir("upper")?,
            ViewKind::Copy => staging
                .dir("view")?
                .join(tool.file_name().unwrap_or("tool")),
            ViewKind::InPlace => tool.clone(),
        };
        let at = match has_mounts {
            true => settings.mount_at.as_ref().unwrap_or(tool).clone(),
            false => backing.clone(),
        };
        match kind {
            ViewKind::Overlay => hide_in_overlay(original, &backing)?,
            ViewKind::Copy => original.copy(&backing, &at)?,
            ViewKind::InPlace => files::remove(&tool.join("temp"))?,
        }
        if !has_mounts && at != *tool {
            original.link_neighbours(&staging.dir("view")?)?;
        }
        for folder in [DATA, TESTS] {
            fs::create_dir_all(backing.join(folder)).at(&backing)?;
        }
        let tmp = staging.dir(SHARED[0].0)?;
        let mut view = Self {
            root: OpenFolder::open(&backing)?,
            written: OpenFolder::open(&backing)?,
            tmp: OpenFolder::open(&tmp)?,
            tmp_backing: tmp.clone(),
            tmp_at: if has_mounts { SHARED[0].1.into() } else { tmp },
            is_whole: kind != ViewKind::Overlay,
            before: HashSet::new(),
            _remover: remover,
            staging,
            original,
            kind,
            has_mounts,
            has_secrets,
            hidden: Vec::new(),
            access: Access::default(),
            at,
            backing,
        };
        let mut before = HashSet::new();
        let noted = view.root.walk(&mut |entry| {
            before.insert(stamp(entry));
            Ok(match view.leaves_out("".into(), entry) {
                true => WalkStep::Skip,
                false => WalkStep::Descend,
            })
        });
        noted.at(&view.backing)?;
        view.before = before;
        Ok(view)
    }

    /// Keeps the tool from these paths, which have no links.
    pub(crate) fn hide(&mut self, mut paths: Vec<Utf8PathBuf>) -> Result<(), Error> {
        let dir = &self.original.dir;
        paths.retain(|path| !dir.starts_with(path));
        let within = paths.iter().filter_map(|path| path.strip_prefix(dir).ok());
        for path in within.filter(|_| self.kind == ViewKind::Copy) {
            files::remove(&self.backing.join(path))?;
        }
        self.hidden = paths;
        Ok(())
    }

    /// Adds the view's folders to a containment.
    pub(crate) fn grant_access(&self, containment: Containment) -> Result<Containment, Error> {
        let ToolFolder { dir, results, .. } = self.original;
        let Self { backing, at, .. } = self;
        let mut containment = match self.kind {
            ViewKind::Overlay => {
                containment.overlay_at(dir, backing, self.staging.dir("work")?, at)
            }
            ViewKind::Copy => containment.writable_at(backing, at).metered(backing),
            // The folder itself holds the results of thousands of runs.
            ViewKind::InPlace => containment.writable_at(dir, at).metered(dir.join("temp")),
        };
        let mut result_folders = self.original.result_folders()?;
        result_folders.retain(|path| files::is_real_dir(path));
        // An overlay lacks the results already, and a copy lacks the hidden paths too.
        let hidden_in_view = match self.kind {
            ViewKind::InPlace => [&result_folders[..], &self.hidden].concat(),
            ViewKind::Overlay => self.hidden.clone(),
            ViewKind::Copy => Vec::new(),
        };
        for path in hidden_in_view.iter().filter(|_| self.has_mounts) {
            if let Ok(within) = path.strip_prefix(dir) {
                containment = containment.hidden(at.join(within));
            }
        }
        // The original is in sight of a view at another path, and so is a subject that lies in it.
        if at != dir {
            containment = result_folders.iter().fold(containment, Containment::hidden);
        }
        containment = self.hidden.iter().fold(containment, Containment::hidden);
        // Its files stay where others may look, and nothing masks them.
        if self.has_secrets && self.kind == ViewKind::InPlace {
            containment = containment.private_files();
        }
        if !results.starts_with(dir) {
            containment = containment.hidden(results);
        }
        for (name, shared) in SHARED {
            let is_seen = name == SHARED[0].0 || self.has_mounts && Utf8Path::new(shared).is_dir();
            if is_seen && dir != shared && at != shared {
                containment = containment.private(self.staging.dir(name)?, shared);
            }
        }
        Ok(containment.read_only(dir))
    }

    /// Reads through the mounted overlay from now on, and so sees what the tool sees.
    pub(crate) fn use_overlay(&mut self, overlay: OwnedFd) {
        self.root = OpenFolder(overlay);
        self.is_whole = true;
    }

    /// Lets go of the last process's overlay, which must be gone before the next is mounted.
    pub(crate) fn release_overlay(&mut self) -> Result<(), Error> {
        self.root = OpenFolder(self.written.0.try_clone().at(&self.backing)?);
        self.is_whole = self.kind != ViewKind::Overlay;
        Ok(())
    }

    /// If a path of the tool's is private: its folder, a name for that, and the path within it.
    pub(crate) fn place<'p>(
        &self,
        path: &'p Utf8Path,
    ) -> Option<(&OpenFolder, &'static str, &'p Utf8Path)> {
        if let Ok(within) = path.strip_prefix(&self.at) {
            // Names with a leading dot are ours in `extra/`.
            let may_clash = within == "" || within.as_str().starts_with('.');
            return Some((&self.root, if may_clash { ".view" } else { "" }, within));
        }
        let within = path.strip_prefix(&self.tmp_at).ok()?;
        // A path that it was given there, or has not made, means the machine's own.
        let is_given = self.has_mounts && self.access.was_given(path);
        let is_made = within != "" && self.tmp.path().join(within).symlink_metadata().is_ok();
        (is_made && !is_given).then_some((&self.tmp, ".tmp", within))
    }

    /// Our path to what the tool saw at `path`, in which there must be no link but the last name.
    pub(crate) fn reach(&self, path: &Utf8Path) -> Utf8PathBuf {
        match self.place(path) {
            Some((root, _, within)) => root.path().join(within),
            None => path.to_owned(),
        }
    }

    /// Whether an entry, met on a walk that began at `start` in the view, holds results.
    pub(crate) fn leaves_out(&self, start: &Utf8Path, entry: &FolderEntry<'_>) -> bool {
        let at_the_top = start == "" && entry.path.iter().count() == 1;
        at_the_top && self.original.holds_results(entry.path.as_os_str())
    }

    /// Keeps the files outside `temp/` that the tool made or changed.
    pub(crate) fn keep_written(&self, collector: &mut Collector) -> Result<(), Error> {
        // In an overlay that is the upper folder alone, where a device marks what was removed.
        collector.tree(&self.written, WRITTEN.into(), &|entry| {
            let original = self.original.dir.as_std_path().join(entry.path);
            let skipped = entry.path.as_os_str() == "temp"
                || self.leaves_out("".into(), entry)
                || self.hidden.iter().any(|path| *path == original);
            let is_content = !matches!(
                entry.kind(),
                FileType::Directory | FileType::CharacterDevice
            );
            (!skipped).then(|| is_content && !self.before.contains(&stamp(entry)))
        })
    }

    /// Leaves the tool an empty `temp/testcases/` for its next class.
    pub(crate) fn empty_tests(&self) -> Result<(), Error> {
        if let Some(tests) = self.root.child(TESTS) {
            // The same folder, since the tool may be standing in it.
            return Ok(files::empty(&tests.path())?);
        }
        if let Some(temp) = self.root.child("temp") {
            let tests = temp.path().join("testcases");
            // What the tool has broken in `temp/` is its own loss.
            let _ = files::remove(&tests).map(|()| fs::create_dir(tests));
        }
        Ok(())
    }
}

/// Prepares an overlay's upper folder to hide the original's results and its `temp/`.
fn hide_in_overlay(original: &ToolFolder, upper: &Utf8Path) -> Result<(), Error> {
    for folder in original.result_folders()? {
        let whiteout = upper.join(folder.file_name().unwrap_or_default());
        let device = FileType::CharacterDevice;
        mknodat(CWD, whiteout.as_str(), device, Mode::empty(), 0).at(&whiteout)?;
    }
    let temp = upper.join("temp");
    fs::create_dir(&temp).at(&temp)?;
    let opaque = "user.overlay.opaque";
    Ok(setxattr(temp.as_str(), opaque, b"y", XattrFlags::empty()).at(&temp)?)
}
