//! Copies of a subject's fixed and faulty versions, for the tests to tell apart.

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;

use crate::class_path::copy_entry;
use crate::context::Context;
use crate::{ClassUnderTest, Error, indirect_entries};

/// A version's classes at a path that no test can know. Otherwise a test could seem to find the
/// fault just by checking whether the original path is readable.
pub(crate) struct VersionCopy {
    /// All that the version needs.
    pub(crate) classpath: Vec<Utf8PathBuf>,
    _copies: Utf8TempDir,
}

impl VersionCopy {
    pub(crate) fn of_faulty(context: &Context, subject: &ClassUnderTest) -> Result<Self, Error> {
        let mut copy = Self::of(context, &subject.faulty, &subject.classpath)?;
        if !subject.is_faulty_whole {
            copy.classpath.extend_from_slice(&subject.classpath);
        }
        Ok(copy)
    }

    /// The fixed version, moved as the faulty one is. A test that fails on it has noticed only the
    /// move. `None` if the fixed version stays on the faulty one's class path.
    pub(crate) fn of_fixed(
        context: &Context,
        subject: &ClassUnderTest,
    ) -> Result<Option<Self>, Error> {
        let copy = || Self::of(context, &subject.classpath, &subject.faulty);
        subject.is_faulty_whole.then(copy).transpose()
    }

    /// Copies those of the `entries` that the `other` version does not share.
    fn of(
        context: &Context,
        entries: &[Utf8PathBuf],
        other: &[Utf8PathBuf],
    ) -> Result<Self, Error> {
        let copies = context.scratch()?;
        let mut classpath = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            // Relative links and manifest entries would break in a copy.
            if other.contains(entry) || !indirect_entries([entry]).is_empty() {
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
