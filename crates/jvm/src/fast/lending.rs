//! Letting a parent read a later suite's classes. What a JVM may read is settled when it starts,
//! so it gets copies in its own folder.

use camino::Utf8PathBuf;
use walkdir::WalkDir;

use crate::Error;
use crate::stamp::Stamp;
use crate::trial::{Trial, copy_entry};

/// Beyond either, starting another parent is quicker than copying.
const MOST_BYTES: u64 = 128 << 20;
const MOST_FILES: usize = 5000;

pub(super) struct Lender {
    dir: Utf8PathBuf,
    /// The class path of the suite that the parent was started for, which it reads in place.
    first: Vec<Utf8PathBuf>,
    first_subject: Stamp,
    /// A JVM remembers jars by their paths, so none is used twice.
    copies: usize,
}

impl Lender {
    /// The parent that was started for `trial` can read `dir`.
    pub(super) fn new(trial: &Trial<'_>, dir: Utf8PathBuf) -> Self {
        Self {
            dir,
            first: trial.classpath.entries.clone(),
            first_subject: trial.target.stamp.clone(),
            copies: 0,
        }
    }

    /// Takes back what was lent, and returns the paths at which the parent finds these entries of
    /// the trial's. `None` if the trial needs another parent.
    pub(super) fn lend(
        &mut self,
        trial: &Trial<'_>,
        entries: &[&Utf8PathBuf],
    ) -> Result<Option<Vec<Utf8PathBuf>>, Error> {
        let is_same_subject = trial.target.stamp == self.first_subject;
        let is_readable = |entry| is_same_subject && self.first.contains(entry);
        let to_copy = Vec::from_iter(entries.iter().copied().filter(|it| !is_readable(it)));
        // A copy would not lead where the original does.
        let leads_elsewhere =
            !trial.referred.is_empty() && !crate::referred(to_copy.clone()).is_empty();
        let shows_hidden = !is_same_subject && trial.hidden().any(|it| self.first.contains(it));
        if leads_elsewhere || shows_hidden || is_large(&to_copy) {
            return Ok(None);
        }
        tiltyard_files::remove(&self.dir)?;
        let mut paths = Vec::new();
        for &entry in entries {
            if to_copy.contains(&entry) {
                self.copies += 1;
                paths.push(copy_entry(entry, &self.dir.join(self.copies.to_string()))?);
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
