//! A folder that a tool has had its hands on, read by descriptor so that no link is ever followed.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::{AtFlags, FileType, Mode, OFlags, Stat};
use tiltyard_files::At;

use crate::Error;

const READ: OFlags = OFlags::RDONLY
    .union(OFlags::NOFOLLOW)
    .union(OFlags::CLOEXEC);
/// Each level of a walk holds a descriptor open.
const DEEPEST: usize = 100;

pub(super) struct Folder(pub(super) OwnedFd);

/// Something in a folder.
pub(super) struct Entry<'a> {
    parent: &'a Folder,
    name: &'a OsStr,
    /// From the start of the walk.
    pub(super) path: &'a Path,
    pub(super) stat: Stat,
}

/// How a walk goes on.
#[derive(PartialEq, Eq)]
pub(super) enum Then {
    Descend,
    Skip,
    Stop,
}

impl Folder {
    pub(super) fn open(path: &Utf8Path) -> Result<Self, Error> {
        Ok(Self(File::open(path).at(path)?.into()))
    }

    /// The folder at a relative path, unless the tool has removed it or put a link in its way.
    pub(super) fn child(&self, path: impl AsRef<Path>) -> Option<Self> {
        let step = |parent: &Self, name: &OsStr| {
            let flags = READ | OFlags::DIRECTORY;
            rustix::fs::openat(&parent.0, name, flags, Mode::empty())
                .ok()
                .map(Self)
        };
        let start = step(self, ".".as_ref())?;
        path.as_ref()
            .iter()
            .try_fold(start, |parent, name| step(&parent, name))
    }

    /// The plain file of this name. A pipe is not waited for.
    pub(super) fn file(&self, name: impl AsRef<OsStr>) -> Option<File> {
        let opened = rustix::fs::openat(
            &self.0,
            name.as_ref(),
            READ | OFlags::NONBLOCK,
            Mode::empty(),
        );
        let file = File::from(opened.ok()?);
        file.metadata().ok()?.is_file().then_some(file)
    }

    /// Writes a file at a relative path, in the place of any file or link that is there.
    pub(super) fn write(&self, path: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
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
    pub(super) fn path(&self) -> Utf8PathBuf {
        format!("/proc/self/fd/{}/.", self.0.as_raw_fd()).into()
    }

    /// Visits what lies below, parents first and in a fixed order, with Java sources leading.
    pub(super) fn walk(
        &self,
        visit: &mut dyn FnMut(&Entry<'_>) -> io::Result<Then>,
    ) -> io::Result<()> {
        self.walk_from(Path::new(""), visit).map(drop)
    }

    fn walk_from(
        &self,
        base: &Path,
        visit: &mut dyn FnMut(&Entry<'_>) -> io::Result<Then>,
    ) -> io::Result<Then> {
        let listing = fs::read_dir(self.path()).into_iter().flatten().flatten();
        let is_other = |name: &OsString| !name.as_encoded_bytes().ends_with(b".java");
        let mut names: Vec<_> = listing
            .map(|entry| entry.file_name())
            .map(|name| (is_other(&name), name))
            .collect();
        names.sort_unstable();
        for (_, name) in &names {
            let Ok(stat) = rustix::fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW) else {
                continue;
            };
            let path = &base.join(name);
            let entry = Entry {
                parent: self,
                name,
                path,
                stat,
            };
            let mut then = visit(&entry)?;
            if then == Then::Descend
                && let Some(child) = entry.folder()
            {
                then = child.walk_from(path, visit)?;
            }
            if then == Then::Stop {
                return Ok(Then::Stop);
            }
        }
        Ok(Then::Descend)
    }
}

impl Entry<'_> {
    pub(super) fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.stat.st_mode)
    }

    pub(super) fn file(&self) -> Option<File> {
        self.kind().is_file().then(|| self.parent.file(self.name))?
    }

    pub(super) fn folder(&self) -> Option<Folder> {
        let open = self.kind().is_dir() && self.path.iter().count() <= DEEPEST;
        open.then(|| self.parent.child(self.name))?
    }
}
