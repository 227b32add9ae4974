//! SHA-256 hashes of files and folders by their content, wherever they lie.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use camino::Utf8Path;
use sha2::{Digest, Sha256};

use crate::{At, Error};

/// Smaller files are quicker to read again than to remember.
const WORTH_REMEMBERING: u64 = 256 << 10;

/// The hash of some bytes, in hexadecimal.
pub fn of_bytes(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// A key that sorts things into an order which looks random, and is the same on every machine.
pub fn shuffle_key(seed_and_name: &str) -> [u8; 32] {
    Sha256::digest(seed_and_name).into()
}

/// The hash of a file's content.
pub fn of_file(path: &Path) -> io::Result<[u8; 32]> {
    let mut hash = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hash)?;
    Ok(hash.finalize().into())
}

/// The hash of a tree, built up file by file. Manifests store it, so its formula must not change.
pub struct TreeHash<'a> {
    root: &'a Path,
    hash: Sha256,
}

impl<'a> TreeHash<'a> {
    /// For the tree at `root`, whose own path does not count.
    pub fn new(root: &'a Path) -> Self {
        let hash = Sha256::new();
        Self { root, hash }
    }

    /// Adds the file at `path`, for which `content` stands.
    pub fn add(&mut self, path: &Path, content: &[u8]) {
        let name = path.strip_prefix(self.root).unwrap_or(path);
        self.hash.update(name.as_os_str().as_encoded_bytes());
        self.hash.update([0]);
        self.hash.update(content);
    }

    /// The hash, in hexadecimal.
    pub fn finish(self) -> String {
        format!("{:x}", self.hash.finalize())
    }
}

/// Hashes trees, and remembers large files by their inodes, since many runs link to the same jars.
#[derive(Debug, Default)]
pub struct Digests(Mutex<HashMap<[i64; 5], [u8; 32]>>);

impl Digests {
    /// The hash of a file, or of the plain files below a folder with their names.
    pub fn of(&self, root: &Utf8Path, follow_links: bool) -> Result<String, Error> {
        let mut hash = TreeHash::new(root.as_ref());
        let tree = walkdir::WalkDir::new(root).follow_links(follow_links);
        let tree = tree.follow_root_links(follow_links).sort_by_file_name();
        // A link that leads nowhere, or round in a circle, is skipped.
        for entry in tree.into_iter().flatten() {
            if entry.file_type().is_file() {
                hash.add(entry.path(), &self.file(entry.path()).at(root)?);
            }
        }
        Ok(hash.finish())
    }

    fn file(&self, path: &Path) -> io::Result<[u8; 32]> {
        let about = fs::metadata(path)?;
        let key = [
            about.dev() as i64,
            about.ino() as i64,
            about.len() as i64,
            about.mtime(),
            about.mtime_nsec(),
        ];
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(digest) = known().get(&key) {
            return Ok(*digest);
        }
        let digest = of_file(path)?;
        if about.len() >= WORTH_REMEMBERING {
            known().insert(key, digest);
        }
        Ok(digest)
    }
}
