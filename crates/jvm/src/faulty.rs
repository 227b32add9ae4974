//! The version before a fix, as tests meet it.

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;

use crate::trial::copy_entry;
use crate::{Error, Measurer, Target, referred};

/// Its classes at a path that no test can know. One that looked for the original would fail just
/// when that can be read, and so seem to find the fault.
pub(crate) struct Faulty {
    pub(crate) classpath: Vec<Utf8PathBuf>,
    _copies: Utf8TempDir,
}

impl Faulty {
    pub(crate) fn of(measurer: &Measurer, target: &Target) -> Result<Self, Error> {
        let copies = measurer.scratch()?;
        let mut classpath = Vec::new();
        for (place, entry) in target.subject.faulty.iter().enumerate() {
            // A copy would not lead where the original does.
            if target.subject.classpath.contains(entry) || !referred([entry]).is_empty() {
                classpath.push(entry.clone());
                continue;
            }
            classpath.push(copy_entry(entry, &copies.path().join(place.to_string()))?);
        }
        Ok(Self {
            classpath,
            _copies: copies,
        })
    }
}
