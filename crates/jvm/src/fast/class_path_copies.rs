//! Lets a parent read the classes of a later suite. A sandbox is fixed when its JVM starts, so the
//! classes are copied into a folder that the parent can already read.

use camino::Utf8PathBuf;
use walkdir::WalkDir;

use crate::Error;
use crate::class_path::copy_entry;
use crate::setup::TestSetup;
use crate::stamp::Stamp;

/// Beyond either limit, starting another parent is quicker than copying.
const MOST_BYTES: u64 = 128 << 20;
const MOST_FILES: usize = 5000;

pub(super) struct ClassPathCopies {
    dir: Utf8PathBuf,
    /// The class path of the suite that the parent was started for, which it reads in place.
    first: Vec<Utf8PathBuf>,
    first_subject: Stamp,
    /// Numbers the copies. A JVM caches jars by their paths, so no path is used twice.
    count: usize,
}

impl ClassPathCopies {
    /// For the parent that was started for `setup`. It must be able to read `dir`.
    pub(super) fn new(setup: &TestSetup<'_>, dir: Utf8PathBuf) -> Self {
        Self {
            dir,
            first: setup.classpath.entries.clone(),
            first_subject: setup.target.stamp.clone(),
            count: 0,
        }
    }

    /// Removes the earlier copies, and returns the paths at which the parent can read these
    /// entries. `None` if the suite needs another parent.
    pub(super) fn provide(
        &mut self,
        setup: &TestSetup<'_>,
        entries: &[&Utf8PathBuf],
    ) -> Result<Option<Vec<Utf8PathBuf>>, Error> {
        let is_same_subject = setup.target.stamp == self.first_subject;
        let is_readable = |entry| is_same_subject && self.first.contains(entry);
        let to_copy = Vec::from_iter(entries.iter().copied().filter(|it| !is_readable(it)));
        // Relative links and manifest entries would break in a copy.
        let leads_elsewhere =
            !setup.indirect.is_empty() && !crate::indirect_entries(to_copy.clone()).is_empty();
        let shows_hidden = !is_same_subject && setup.hidden().any(|it| self.first.contains(it));
        if leads_elsewhere || shows_hidden || is_large(&to_copy) {
            return Ok(None);
        }
        tiltyard_files::remove(&self.dir)?;
        let mut paths = Vec::new();
        for &entry in entries {
            if to_copy.contains(&entry) {
                self.count += 1;
                paths.push(copy_entry(entry, &self.dir.join(self.count.to_string()))?);
            } else {
                paths.push(entry.clone());
            }
        }
        Ok(Some(paths))
    }
}

fn is_large(entries: &[&Utf8PathBuf]) -> bool {
    let mut bytes = 0;
    let files = entries.iter().flat_map(WalkDir::new).flatten();
    files.enumerate().any(|(count, file)| {
        bytes += file.path().metadata().map_or(0, |about| about.len());
        count > MOST_FILES || bytes > MOST_BYTES
    })
}
