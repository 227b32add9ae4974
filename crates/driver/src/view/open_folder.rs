//! A folder that a tool may have changed, read by descriptor so that no link is ever followed.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::{AtFlags, FileType, Mode, OFlags, Stat};
use tiltyard_files::At;

use crate::Error;

/// Each level of a walk holds a descriptor open.
const DEEPEST: usize = 100;

pub(crate) struct OpenFolder(pub(crate) OwnedFd);

/// Something in a folder.
pub(crate) struct FolderEntry<'a> {
    parent: &'a OpenFolder,
    name: &'a OsStr,
    /// From the start of the walk.
    pub(crate) path: &'a Path,
    pub(crate) stat: Stat,
}

/// What a walk does after it has visited an entry.
#[derive(PartialEq, Eq)]
pub(crate) enum WalkStep {
    Descend,
    Skip,
    Stop,
}

impl OpenFolder {
    pub(crate) fn open(path: &Utf8Path) -> Result<Self, Error> {
        Ok(Self(File::open(path).at(path)?.into()))
    }

    /// The folder at a relative path, unless the tool has removed it or put a link in its way.
    pub(crate) fn child(&self, path: impl AsRef<Path>) -> Option<Self> {
        let step = |parent: &Self, name| parent.open_entry(name, OFlags::DIRECTORY).map(Self);
        let start = step(self, ".".as_ref())?;
        let mut names = path.as_ref().iter();
        names.try_fold(start, |parent, name| step(&parent, name))
    }

    fn open_entry(&self, name: &OsStr, flags: OFlags) -> Option<OwnedFd> {
        let flags = flags | OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        rustix::fs::openat(&self.0, name, flags, Mode::empty()).ok()
    }

    /// The plain file of this name. A pipe is not waited for.
    pub(crate) fn file(&self, name: impl AsRef<OsStr>) -> Option<File> {
        let file = File::from(self.open_entry(name.as_ref(), OFlags::NONBLOCK)?);
        file.metadata().ok()?.is_file().then_some(file)
    }

    /// Like [`OpenFolder::file`], for a relative path.
    pub(crate) fn file_at(&self, path: &Utf8Path) -> Option<File> {
        self.child(path.parent()?)?.file(path.file_name()?)
    }

    /// Writes a file at a relative path, in the place of any file or link that is there.
    pub(crate) fn write(&self, path: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
        let mut folder = Self(self.0.try_clone()?);
        for name in path.parent().into_iter().flatten() {
            // If this fails, so does the next step.
            let _ = fs::create_dir(folder.path().join(name));
            folder = folder.child(name).ok_or(io::ErrorKind::NotADirectory)?;
        }
        let file = folder.path().join(path.file_name().unwrap_or_default());
        let _ = fs::remove_file(&file);
        File::create_new(file)?.write_all(bytes)
    }

    /// A path that leads here for as long as this is open, even in another mount namespace.
    pub(crate) fn path(&self) -> Utf8PathBuf {
        format!("/proc/self/fd/{}/.", self.0.as_raw_fd()).into()
    }

    /// Visits what lies below, parents first and in a fixed order, with Java sources leading.
    pub(crate) fn walk(
        &self,
        visit: &mut dyn FnMut(&FolderEntry<'_>) -> io::Result<WalkStep>,
    ) -> io::Result<()> {
        self.walk_from(Path::new(""), visit).map(drop)
    }

    fn walk_from(
        &self,
        base: &Path,
        visit: &mut dyn FnMut(&FolderEntry<'_>) -> io::Result<WalkStep>,
    ) -> io::Result<WalkStep> {
        let listing = fs::read_dir(self.path()).into_iter().flatten().flatten();
        let is_other = |name: &OsString| !name.as_encoded_bytes().ends_with(b".java");
        let mut names = Vec::from_iter(listing.map(|entry| entry.file_name()));
        names.sort_unstable_by(|a, b| (is_other(a), a).cmp(&(is_other(b), b)));
        for name in &names {
            let Ok(stat) = rustix::fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW) else {
                continue;
            };
            let path = &base.join(name);
            let entry = FolderEntry {
                parent: self,
                name,
                path,
                stat,
            };
            let mut then = visit(&entry)?;
            if then == WalkStep::Descend
                && let Some(child) = entry.folder()
            {
                then = child.walk_from(path, visit)?;
            }
            if then == WalkStep::Stop {
                return Ok(WalkStep::Stop);
            }
        }
        Ok(WalkStep::Descend)
    }
}

impl FolderEntry<'_> {
    pub(crate) fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.stat.st_mode)
    }

    pub(crate) fn file(&self) -> Option<File> {
        self.kind().is_file().then(|| self.parent.file(self.name))?
    }

    pub(crate) fn folder(&self) -> Option<OpenFolder> {
        let open = self.kind().is_dir() && self.path.iter().count() <= DEEPEST;
        open.then(|| self.parent.child(self.name))?
    }
}
