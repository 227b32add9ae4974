//! Hashes of subjects and tools by their content, wherever they lie.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use tiltyard_files::At;
use walkdir::{DirEntry, WalkDir};

use crate::Error;
use crate::results::Results;

/// A file's identity, size and time of change.
type Stamp = [i128; 4];

/// Reads a file again only if it has been touched, since a campaign asks between its waves.
#[derive(Default)]
pub(super) struct Fingerprints {
    files: HashMap<PathBuf, (Stamp, [u8; 32])>,
    roots: HashMap<Utf8PathBuf, String>,
    ours: Vec<PathBuf>,
}

impl Fingerprints {
    /// Leaves out the campaign's own paths, which may lie in a tool's or a subject's folder.
    pub(super) fn without(ours: &[&Utf8Path]) -> Self {
        Self {
            ours: ours
                .iter()
                .filter_map(|path| path.canonicalize().ok())
                .collect(),
            ..Self::default()
        }
    }

    /// Makes the next calls look at the disk again.
    pub(super) fn refresh(&mut self) {
        self.roots.clear();
    }

    /// Of a file, or of the files below a folder with their names.
    pub(super) fn of(&mut self, root: &Utf8Path) -> Result<String, Error> {
        if let Some(known) = self.roots.get(root) {
            return Ok(known.clone());
        }
        let hash = self.tree(root, |_| true)?;
        self.roots.insert(root.to_owned(), hash.clone());
        Ok(hash)
    }

    pub(super) fn of_all<'p>(
        &mut self,
        roots: impl IntoIterator<Item = &'p Utf8PathBuf>,
    ) -> Result<String, Error> {
        let mut hash = Sha256::new();
        for root in roots {
            hash.update(self.of(root)?);
        }
        Ok(format!("{:x}", hash.finalize()))
    }

    /// Of a tool's folder, without what runs do not see.
    pub(super) fn of_tool(&mut self, dir: &Utf8Path) -> Result<String, Error> {
        self.tree(dir, |entry| {
            let name = entry.file_name().to_str().unwrap_or_default();
            entry.depth() != 1 || name != "temp" && Results::at(name.into()).is_none()
        })
    }

    fn tree(
        &mut self,
        root: &Utf8Path,
        counts: impl Fn(&DirEntry) -> bool,
    ) -> Result<String, Error> {
        let (root, ours) = (&root.canonicalize_utf8().at(root)?, self.ours.clone());
        let counts = |entry: &DirEntry| {
            let is_ours =
                entry.file_name() == ".git" || ours.iter().any(|path| path == entry.path());
            entry.depth() == 0 || !is_ours && counts(entry)
        };
        let mut hash = Sha256::new();
        for entry in WalkDir::new(root)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(counts)
        {
            let entry = entry.at(root)?;
            let path = entry.path();
            // A link to a file counts as that file. One to a folder may lead to terabytes.
            let content = match fs::metadata(path) {
                Ok(about) if about.is_file() => self
                    .file(path, &about)
                    .at(&*path.to_string_lossy())?
                    .to_vec(),
                _ if entry.path_is_symlink() => fs::read_link(path)
                    .at(root)?
                    .into_os_string()
                    .into_encoded_bytes(),
                _ => continue,
            };
            hash.update(
                path.strip_prefix(root)
                    .unwrap_or(path)
                    .as_os_str()
                    .as_encoded_bytes(),
            );
            hash.update([0]);
            hash.update(content);
        }
        Ok(format!("{:x}", hash.finalize()))
    }

    fn file(&mut self, path: &Path, about: &fs::Metadata) -> io::Result<[u8; 32]> {
        let stamp = [
            about.ino().into(),
            about.len().into(),
            about.ctime().into(),
            about.ctime_nsec().into(),
        ];
        if let Some((_, digest)) = self.files.get(path).filter(|(known, _)| *known == stamp) {
            return Ok(*digest);
        }
        let mut hash = Sha256::new();
        io::copy(&mut File::open(path)?, &mut hash)?;
        let digest = hash.finalize().into();
        self.files.insert(path.to_owned(), (stamp, digest));
        Ok(digest)
    }
}
