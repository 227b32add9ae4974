//! A snippet project: read, compiled and held to SETTE's rules.

mod build;
mod include;
mod isolate;
mod layout;
mod libraries;
mod links;
mod reading;
mod rules;
mod snippet;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use regex_lite::Regex;
use tiltyard_contest::{Event, Progress, compute};
use tiltyard_driver::Tool;
use tiltyard_jvm::{Jdk, Measurer, Settings};

use self::build::Built;
pub(crate) use self::build::write;
pub(crate) use self::isolate::Isolated;
use self::libraries::Libraries;
use self::links::Links;
pub(crate) use self::snippet::{Snippet, Span};
use crate::source::Source;
use crate::{Error, Options};

pub(crate) struct Project {
    pub(crate) name: String,
    /// The catalogue's is gone once it has been read.
    pub(crate) dir: Utf8PathBuf,
    pub(crate) sources: Vec<Source>,
    /// By package, then by id.
    pub(crate) snippets: Vec<Snippet>,
    pub(crate) libraries: Libraries,
    links: Links,
    /// The files that name no container, as every tool sees them.
    shared: Built,
    /// The oldest Java that classes are compiled for.
    pub(crate) oldest: u32,
    // Before the lab, whose folder it lies in.
    scratch: Utf8TempDir,
    pub(crate) lab: Measurer,
    pub(crate) jdk: Jdk,
}

/// Which JDK compiles a project and runs its tests.
pub(crate) enum Java {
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
        self.scratch.path().join(reading::WHOLE).join("classes")
    }

    /// What a tool may not read: the whole project, or if it needs any of that, the parts with answers.
    pub(crate) fn secrets(&self, tool: &Tool, out: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Error> {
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
        let mut needed = [
            tool.driver.paths(),
            tool.settings.mounts.clone(),
            vec![tool.dir.clone(), out.into()],
        ]
        .concat();
        needed.extend(tool.bin_dir.clone());
        let mut secrets = match needed.iter().any(|path| real(path).starts_with(&dir)) {
            true => folders.map(|folder| dir.join(folder)).into(),
            false => vec![dir],
        };
        secrets.push(self.scratch.path().to_owned());
        Ok(secrets)
    }

    /// The snippets whose ids the filter matches in full.
    pub(crate) fn select(&self, filter: Option<&str>) -> Result<Vec<&Snippet>, Error> {
        let text = filter.unwrap_or(".*");
        let pattern = Regex::new(text).and_then(|_| Regex::new(&format!("^(?:{text})$")));
        let pattern = pattern.map_err(|cause| {
            Error::Refused(format!("`{text}` is not a regular expression: {cause}"))
        })?;
        let chosen = Vec::from_iter(
            self.snippets
                .iter()
                .filter(|snippet| pattern.is_match(&snippet.id)),
        );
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

/// Warns once for each reason of snippets that are left out, and returns how many they are.
pub(crate) fn tell_skipped<'a>(
    skipped: impl IntoIterator<Item = (&'a Snippet, &'a str)>,
    progress: Progress<'_>,
) -> usize {
    let skipped = Vec::from_iter(skipped);
    for reason in BTreeSet::from_iter(skipped.iter().map(|(_, reason)| *reason)) {
        let own = Vec::from_iter(skipped.iter().filter(|(_, its)| *its == reason));
        let categories = Vec::from_iter(BTreeSet::from_iter(
            own.iter().map(|(snippet, _)| &snippet.category[..]),
        ));
        progress(Event::Warning(&format!(
            "{} snippet(s) of {} are skipped: {reason}",
            own.len(),
            categories.join(", ")
        )));
    }
    skipped.len()
}

fn open_lab(
    java: &Java,
    options: &Options,
    progress: Progress<'_>,
) -> Result<(Measurer, Jdk), Error> {
    let (Java::Named(jdk) | Java::Usual(jdk) | Java::AtLeast(jdk)) = java;
    let is_default =
        matches!(java, Java::Usual(_)) && Jdk::choose(None).is_ok_and(|default| default == *jdk);
    let mut settings = Settings::default();
    settings.test_limit = options.test_limit;
    let lab = Measurer::open(
        compute::toolkit(jdk, progress)?,
        (!is_default).then(|| jdk.clone()),
        settings,
    )?;
    Ok((
        options.layers.into_iter().fold(lab, Measurer::with_layers),
        jdk.clone(),
    ))
}

fn name_of(dir: &Utf8Path) -> String {
    dir.file_name().unwrap_or("snippets").into()
}
