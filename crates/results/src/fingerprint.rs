//! The hashes of subjects and tools that manifests record. They leave out Tiltyard's own output,
//! which may lie in a tool's folder. They must stay the same in every release.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use tiltyard_files::digest::{self, TreeHash};
use tiltyard_files::{At, Error};
use tiltyard_supervisor::programs::is_executable;
use walkdir::{DirEntry, WalkDir};

use crate::{ResultsDir, outputs};

/// At most this many files and folders of a program's folder are looked at.
const MOST_ENTRIES: usize = 50_000;
/// At most this much of a program's folder is read in full. The rest is sampled.
const MOST_BYTES: u64 = 1 << 30;
/// A larger file of a program, such as a model's weights, is only sampled.
const LARGEST_FILE: u64 = 256 << 20;

/// A file's inode, size and time of change.
type FileStamp = [i128; 4];

/// Reads a file again only if it has been touched, since a campaign asks again and again.
#[derive(Default)]
pub struct Fingerprints {
    files: HashMap<PathBuf, (FileStamp, [u8; 32])>,
    trees: HashMap<Utf8PathBuf, String>,
    excluded: Vec<PathBuf>,
}

/// Whether a file is a program, a library or a script.
pub fn is_code(path: &Utf8Path) -> bool {
    const ENDINGS: [&str; 10] = [
        "jar", "class", "java", "so", "py", "sh", "js", "mjs", "rb", "pl",
    ];
    path.extension().is_some_and(|it| ENDINGS.contains(&it)) || is_executable(path)
}

impl Fingerprints {
    /// Leaves out these paths, such as the campaign's file and folder.
    pub fn without(excluded: &[&Utf8Path]) -> Self {
        let excluded = excluded.iter().filter_map(|path| path.canonicalize().ok());
        Self {
            excluded: excluded.collect(),
            ..Self::default()
        }
    }

    /// Whether a path without links is, or holds, one that was given to [`Self::without`].
    pub fn holds_excluded(&self, path: &Utf8Path) -> bool {
        self.excluded.iter().any(|it| it.starts_with(path))
    }

    /// Makes the next calls look at the disk again.
    pub fn refresh(&mut self) {
        self.trees.clear();
    }

    /// The hash of a file, or of the files below a folder with their names.
    pub fn of(&mut self, root: &Utf8Path) -> Result<String, Error> {
        if let Some(known) = self.trees.get(root) {
            return Ok(known.clone());
        }
        let hash = self.whole_tree(root, |_| true)?;
        self.trees.insert(root.to_owned(), hash.clone());
        Ok(hash)
    }

    /// One hash for several files or folders, in their order.
    pub fn of_all(&mut self, roots: &[Utf8PathBuf]) -> Result<String, Error> {
        let hashes: Result<String, _> = roots.iter().map(|root| self.of(root)).collect();
        hashes.map(digest::of_bytes)
    }

    /// The hash of a tool's folder, without `temp/` and the results, which its runs do not see.
    pub fn of_tool(&mut self, dir: &Utf8Path) -> Result<String, Error> {
        self.whole_tree(dir, |entry| {
            let name = entry.file_name().to_str().unwrap_or_default();
            entry.depth() != 1 || name != "temp" && !ResultsDir::is_name(name)
        })
    }

    /// The hash of a file, or of a folder that may be of any size and hold what we cannot read.
    /// Caches and Tiltyard's results are left out.
    pub fn of_program(&mut self, root: &Utf8Path) -> String {
        self.bounded_tree(root, |_| true)
    }

    /// Like [`Self::of_program`], but only code counts, since data and caches may grow in a folder.
    pub fn of_code(&mut self, root: &Utf8Path) -> String {
        self.bounded_tree(root, is_code)
    }

    fn bounded_tree(&mut self, root: &Utf8Path, is_wanted: fn(&Utf8Path) -> bool) -> String {
        let root = root.canonicalize().unwrap_or_else(|_| root.into());
        let excluded = self.excluded.clone();
        let counts = |entry: &DirEntry| {
            let is_cache = entry.file_name() == ".git" || entry.file_name() == "__pycache__";
            let is_ours = || {
                let dir = Utf8Path::from_path(entry.path()).filter(|_| entry.file_type().is_dir());
                excluded.iter().any(|path| path == entry.path())
                    || dir.is_some_and(outputs::holds_results)
            };
            entry.depth() == 0 || !is_cache && !is_ours()
        };
        // A folder's own files come before its folders, one of which may use up the bounds.
        let tree = WalkDir::new(&root)
            .sort_by_key(|entry| (entry.file_type().is_dir(), entry.file_name().to_owned()));
        let entries = tree.into_iter().filter_entry(counts).take(MOST_ENTRIES);
        let mut hash = TreeHash::new(&root);
        let mut bytes_left = MOST_BYTES;
        for entry in entries.flatten() {
            let path = entry.path();
            if entry.depth() > 0 && Utf8Path::from_path(path).is_some_and(|it| !is_wanted(it)) {
                continue;
            }
            match fs::metadata(path) {
                Ok(about) if about.is_file() => {
                    let digest =
                        if entry.depth() == 0 || about.len() <= bytes_left.min(LARGEST_FILE) {
                            bytes_left = bytes_left.saturating_sub(about.len());
                            self.file(path, &about)
                        } else {
                            sample(path, about.len())
                        };
                    hash.add(path, &digest.unwrap_or_default());
                }
                _ if entry.path_is_symlink() => {
                    hash.add(path, &link_target(path).unwrap_or_default())
                }
                _ => {}
            }
        }
        hash.finish()
    }

    fn whole_tree(
        &mut self,
        root: &Utf8Path,
        counts: fn(&DirEntry) -> bool,
    ) -> Result<String, Error> {
        let root = &root.canonicalize_utf8().at(root)?;
        let excluded = self.excluded.clone();
        let counts = |entry: &DirEntry| {
            let is_excluded =
                entry.file_name() == ".git" || excluded.iter().any(|path| path == entry.path());
            entry.depth() == 0 || !is_excluded && counts(entry)
        };
        let mut hash = TreeHash::new(root.as_ref());
        let tree = WalkDir::new(root).sort_by_file_name().into_iter();
        for entry in tree.filter_entry(counts) {
            let entry = entry.at(root)?;
            let path = entry.path();
            // A link to a file counts as that file. One to a folder may lead to terabytes.
            match fs::metadata(path) {
                Ok(about) if about.is_file() => {
                    hash.add(path, &self.file(path, &about).at(&*path.to_string_lossy())?);
                }
                _ if entry.path_is_symlink() => hash.add(path, &link_target(path).at(root)?),
                _ => {}
            }
        }
        Ok(hash.finish())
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
        let digest = digest::of_file(path)?;
        self.files.insert(path.to_owned(), (stamp, digest));
        Ok(digest)
    }
}

fn link_target(link: &Path) -> io::Result<Vec<u8>> {
    Ok(fs::read_link(link)?.into_os_string().into_encoded_bytes())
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
