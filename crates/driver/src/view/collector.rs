//! Copying what a tool left into a run's folder: plain files only, only so many, and no secret.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::FileType;
use tiltyard_files::{At, MOST_FLUSHES};
use tiltyard_supervisor::{Limits, Mask};

use super::open_folder::{FolderEntry, OpenFolder, WalkStep};
use crate::Error;

/// What is kept of a run that broke its limit on the disk. A tool may do so in a thousand runs.
const BYTES_AFTER_BREACH: u64 = 64 << 20;
const FILES_AFTER_BREACH: u64 = 1000;
const MOST_NOTES: usize = 20;
/// A path must leave room for that of wherever the results are moved to.
const LONGEST_PATH: usize = 2048;

/// Fills one run's folder.
pub(crate) struct Collector {
    pub(crate) dir: Utf8PathBuf,
    bytes_left: u64,
    files_left: u64,
    files_kept: u64,
    /// The first few things that were not kept, and why.
    pub(crate) left_out: Vec<String>,
    /// The first few files that held a secret.
    pub(crate) masked: Vec<String>,
    mask: Mask,
}

impl Collector {
    pub(crate) fn new(dir: Utf8PathBuf, limits: &Limits, mask: &Mask) -> Self {
        Self {
            dir,
            bytes_left: limits.disk_bytes.unwrap_or(u64::MAX),
            files_left: limits.files.unwrap_or(u64::MAX),
            files_kept: 0,
            left_out: Vec::new(),
            masked: Vec::new(),
            mask: mask.clone(),
        }
    }

    /// Keeps only a little from now on.
    pub(crate) fn keep_little(&mut self) {
        self.bytes_left = self.bytes_left.min(BYTES_AFTER_BREACH);
        self.files_left = self.files_left.min(FILES_AFTER_BREACH);
    }

    /// Makes room for more.
    pub(crate) fn allow(&mut self, bytes: u64, files: u64) {
        self.bytes_left = self.bytes_left.saturating_add(bytes);
        self.files_left = self.files_left.saturating_add(files);
    }

    /// Keeps the folder `path` of `root` under the same path, as an empty one if it is gone.
    pub(crate) fn folder(&mut self, root: &OpenFolder, path: &str) -> Result<(), Error> {
        fs::create_dir_all(self.dir.join(path)).at(&self.dir)?;
        match root.child(path) {
            Some(folder) => self.tree(&folder, path.into(), &|_| Some(true)),
            None => {
                self.note(Path::new(path), "it is no longer a folder");
                Ok(())
            }
        }
    }

    /// Keeps the entries for which `wanted` is true. Where it is `None`, nothing below is looked at.
    pub(crate) fn tree(
        &mut self,
        from: &OpenFolder,
        to: &Utf8Path,
        wanted: &dyn Fn(&FolderEntry<'_>) -> Option<bool>,
    ) -> Result<(), Error> {
        let walked = from.walk(&mut |entry| match wanted(entry) {
            None => Ok(WalkStep::Skip),
            Some(false) => Ok(WalkStep::Descend),
            Some(true) => self.entry(entry, &self.masked_path(&to.as_std_path().join(entry.path))),
        });
        Ok(walked.at(self.dir.join(to))?)
    }

    pub(crate) fn has_room(&self, bytes: u64, to: &Path) -> bool {
        bytes <= self.bytes_left && self.files_left > 0 && to.as_os_str().len() <= LONGEST_PATH
    }

    /// Keeps an open file, and says whether it is there now.
    pub(crate) fn file(&mut self, file: File, to: &Path) -> io::Result<bool> {
        let about = file.metadata()?;
        if !self.has_room(about.len(), to) {
            self.note(to, "it is beyond the limits");
            return Ok(false);
        }
        let path = self.dir.as_std_path().join(to);
        fs::create_dir_all(path.with_file_name(""))?;
        let is_executable = about.mode() & 0o100 != 0;
        let mode = if is_executable { 0o777 } else { 0o666 };
        self.files_left -= 1;
        let mut options = File::options();
        let mut copy = match options.write(true).create_new(true).mode(mode).open(path) {
            // One class path entry can lie in another, and the file may be shared with other runs.
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => return Ok(true),
            created => created?,
        };
        self.bytes_left -= self.copy(file.take(about.len()), &mut copy, to)?;
        self.files_kept += 1;
        if self.files_kept <= MOST_FLUSHES {
            copy.sync_data()?;
        }
        Ok(true)
    }

    /// Has everything on the disk, as it must be before a marker says that the run is finished.
    pub(crate) fn flush(&self) -> Result<(), Error> {
        if self.files_kept > MOST_FLUSHES {
            rustix::fs::syncfs(File::open(&self.dir).at(&self.dir)?).at(&self.dir)?;
        }
        Ok(())
    }

    /// A path with the secrets in its names masked.
    pub(crate) fn masked_path(&self, path: &Path) -> PathBuf {
        let text = path.to_string_lossy();
        match self.mask.text(&text) {
            masked if masked != text => masked.into(),
            _ => path.to_owned(),
        }
    }

    /// Returns how many bytes there were.
    fn copy(&mut self, mut from: io::Take<File>, copy: &mut File, to: &Path) -> io::Result<u64> {
        if self.mask.is_empty() {
            return io::copy(&mut from, copy);
        }
        let stars = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'*').count();
        let mut mask = self.mask.clone();
        let mut buffer = vec![0; 64 << 10];
        let mut total = 0;
        let mut stars_read = 0;
        let mut stars_written = 0;
        loop {
            let length = from.read(&mut buffer)?;
            let raw = &buffer[..length];
            let masked = match length {
                0 => mask.rest(),
                _ => mask.push(raw),
            };
            copy.write_all(&masked)?;
            total += length as u64;
            stars_read += stars(raw);
            stars_written += stars(&masked);
            if length == 0 {
                break;
            }
        }
        if stars_written > stars_read && self.masked.len() < MOST_NOTES {
            self.masked.push(format!("{:.200}", to.to_string_lossy()));
        }
        Ok(total)
    }

    fn entry(&mut self, entry: &FolderEntry<'_>, to: &Path) -> io::Result<WalkStep> {
        if self.files_left == 0 {
            self.note(to, "it and all after it are beyond the limit on files");
            return Ok(WalkStep::Stop);
        }
        if let Some(file) = entry.file() {
            self.file(file, to)?;
        } else if entry.folder().is_some() && to.as_os_str().len() <= LONGEST_PATH {
            self.files_left -= 1;
            // A name that is a secret up to its first slash is left to what lies below it.
            let open = format!("{}/", to.to_string_lossy());
            if self.mask.clone().push(open.as_bytes()).len() == open.len() {
                fs::create_dir_all(self.dir.as_std_path().join(to))?;
            }
            return Ok(WalkStep::Descend);
        } else {
            let why = match entry.kind() {
                FileType::Symlink => "it is a link",
                FileType::RegularFile | FileType::Directory => "it is unreadable or lies too deep",
                _ => "it is not a plain file",
            };
            self.note(to, why);
        }
        Ok(WalkStep::Skip)
    }

    fn note(&mut self, path: &Path, why: &str) {
        if self.left_out.len() < MOST_NOTES {
            let path = path.to_string_lossy().escape_debug().to_string();
            self.left_out.push(format!("{path:.200}: {why}"));
        }
    }
}
