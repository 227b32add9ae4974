//! What lets a mutant skip the tests that it cannot affect. `Skipping.java` has the argument.

use std::fmt::Write;

use camino_tempfile::Utf8TempDir;
use serde_json::json;

use crate::Error;
use crate::run::Part;
use crate::target::Version;
use crate::trial::Trial;

/// Copies of the classes of the suite and the subject that the tests run, with the probes of `Guard.java`.
pub(super) struct Guarded {
    pub(super) dir: Utf8TempDir,
    watched: Vec<String>,
    /// Of the unmutated run, once it has been made.
    pub(super) parts: Vec<Part>,
}

impl Guarded {
    /// `None` if the classes have no room for the probes.
    pub(super) fn make<'n>(
        trial: &Trial<'_>,
        classes: impl Iterator<Item = &'n str>,
    ) -> Result<Option<Self>, Error> {
        let dir = trial.measurer.scratch()?;
        trial
            .target
            .install(trial.measurer, Version::Schema, dir.path())?;
        let request = json!({
            "classes": Vec::from_iter(classes),
            "classpath": ([&[dir.path().to_owned()], trial.own()].concat()),
            "java": trial.jdk.feature(),
            "out": dir.path(),
        });
        let watched: Vec<String> = trial.measurer.analyse("guard", &request)?;
        Ok((!watched.is_empty()).then_some(Self {
            dir,
            watched,
            parts: Vec::new(),
        }))
    }

    /// As `Skipping.java` reads it.
    pub(super) fn record(&self) -> String {
        let mut text = self.watched.join("\t");
        for Part { state, escapes, .. } in &self.parts {
            // Writing to a string cannot fail.
            let _ = write!(text, "\n{state}\t{escapes}");
        }
        text
    }

    /// The numbers of the parts in which a mutant makes a difference.
    pub(super) fn affected_by(&self, mutant: usize) -> impl Iterator<Item = usize> {
        let parts = self.parts.iter().enumerate();
        parts.filter_map(move |(number, part)| part.hits.contains(&mutant).then_some(number))
    }
}
