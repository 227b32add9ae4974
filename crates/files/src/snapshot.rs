//! Saves some folders and puts them back. Tests control what is in them, so no link is followed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

/// The limit on the files that are held in memory, and compared after every mutant.
const MOST_BYTES: u64 = 16 << 20;

/// The content of some folders at one time. A fork copies memory but not files, so these are put back
/// after each.
#[derive(Default)]
pub struct Snapshot {
    roots: Vec<Utf8PathBuf>,
    /// A folder comes before what is in it.
    entries: BTreeMap<PathBuf, SavedFile>,
}

#[derive(Clone)]
struct SavedFile {
    about: Metadata,
    content: Content,
}

#[derive(Clone, Hash)]
enum Content {
    Folder,
    Link(PathBuf),
    Bytes(Vec<u8>),
    /// The same bytes as this file, which tests cannot write.
    CopyOf(PathBuf),
    /// A socket or a pipe that was there before any test.
    Special,
}

impl Snapshot {
    /// The folders before any test has run. `copied` is a folder among them with its original,
    /// whose files then need not be held in memory.
    pub fn first(
        roots: Vec<Utf8PathBuf>,
        copied: Option<(Utf8PathBuf, &Utf8Path)>,
    ) -> io::Result<Self> {
        Self::take(roots, |path, about| {
            let original = copied.as_ref().and_then(|(copy, original)| {
                Some(original.as_std_path().join(path.strip_prefix(copy).ok()?))
            });
            match original {
                Some(original) if about.is_file() => Some(Content::CopyOf(original)),
                _ => (!about.is_file()).then_some(Content::Special),
            }
        })
    }

    /// The same folders as they are now.
    pub fn again(&self) -> io::Result<Self> {
        Self::take(self.roots.clone(), |path, about| {
            let entry = self.entries.get(path)?;
            let is_kept = matches!(entry.content, Content::CopyOf(_) | Content::Special);
            (is_kept && is_untouched(&entry.about, about)).then(|| entry.content.clone())
        })
    }

    /// `known` gives the content of a file that need not be read.
    fn take(
        roots: Vec<Utf8PathBuf>,
        known: impl Fn(&Path, &Metadata) -> Option<Content>,
    ) -> io::Result<Self> {
        let mut entries = BTreeMap::new();
        let mut bytes = 0;
        for found in roots.iter().flat_map(WalkDir::new) {
            let path = found?.into_path();
            let about = path.symlink_metadata()?;
            let content = if about.is_dir() {
                Content::Folder
            } else if about.is_symlink() {
                Content::Link(path.read_link()?)
            } else if let Some(content) = known(&path, &about) {
                content
            } else if !about.is_file() || about.nlink() > 1 {
                return Err(io::Error::other(
                    "they hold a socket, a pipe or a hard link",
                ));
            } else if bytes + about.len() > MOST_BYTES {
                return Err(io::ErrorKind::FileTooLarge.into());
            } else {
                bytes += about.len();
                Content::Bytes(fs::read(&path)?)
            };
            entries.insert(path, SavedFile { about, content });
        }
        Ok(Self { roots, entries })
    }

    /// A hash of the names, permissions and contents. Long numbers in names do not count, since the
    /// JDK names each temporary file by a random one.
    pub fn digest(&self) -> u64 {
        let of_entry = |(path, entry): (&PathBuf, &SavedFile)| {
            let mut hasher = DefaultHasher::new();
            let name = path.as_os_str().as_encoded_bytes();
            let parts = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
            let is_random = |part: &&[u8]| part.len() > 12 && part[0].is_ascii_digit();
            parts
                .filter(|part| !is_random(part))
                .for_each(|part| part.hash(&mut hasher));
            (entry.about.mode(), &entry.content).hash(&mut hasher);
            hasher.finish()
        };
        self.entries.iter().map(of_entry).fold(0, u64::wrapping_add)
    }

    /// From now on, the folder is to be empty.
    pub fn forget_below(&mut self, folder: &Utf8Path) {
        (self.entries).retain(|path, _| path == folder || !path.starts_with(folder));
    }

    /// Removes what is new, and makes again what is changed or gone.
    pub fn restore(&mut self) -> io::Result<()> {
        let is_kept = |root: &Utf8PathBuf| {
            let saved = self.entries.get(root.as_std_path());
            saved.map(|it| it.about.ino()) == root.symlink_metadata().ok().map(|now| now.ino())
        };
        if !self.roots.iter().all(is_kept) {
            // A folder that we made again would not be the working directory of the running JVM.
            return Err(io::Error::other("a test has removed one"));
        }
        let mut changed = BTreeSet::new();
        for (path, entry) in &self.entries {
            if entry.repair(path)? {
                changed.extend([path.as_path(), path.parent().unwrap_or(path)].map(Path::to_owned));
            }
            if entry.about.is_dir() {
                for found in fs::read_dir(path)? {
                    let found = found?.path();
                    if !self.entries.contains_key(&found) {
                        remove(&found)?;
                        changed.insert(path.clone());
                    }
                }
            }
        }
        // Innermost first, since a folder may get permissions that keep us out.
        for path in changed.iter().rev() {
            if let Some(entry) = self.entries.get_mut(path) {
                entry.restore_metadata(path)?;
            }
        }
        Ok(())
    }
}

impl SavedFile {
    /// Puts the content back, and returns whether anything differed.
    fn repair(&self, path: &Path) -> io::Result<bool> {
        let now = path.symlink_metadata().ok();
        let is_same_file = |now: &&Metadata| {
            now.ino() == self.about.ino() && now.file_type() == self.about.file_type()
        };
        let kept = now.as_ref().filter(is_same_file);
        // A write within one tick of the kernel's clock leaves the times as they were.
        let has_same_bytes = || match &self.content {
            Content::Bytes(bytes) => fs::read(path).is_ok_and(|found| found == *bytes),
            _ => true,
        };
        if kept.is_some_and(|now| is_untouched(&self.about, now)) && has_same_bytes() {
            return Ok(false);
        }
        match (&self.content, kept) {
            (Content::Special, _) => return Ok(false),
            // In place, since the tests may hold it open.
            (Content::Folder | Content::Bytes(_) | Content::CopyOf(_), Some(_)) => {
                fs::set_permissions(path, Permissions::from_mode(0o700))?;
            }
            _ => remove(path)?,
        }
        match &self.content {
            Content::Folder if kept.is_none() => fs::create_dir(path)?,
            Content::Link(target) => std::os::unix::fs::symlink(target, path)?,
            Content::Bytes(bytes) => fs::write(path, bytes)?,
            Content::CopyOf(original) => drop(fs::copy(original, path)?),
            Content::Folder | Content::Special => {}
        }
        Ok(true)
    }

    fn restore_metadata(&mut self, path: &Path) -> io::Result<()> {
        if !self.about.is_symlink() {
            File::open(path)?.set_modified(self.about.modified()?)?;
            fs::set_permissions(path, self.about.permissions())?;
        }
        self.about = path.symlink_metadata()?;
        Ok(())
    }
}

fn is_untouched(before: &Metadata, now: &Metadata) -> bool {
    let stamp = |it: &Metadata| {
        let times = [it.ctime(), it.ctime_nsec(), it.mtime(), it.mtime_nsec()];
        (it.ino(), it.mode(), it.len(), times)
    };
    stamp(before) == stamp(now)
}

fn remove(path: &Path) -> io::Result<()> {
    match Utf8Path::from_path(path) {
        Some(path) => crate::remove(path).map_err(io::Error::other),
        None => fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)),
    }
}
