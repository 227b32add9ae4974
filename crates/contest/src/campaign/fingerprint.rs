//! Hashes of subjects and tools by their content, wherever they lie.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use tiltyard_files::At;
use tiltyard_supervisor::programs::is_executable;
use walkdir::{DirEntry, WalkDir};

use crate::Error;
use crate::outputs;
use crate::results::Results;

/// Of a program's folder, so many files and folders are looked at, and so many bytes read whole.
const MOST_ENTRIES: usize = 50_000;
const MOST_BYTES: u64 = 1 << 30;
/// A larger file in it, such as a model's weights, is only sampled.
const LARGEST_FILE: u64 = 256 << 20;

/// A file's identity, size and time of change.
type Stamp = [i128; 4];

/// Reads a file again only if it has been touched, since a campaign asks between its waves.
#[derive(Default)]
pub(crate) struct Fingerprints {
    files: HashMap<PathBuf, (Stamp, [u8; 32])>,
    roots: HashMap<Utf8PathBuf, String>,
    ours: Vec<PathBuf>,
}

/// Whether a file is a program, a library or a script.
pub(crate) fn is_code(path: &Utf8Path) -> bool {
    const KINDS: [&str; 10] = [
        "jar", "class", "java", "so", "py", "sh", "js", "mjs", "rb", "pl",
    ];
    path.extension().is_some_and(|kind| KINDS.contains(&kind)) || is_executable(path)
}

impl Fingerprints {
    /// Leaves out the campaign's own paths, which may lie in a tool's or a subject's folder.
    pub(crate) fn without(ours: &[&Utf8Path]) -> Self {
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

    /// Of a file, or of a folder that may be of any size and hold what we cannot read. Caches and
    /// Tiltyard's results are left out.
    pub(crate) fn of_program(&mut self, root: &Utf8Path) -> String {
        self.bounded(root, |_| true)
    }

    /// Likewise, but of a folder only the code counts, since data and caches may grow there.
    pub(crate) fn of_code(&mut self, root: &Utf8Path) -> String {
        self.bounded(root, is_code)
    }

    /// Whether a path without links is, or holds, one that was given to [`Self::without`].
    pub(crate) fn holds_ours(&self, path: &Utf8Path) -> bool {
        self.ours.iter().any(|ours| ours.starts_with(path))
    }

    fn bounded(&mut self, root: &Utf8Path, is_wanted: fn(&Utf8Path) -> bool) -> String {
        let root = root.canonicalize().unwrap_or_else(|_| root.into());
        let ours = self.ours.clone();
        let counts = |entry: &DirEntry| {
            let is_cache = [".git", "__pycache__"]
                .iter()
                .any(|name| entry.file_name() == *name);
            let is_ours = || {
                let dir = Utf8Path::from_path(entry.path()).filter(|_| entry.file_type().is_dir());
                ours.iter().any(|path| path == entry.path())
                    || dir.is_some_and(outputs::holds_results)
            };
            entry.depth() == 0 || !is_cache && !is_ours()
        };
        // A folder's own files come before its folders, one of which may use up the bound.
        let tree = WalkDir::new(&root)
            .sort_by_key(|entry| (entry.file_type().is_dir(), entry.file_name().to_owned()));
        let mut hash = Sha256::new();
        let mut left = MOST_BYTES;
        for entry in tree
            .into_iter()
            .filter_entry(counts)
            .take(MOST_ENTRIES)
            .flatten()
        {
            let path = entry.path();
            if entry.depth() > 0 && Utf8Path::from_path(path).is_some_and(|it| !is_wanted(it)) {
                continue;
            }
            let content = match fs::metadata(path) {
                Ok(about) if about.is_file() => {
                    let is_whole = entry.depth() == 0 || about.len() <= left.min(LARGEST_FILE);
                    left = left.saturating_sub(if is_whole { about.len() } else { 0 });
                    let digest = if is_whole {
                        self.file(path, &about)
                    } else {
                        sample(path, about.len())
                    };
                    digest.unwrap_or_default().to_vec()
                }
                _ if entry.path_is_symlink() => fs::read_link(path)
                    .unwrap_or_default()
                    .into_os_string()
                    .into_encoded_bytes(),
                _ => continue,
            };
            hash.update(
                path.strip_prefix(&root)
                    .unwrap_or(path)
                    .as_os_str()
                    .as_encoded_bytes(),
            );
            hash.update([0]);
            hash.update(content);
        }
        format!("{:x}", hash.finalize())
    }

    fn tree(
        &mut self,
        root: &Utf8Path,
        counts: impl Fn(&DirEntry) -> bool,
    ) -> Result<String, Error> {
        let root = &root.canonicalize_utf8().at(root)?;
        let ours = self.ours.clone();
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

/// The hash of a file's length, and of some blocks that are spread from its start to its end.
fn sample(path: &Path, length: u64) -> io::Result<[u8; 32]> {
    const BLOCKS: u64 = 8;
    let file = File::open(path)?;
    let mut hash = Sha256::new_with_prefix(length.to_be_bytes());
    let mut block = vec![0; length.min(4096) as usize];
    let last = length - block.len() as u64;
    for offset in (0..BLOCKS)
        .map(|number| last / BLOCKS * number)
        .chain([last])
    {
        file.read_exact_at(&mut block, offset)?;
        hash.update(&block);
    }
    Ok(hash.finalize().into())
}

#[test]
fn a_program_is_hashed_without_its_caches_and_without_reading_huge_files() {
    let dir = camino_tempfile::tempdir().unwrap();
    let hash = || Fingerprints::default().of_program(dir.path());
    let weights = File::create(dir.path().join("weights")).unwrap();
    weights.set_len(1 << 38).unwrap();
    let first = hash();
    for ignored in ["__pycache__", "results_t_10"] {
        fs::create_dir(dir.path().join(ignored)).unwrap();
        fs::write(dir.path().join(ignored).join("a"), "a").unwrap();
    }
    assert_eq!(hash(), first);
    weights.write_all_at(b"other", (1 << 38) - 5).unwrap();
    assert_ne!(hash(), first);
}
