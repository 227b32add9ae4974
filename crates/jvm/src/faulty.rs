//! The subject's version before a fix, on which the tests should fail.

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;

use crate::class_path::copy_entry;
use crate::context::Context;
use crate::{Error, Target, indirect_entries};

/// A copy of its classes at a path that no test can know. Otherwise a test could seem to find the
/// fault just by checking whether the original path is readable.
pub(crate) struct FaultyCopy {
    pub(crate) classpath: Vec<Utf8PathBuf>,
    _copies: Utf8TempDir,
}

impl FaultyCopy {
    pub(crate) fn of(context: &Context, target: &Target) -> Result<Self, Error> {
        let copies = context.scratch()?;
        let mut classpath = Vec::new();
        for (index, entry) in target.subject.faulty.iter().enumerate() {
            // Relative links and manifest entries would break in a copy.
            if target.subject.classpath.contains(entry) || !indirect_entries([entry]).is_empty() {
                classpath.push(entry.clone());
                continue;
            }
            classpath.push(copy_entry(entry, &copies.path().join(index.to_string()))?);
        }
        Ok(Self {
            classpath,
            _copies: copies,
        })
    }
}
