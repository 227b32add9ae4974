//! A snippet project: read, compiled and held to SETTE's rules.

mod build;
mod class;
mod include;
mod isolate;
mod layout;
mod libraries;
mod open;
mod references;
mod rules;
mod snippet;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use regex_lite::Regex;
use tiltyard_driver::DrivenTool;
use tiltyard_jdk::Jdk;
use tiltyard_jvm::Measurer;
use tiltyard_results::{Event, Progress};

use self::build::BuildResult;
pub(crate) use self::build::write;
pub(crate) use self::isolate::Isolated;
use self::libraries::Libraries;
use self::references::References;
pub(crate) use self::snippet::{CountedMethod, Snippet};
use crate::source::JavaFile;
use crate::{Error, Violation};

/// In the scratch folder: the whole project, with its annotations and inputs.
const WHOLE: &str = "whole";

pub(crate) struct Project {
    pub(crate) name: String,
    /// For the built-in catalogue, a temporary folder that is removed once the project is open.
    pub(crate) dir: Utf8PathBuf,
    pub(crate) sources: Vec<JavaFile>,
    /// The sources of a library that lie in another project.
    borrowed: Vec<Utf8PathBuf>,
    /// By package, then by id.
    pub(crate) snippets: Vec<Snippet>,
    pub(crate) libraries: Libraries,
    references: References,
    /// The files that name no container, as every tool sees them.
    shared: BuildResult,
    /// The oldest Java that classes are compiled for.
    pub(crate) oldest: u32,
    // Lies in the measurer's folder, so it must be dropped first.
    scratch: Utf8TempDir,
    pub(crate) measurer: Measurer,
    pub(crate) jdk: Jdk,
}

/// Which JDK compiles a project and runs its tests.
pub(crate) enum JdkChoice {
    /// This one, whatever a tool's tests need.
    Named(Jdk),
    /// This one, unless a tool's tests need an older one.
    Usual(Jdk),
    /// This one, unless a container needs a newer one that the machine has.
    AtLeast(Jdk),
}

impl Project {
    /// The folder of all its classes, with annotations and inputs.
    pub(crate) fn whole(&self) -> Utf8PathBuf {
        self.scratch.path().join(WHOLE).join("classes")
    }

    /// A violation at the first line of a snippet's method.
    pub(crate) fn violation(&self, snippet: &Snippet, rule: String) -> Violation {
        let method = snippet.method();
        let file = &self.sources[method.file].path;
        Violation::new(file, Some(*method.lines.start()), rule)
    }

    /// What a tool may not read: the whole project, or only the folders with answers if the tool
    /// needs something else in the project.
    pub(crate) fn hidden_paths(
        &self,
        tool: &DrivenTool,
        out: &Utf8Path,
    ) -> Result<Vec<Utf8PathBuf>, Error> {
        let folders = [
            layout::SOURCES,
            layout::INPUTS,
            layout::LIBRARY_SOURCES,
            "build",
        ];
        let real = |path: &Utf8Path| path.canonicalize_utf8().unwrap_or_else(|_| path.into());
        let dir = real(&self.dir);
        if dir.starts_with(real(&tool.dir)) {
            return Err(Error::Refused(format!(
                "{dir} lies in the folder of `{}`, which could read the answers; move one of the two",
                tool.name
            )));
        }
        let mut needed = vec![tool.dir.clone(), out.into()];
        needed.extend(tool.driver.paths());
        needed.extend(tool.settings.mounts.clone());
        needed.extend(tool.bin_dir.clone());
        let mut hidden_paths = match needed.iter().any(|path| real(path).starts_with(&dir)) {
            true => folders.map(|folder| dir.join(folder)).into(),
            false => vec![dir],
        };
        hidden_paths.extend_from_slice(&self.borrowed);
        hidden_paths.push(self.scratch.path().to_owned());
        Ok(hidden_paths)
    }

    /// The snippets whose ids the filter matches in full.
    pub(crate) fn select(&self, filter: Option<&str>) -> Result<Vec<&Snippet>, Error> {
        let text = filter.unwrap_or(".*");
        let pattern = Regex::new(text).and_then(|_| Regex::new(&format!("^(?:{text})$")));
        let pattern = pattern.map_err(|cause| {
            Error::Refused(format!("`{text}` is not a regular expression: {cause}"))
        })?;
        let matches = |snippet: &&Snippet| pattern.is_match(&snippet.id);
        let chosen = Vec::from_iter(self.snippets.iter().filter(matches));
        match self.snippets.first() {
            None => Err(Error::Refused(format!(
                "{} has no snippets; put them in a class with @SetteSnippetContainer",
                self.dir
            ))),
            Some(first) if chosen.is_empty() => Err(Error::Refused(format!(
                "`{text}` matches no snippet's id in full; ids look like {}, which `{}_.*` matches",
                first.id, first.category
            ))),
            Some(_) => Ok(chosen),
        }
    }
}

/// Warns once for each reason why snippets are skipped, and returns the number of those snippets.
pub(crate) fn warn_of_skipped<'a>(
    skipped: impl IntoIterator<Item = (&'a Snippet, &'a str)>,
    progress: Progress<'_>,
) -> usize {
    let skipped = Vec::from_iter(skipped);
    for reason in BTreeSet::from_iter(skipped.iter().map(|(_, reason)| *reason)) {
        let own = Vec::from_iter(skipped.iter().filter(|(_, its)| *its == reason));
        let categories = BTreeSet::from_iter(own.iter().map(|(snippet, _)| &snippet.category[..]));
        progress(Event::Warning(&format!(
            "{} snippet(s) of {} are skipped: {reason}",
            own.len(),
            Vec::from_iter(categories).join(", ")
        )));
    }
    skipped.len()
}
