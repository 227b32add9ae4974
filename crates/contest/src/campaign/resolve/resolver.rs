//! Finding the paths and libraries that a campaign file names.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_subjects::{SubjectBuilder, require_path};

use crate::Error;
use crate::campaign::config::{OnLine, Problems};

/// Fetches and builds what a campaign file names. What cannot be had goes to `problems`, and is `None`.
#[derive(Clone, Copy)]
pub(super) struct SubjectResolver<'a> {
    pub(super) builder: SubjectBuilder<'a>,
    pub(super) problems: &'a Problems,
}

impl SubjectResolver<'_> {
    /// Paths, then artifacts with their dependencies, if all of them are there.
    pub(super) fn classpath(
        self,
        paths: &[OnLine<Utf8PathBuf>],
        coordinates: &[OnLine<String>],
    ) -> Result<Option<Vec<Utf8PathBuf>>, Error> {
        let mut parts = Vec::new();
        for OnLine { value, line } in paths {
            parts.push(self.exists(value, *line).then(|| vec![value.clone()]));
        }
        for OnLine { value, line } in coordinates {
            parts.push(self.problems.note(*line, self.builder.dependency(value))?);
        }
        let parts: Option<Vec<_>> = parts.into_iter().collect();
        Ok(parts.map(|parts| parts.concat()))
    }

    /// Whether the path on `line` exists. If not, that is among the problems.
    pub(super) fn exists(self, path: &Utf8Path, line: usize) -> bool {
        let report = |missing| self.problems.add(line, missing);
        require_path(path).map_err(report).is_ok()
    }
}
