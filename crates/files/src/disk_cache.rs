//! A cache of texts on disk, with a size limit. Several processes may share it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::time::SystemTime;

use camino::Utf8PathBuf;

use crate::digest;

/// Each entry is a file: a line with the hash of the text, and then the text. It is written
/// atomically.
pub struct DiskCache {
    /// Where the entries are kept.
    pub dir: Utf8PathBuf,
    /// The size beyond which entries are removed.
    pub most_bytes: u64,
}

impl DiskCache {
    /// The entry, unless it is missing or damaged.
    pub fn get(&self, key: &str) -> Option<String> {
        let path = self.dir.join(key);
        let whole = fs::read_to_string(&path).ok()?;
        let (hash, text) = whole.split_once('\n')?;
        // The entries used least recently are the first to go.
        let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        (hash == digest::of_bytes(text)).then(|| text.to_owned())
    }

    /// Stores a text under a key.
    pub fn put(&self, key: &str, text: &str) -> io::Result<()> {
        fs::create_dir_all(&self.dir)?;
        let mut file = camino_tempfile::NamedUtf8TempFile::new_in(&self.dir)?;
        write!(file, "{}\n{text}", digest::of_bytes(text))?;
        file.persist(self.dir.join(key))?;
        self.trim()
    }

    fn trim(&self) -> io::Result<()> {
        let entries = fs::read_dir(&self.dir)?.flatten().filter_map(|entry| {
            let about = entry.metadata().ok()?;
            Some((about.modified().ok()?, about.len(), entry.path()))
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort();
        let mut kept = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            kept += bytes;
            if kept > self.most_bytes {
                // Another process may have been quicker.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::time::SystemTime;

    use super::DiskCache;

    #[test]
    fn damaged_entries_are_not_returned_and_unused_ones_go_first() {
        let dir = camino_tempfile::tempdir().unwrap();
        let disk_cache = DiskCache {
            dir: dir.path().to_owned(),
            most_bytes: 2500,
        };
        let text = "x".repeat(1000);
        for key in ["a", "b"] {
            disk_cache.put(key, &text).unwrap();
            let file = File::open(disk_cache.dir.join(key)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        assert_eq!(disk_cache.get("a"), Some(text.clone()));
        disk_cache.put("c", &text).unwrap();
        assert_eq!(
            ["a", "b", "c"].map(|key| disk_cache.get(key).is_some()),
            [true, false, true]
        );

        let whole = fs::read(disk_cache.dir.join("c")).unwrap();
        fs::write(disk_cache.dir.join("c"), &whole[..500]).unwrap();
        assert_eq!(disk_cache.get("c"), None);
    }
}
