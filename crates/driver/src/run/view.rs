//! What one process of a tool sees as its folder, and as the folders for temporary files.

use std::collections::HashSet;
use std::fs;
use std::os::fd::OwnedFd;

use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::{CWD, FileType, Mode, XattrFlags};
use tiltyard_files::At;
use tiltyard_supervisor::{Access, Containment};

use super::folder::{Entry, Folder, Then};
use super::harvest::Harvest;
use super::original::Original;
use crate::Error;
use crate::layout::{DATA, TESTS, WRITTEN};
use crate::{Settings, Staging, Viewing, files};

/// What a tool with mounts gets folders of its own for. Java ignores `TMPDIR`.
const SHARED: [(&str, &str); 3] = [
    ("tmp", "/tmp"),
    ("var-tmp", "/var/tmp"),
    ("shm", "/dev/shm"),
];

pub(super) struct View<'a> {
    /// First, so that the run's litter is gone before closing an overlay flushes the disk.
    staging: Staging,
    original: &'a Original,
    kind: Viewing,
    has_mounts: bool,
    has_secrets: bool,
    /// Without links. They may lie in the tool's folder.
    hidden: Vec<Utf8PathBuf>,
    /// What the tool may read of the machine's files.
    pub(super) access: Access,
    /// The tool's working directory, by the path that it sees.
    pub(super) at: Utf8PathBuf,
    /// Likewise, its `TMPDIR`.
    pub(super) tmp_at: Utf8PathBuf,
    /// Where its writes land.
    pub(super) backing: Utf8PathBuf,
    /// The same, held from the start, since the tool may remove or rename it.
    landing: Folder,
    pub(super) root: Folder,
    /// Whether `root` shows the tool's own files too, and not only what it wrote.
    pub(super) is_whole: bool,
    tmp: Folder,
    /// The files that were in `backing` before it started.
    before: HashSet<Stamp>,
}

/// A file's identity, size, and the time of its last change, which a tool cannot set back.
type Stamp = [i128; 6];

fn stamp(Entry { stat, .. }: &Entry<'_>) -> Stamp {
    [
        stat.st_ino.into(),
        stat.st_size.into(),
        stat.st_mtime.into(),
        stat.st_mtime_nsec.into(),
        stat.st_ctime.into(),
        stat.st_ctime_nsec.into(),
    ]
}

impl<'a> View<'a> {
    /// With mounts, every kind of view appears at `mount_at`, or at the original's own path.
    pub(super) fn of(
        original: &'a Original,
        kind: Viewing,
        settings: &Settings,
        has_secrets: bool,
    ) -> Result<Self, Error> {
        let has_mounts = settings.usable_layers().has_mounts();
        let mut staging = Staging::new(&original.results)?;
        if has_secrets {
            staging.remove_even_if_killed()?;
        }
        let tool = &original.dir;
        let backing = match kind {
            Viewing::Overlay => staging.dir("upper")?,
            Viewing::Copy => staging
                .dir("view")?
                .join(tool.file_name().unwrap_or("tool")),
            Viewing::InPlace => tool.clone(),
        };
        let at = if has_mounts {
            settings.mount_at.as_ref().unwrap_or(tool)
        } else {
            &backing
        }
        .clone();
        match kind {
            Viewing::Overlay => mask(original, &backing)?,
            Viewing::Copy => original.copy(&backing, &at)?,
            Viewing::InPlace => files::remove(&tool.join("temp"))?,
        }
        if !has_mounts && at != *tool {
            original.link_neighbours(&staging.dir("view")?)?;
        }
        for folder in [DATA, TESTS] {
            fs::create_dir_all(backing.join(folder)).at(&backing)?;
        }
        let tmp = staging.dir(SHARED[0].0)?;
        let mut view = Self {
            root: Folder::open(&backing)?,
            landing: Folder::open(&backing)?,
            tmp: Folder::open(&tmp)?,
            tmp_at: if has_mounts { SHARED[0].1.into() } else { tmp },
            is_whole: kind != Viewing::Overlay,
            before: HashSet::new(),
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
            Ok(if view.leaves_out("".into(), entry) {
                Then::Skip
            } else {
                Then::Descend
            })
        });
        noted.at(&view.backing)?;
        view.before = before;
        Ok(view)
    }

    /// Keeps the tool from these paths, which have no links.
    pub(super) fn hide(&mut self, mut paths: Vec<Utf8PathBuf>) -> Result<(), Error> {
        let dir = &self.original.dir;
        paths.retain(|path| !dir.starts_with(path));
        let within = paths.iter().filter_map(|path| path.strip_prefix(dir).ok());
        for path in within.filter(|_| self.kind == Viewing::Copy) {
            files::remove(&self.backing.join(path))?;
        }
        self.hidden = paths;
        Ok(())
    }

    /// Adds the view's folders to a containment.
    pub(super) fn furnish(&self, containment: Containment) -> Result<Containment, Error> {
        let Original { dir, results, .. } = self.original;
        let Self { backing, at, .. } = self;
        let mut containment = match self.kind {
            Viewing::Overlay => containment.overlay_at(dir, backing, self.staging.dir("work")?, at),
            Viewing::Copy => containment.writable_at(backing, at).metered(backing),
            // The folder itself holds the results of thousands of runs.
            Viewing::InPlace => containment.writable_at(dir, at).metered(dir.join("temp")),
        };
        let mut result_folders = self.original.result_folders()?;
        result_folders.retain(|path| files::is_real_dir(path));
        // A copy lacks both kinds, and an overlay lacks the results.
        let results_in_view = result_folders
            .iter()
            .filter(|_| self.kind == Viewing::InPlace);
        let others_in_view = self.hidden.iter().filter(|_| self.kind != Viewing::Copy);
        for path in results_in_view
            .chain(others_in_view)
            .filter(|_| self.has_mounts)
        {
            if let Ok(within) = path.strip_prefix(dir) {
                containment = containment.hidden(at.join(within));
            }
        }
        // The original is in sight of a view at another path, and so is a subject that lies in it.
        let hidden = result_folders
            .iter()
            .filter(|_| at != dir)
            .chain(&self.hidden);
        containment = hidden.fold(containment, Containment::hidden);
        // Its files stay where others may look, and nothing masks them.
        if self.has_secrets && self.kind == Viewing::InPlace {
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
    pub(super) fn look_through(&mut self, overlay: OwnedFd) {
        self.root = Folder(overlay);
        self.is_whole = true;
    }

    /// Lets go of the last process's overlay, which must be gone before the next is mounted.
    pub(super) fn look_away(&mut self) -> Result<(), Error> {
        self.root = Folder(self.landing.0.try_clone().at(&self.backing)?);
        self.is_whole = self.kind != Viewing::Overlay;
        Ok(())
    }

    /// If a path of the tool's is private: its folder, a name for that, and the path within it.
    pub(super) fn place<'p>(
        &self,
        path: &'p Utf8Path,
    ) -> Option<(&Folder, &'static str, &'p Utf8Path)> {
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
    pub(super) fn reach(&self, path: &Utf8Path) -> Utf8PathBuf {
        self.place(path)
            .map_or(path.to_owned(), |(root, _, within)| {
                root.path().join(within)
            })
    }

    /// Whether an entry, met on a walk that began at `start` in the view, holds results.
    pub(super) fn leaves_out(&self, start: &Utf8Path, entry: &Entry<'_>) -> bool {
        let at_the_top = start == "" && entry.path.iter().count() == 1;
        at_the_top && self.original.holds_results(entry.path.as_os_str())
    }

    /// Keeps the files outside `temp/` that the tool made or changed.
    pub(super) fn keep_written(&self, harvest: &mut Harvest) -> Result<(), Error> {
        // In an overlay that is the upper folder alone, where a device marks what was removed.
        harvest.tree(&self.landing, WRITTEN.into(), &|entry| {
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
    pub(super) fn empty_tests(&self) -> Result<(), Error> {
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
fn mask(original: &Original, upper: &Utf8Path) -> Result<(), Error> {
    for folder in original.result_folders()? {
        let whiteout = upper.join(folder.file_name().unwrap_or_default());
        rustix::fs::mknodat(
            CWD,
            whiteout.as_str(),
            FileType::CharacterDevice,
            Mode::empty(),
            0,
        )
        .at(&whiteout)?;
    }
    let temp = upper.join("temp");
    fs::create_dir(&temp).at(&temp)?;
    Ok(rustix::fs::setxattr(
        temp.as_str(),
        "user.overlay.opaque",
        b"y",
        XattrFlags::empty(),
    )
    .at(&temp)?)
}
