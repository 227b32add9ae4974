//! Noticing that classes have gone or changed under a measurement, as after `mvn clean`. The
//! failures that follow look just like a suite's own.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Error;

/// Some jars and folders of classes, as they were at one moment.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Stamp(Vec<(Utf8PathBuf, u64)>);

impl Stamp {
    pub(crate) fn of<'a>(entries: impl IntoIterator<Item = &'a Utf8PathBuf>) -> Self {
        let stamp = |entry: &Utf8PathBuf| (entry.clone(), identity(entry));
        Self(entries.into_iter().map(stamp).collect())
    }

    /// Fails if any of them has changed since.
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.0.iter().find(|(entry, was)| identity(entry) != *was) {
            Some((entry, _)) => Err(Error::Measuring(format!(
                "{entry} was removed or changed while it was in use; run this again"
            ))),
            None => Ok(()),
        }
    }
}

/// Other files in a folder do not count, since logs and results may lie among the classes.
fn identity(entry: &Utf8Path) -> u64 {
    let mut hash = DefaultHasher::new();
    entry.exists().hash(&mut hash);
    let tree = walkdir::WalkDir::new(entry).sort_by_file_name();
    for file in tree.into_iter().flatten() {
        let is_code = (file.path().extension()).is_some_and(|it| it == "class" || it == "jar");
        let about = (is_code || file.depth() == 0).then(|| file.path().metadata());
        if let Some(about) = about.and_then(Result::ok).filter(|about| about.is_file()) {
            (about.ino(), about.len(), about.mtime(), about.mtime_nsec()).hash(&mut hash);
        }
    }
    hash.finish()
}
