//! The record that lets a mutant skip the tests that it cannot affect. `TestSkipper.java` explains
//! why that is sound.

use std::fmt::Write;

use camino_tempfile::Utf8TempDir;
use serde_json::json;

use crate::Error;
use crate::run::RunPart;
use crate::setup::TestSetup;
use crate::target::ClassVersion;

/// Copies of the classes that the tests run, which report any effect beyond their own static
/// fields; see `AddEscapeProbes.java`.
pub(super) struct GuardedClasses {
    pub(super) dir: Utf8TempDir,
    pub(super) only_chance: bool,
    watched: Vec<String>,
    /// The parts of the unmutated run, once it has been made.
    pub(super) parts: Vec<RunPart>,
}

impl GuardedClasses {
    /// `None` if the classes have no room for the probes. With `only_chance`, they report only what
    /// may go differently in a repetition, and no test is skipped by them.
    pub(super) fn make<'n>(
        setup: &TestSetup<'_>,
        classes: impl Iterator<Item = &'n str>,
        only_chance: bool,
    ) -> Result<Option<Self>, Error> {
        let dir = setup.context.scratch()?;
        let TestSetup {
            context, target, ..
        } = setup;
        target.install(context, ClassVersion::Schema, dir.path())?;
        let request = json!({
            "classes": Vec::from_iter(classes),
            "classpath": ([&[dir.path().to_owned()], setup.own()].concat()),
            "java": setup.jdk.feature(),
            "out": dir.path(), "only_chance": only_chance,
        });
        let watched: Vec<String> = context.analyse("guard", &request)?;
        Ok((!watched.is_empty()).then_some(Self {
            dir,
            only_chance,
            watched,
            parts: Vec::new(),
        }))
    }

    /// The text of the file that `TestSkipper.java` reads.
    pub(super) fn record(&self) -> String {
        let mut text = self.watched.join("\t");
        for RunPart { state, escapes, .. } in &self.parts {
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
