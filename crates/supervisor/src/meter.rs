//! Measuring the disk usage of folders that a running tree is changing.

use std::ffi::CStr;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;

/// Each level holds a descriptor open. A deeper tree counts as having too many files.
const DEEPEST: usize = 100;
/// With less than this, or a fiftieth of a small disk, writes may already have failed.
const RESERVE: u64 = 16 << 20;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Usage {
    pub(crate) bytes: u64,
    pub(crate) files: u64,
}

impl Usage {
    pub(crate) const UNLIMITED: Self = Self {
        bytes: u64::MAX,
        files: u64::MAX,
    };

    /// Follows no link, and stops counting once it is beyond `enough`.
    pub(crate) fn of(folders: &[Utf8PathBuf], enough: Self) -> Self {
        let mut usage = Self::default();
        for folder in folders {
            if let Ok(name) = std::ffi::CString::new(folder.as_str()) {
                usage.add_folder(rustix::fs::CWD, &name, enough, 0);
            }
        }
        usage
    }

    /// Adds the files that `pids` hold open on the disk of `folder` and have deleted.
    pub(crate) fn add_deleted(&mut self, pids: &[i32], folder: &Utf8Path) {
        let Ok(disk) = rustix::fs::stat(folder.as_str()) else {
            return;
        };
        let mut seen = std::collections::HashSet::new();
        let tables = pids
            .iter()
            .filter_map(|pid| std::fs::read_dir(format!("/proc/{pid}/fd")).ok());
        for descriptor in tables.flatten().flatten() {
            if let Ok(file) = rustix::fs::stat(descriptor.path())
                && (file.st_nlink, file.st_dev) == (0, disk.st_dev)
                && seen.insert(file.st_ino)
            {
                self.add_file(&file);
            }
        }
    }

    fn add_file(&mut self, file: &Stat) {
        self.files = self.files.saturating_add(1);
        // Space can be set aside beyond a file's end. Rounding up to a block does not count.
        let allocated = (file.st_blocks as u64 * 512).saturating_sub(file.st_blksize as u64);
        self.bytes = self
            .bytes
            .saturating_add(allocated.max(file.st_size as u64));
    }

    fn add_folder(&mut self, parent: BorrowedFd<'_>, name: &CStr, enough: Self, depth: usize) {
        if depth > DEEPEST {
            self.files = u64::MAX;
            return;
        }
        let Some(mut entries) = open(parent, name) else {
            return;
        };
        while self.bytes <= enough.bytes
            && self.files <= enough.files
            && let Some(Ok(entry)) = entries.read()
            && let Ok(folder) = entries.fd()
        {
            let name = entry.file_name();
            if name != c"."
                && name != c".."
                && let Ok(file) = rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)
            {
                self.add_file(&file);
                if FileType::from_raw_mode(file.st_mode).is_dir() {
                    self.add_folder(folder, name, enough, depth + 1);
                }
            }
        }
    }
}

/// Opens a folder for listing, giving its owner the permission back if the tree took it away.
fn open(parent: BorrowedFd<'_>, name: &CStr) -> Option<Dir> {
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let handle = rustix::fs::openat(parent, name, flags | OFlags::PATH, Mode::empty()).ok()?;
    let list = || rustix::fs::openat(handle.as_fd(), c".", flags, Mode::empty());
    let listing = list().or_else(|cause| {
        if cause == Errno::ACCESS {
            rustix::fs::chmod(format!("/proc/self/fd/{}", handle.as_raw_fd()), Mode::RWXU)?;
        }
        list()
    });
    Dir::new(listing.ok()?).ok()
}

/// Whether the disk that holds `folder` has run out of space or of inodes.
pub fn is_full(folder: &Utf8Path) -> bool {
    rustix::fs::statvfs(folder.as_str()).is_ok_and(|disk| {
        let free = disk.f_bavail.saturating_mul(disk.f_frsize);
        let size = disk.f_blocks.saturating_mul(disk.f_frsize);
        free < RESERVE.min(size / 50) || disk.f_files > 0 && disk.f_favail == 0
    })
}
