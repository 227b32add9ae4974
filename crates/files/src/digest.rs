//! Hashes of files and folders by their content, wherever they lie.

use std::collections::HashMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use camino::Utf8Path;
use sha2::{Digest, Sha256};

use crate::{At, Error};

/// Smaller files are quicker to read again than to remember.
const WORTH_REMEMBERING: u64 = 256 << 10;

/// Remembers large files by their inodes, since every run of a tool links to the same jars.
#[derive(Debug, Default)]
pub struct Digests(Mutex<HashMap<[i64; 5], [u8; 32]>>);

impl Digests {
    /// Of a file, or of the plain files below a folder with their names.
    pub fn of(&self, root: &Utf8Path, follow_links: bool) -> Result<String, Error> {
        let mut hash = Sha256::new();
        let tree = walkdir::WalkDir::new(root).follow_links(follow_links);
        for entry in tree.follow_root_links(follow_links).sort_by_file_name() {
            // A link that leads nowhere, or round in a circle, holds no class.
            let Ok(entry) = entry else { continue };
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(root).unwrap_or(entry.path());
                hash.update(name.as_os_str().as_encoded_bytes());
                hash.update([0]);
                hash.update(self.file(entry.path()).at(root)?);
            }
        }
        Ok(format!("{:x}", hash.finalize()))
    }

    fn file(&self, path: &Path) -> std::io::Result<[u8; 32]> {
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
        let mut hash = Sha256::new();
        std::io::copy(&mut File::open(path)?, &mut hash)?;
        let digest = hash.finalize().into();
        if about.len() >= WORTH_REMEMBERING {
            known().insert(key, digest);
        }
        Ok(digest)
    }
}

/// The SHA-256 of some bytes, in hexadecimal.
pub fn of_bytes(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
