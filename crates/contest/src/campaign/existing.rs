//! Suites that exist already, entered as a tool.

use std::collections::{BTreeMap, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_jvm::maven;

use super::file::{Campaign, Suites, Tool};
use super::subjects::{Class, Finder};
use crate::Error;
use crate::generate::{Assembly, Settings, Sources, sources};
use crate::results::{Run, TESTS};

/// One slip in a template makes every run's folder missing.
const MOST_MISSING: usize = 10;

pub(super) struct Existing<'a> {
    pub(super) suites: &'a Suites,
    pub(super) classpath: Vec<Utf8PathBuf>,
    /// Every folder of tests, by [`Existing::key`].
    pub(super) folders: BTreeMap<String, Utf8PathBuf>,
    /// Those that hold the tests' resources too.
    published: HashSet<String>,
}

impl<'a> Existing<'a> {
    /// Finds the folder of every run; a missing one must not pass for an empty suite.
    pub(super) fn find(
        tool: &'a Tool,
        line: usize,
        campaign: &Campaign,
        classes: &[Class],
        finder: Finder<'_>,
    ) -> Result<Option<Self>, Error> {
        let suites = &tool.suites;
        let classpath = finder.classpath(&suites.classpath, &suites.dependencies)?;
        let has_classpath = classpath.is_some();
        let mut missing = 0;
        let mut existing = Self {
            classpath: classpath.unwrap_or_default(),
            folders: BTreeMap::new(),
            published: HashSet::new(),
            suites,
        };
        let runs = if suites.differ_by_run() { tool.runs } else { 1 };
        let mut seen = HashSet::new();
        for class in classes {
            for &budget in &campaign.budgets {
                let mut numbers = HashMap::new();
                for number in 1..=runs {
                    let key = existing.key(class, budget, number);
                    if !seen.insert(key.clone()) {
                        continue;
                    }
                    let folder = match suites.template {
                        Some(_) => {
                            named(&campaign.file.with_file_name("").join(&key), line, finder)?
                        }
                        None => existing.developers(class, line, finder)?,
                    };
                    let twin = folder.clone().and_then(|real| numbers.insert(real, number));
                    if let Some(twin) = twin {
                        finder.problems.add(line, format_args!(
                            "{key} is the folder of run {twin} again, and would count twice; give the tool fewer `runs`"
                        ));
                    }
                    missing += usize::from(folder.is_none() || twin.is_some());
                    if missing == MOST_MISSING {
                        return Ok(None);
                    }
                    existing.folders.extend(folder.map(|folder| (key, folder)));
                }
            }
        }
        Ok((has_classpath && missing == 0).then_some(existing))
    }

    /// Makes a run of the suite for its class, budget and number.
    pub(super) fn enter(
        &self,
        class: &Class,
        budget: u32,
        run: &Run,
        terms: &Settings,
        work: &Utf8Path,
    ) -> Result<(), Error> {
        let key = self.key(class, budget, run.number);
        let folder = &self.folders[&key];
        let mut assembly =
            Assembly::new(work, &class.benchmark.class, format!("taken from {folder}"))?;
        assembly.add_sources(
            "",
            &select(sources(folder)?, &self.suites.only, simple_name(class)),
        )?;
        assembly.locate(&class.benchmark.src);
        assembly.adopt(folder)?;
        assembly.allow(terms.network, &terms.mounts);
        assembly.refer_to(&self.classpath);
        if self.suites.template.is_none() {
            assembly.refer_to(&class.own_tests.classpath);
            if let Some(project) = &class.own_tests.project {
                assembly.run_within(project)?;
            }
        }
        if self.published.contains(&key) {
            assembly.keep(folder)?;
        } else {
            assembly.add_resources(folder)?;
        }
        assembly.publish(run)
    }

    /// The filled template, or the subject's id.
    fn key(&self, class: &Class, budget: u32, number: u32) -> String {
        let template = self.suites.template.as_deref().unwrap_or("{subject}");
        template
            .replace("{subject}", &class.subject)
            .replace("{benchmark}", &class.benchmark.id)
            .replace("{class}", &class.benchmark.class)
            .replace("{name}", simple_name(class))
            .replace("{budget}", &budget.to_string())
            .replace("{run}", &number.to_string())
    }

    fn developers(
        &mut self,
        class: &Class,
        line: usize,
        finder: Finder<'_>,
    ) -> Result<Option<Utf8PathBuf>, Error> {
        let folder = match (&class.own_tests.dir, &class.maven) {
            (Some(dir), _) => Some(dir.canonicalize_utf8().at(dir)?),
            (None, Some(coordinate)) => {
                let fetching = || finder.fetching(&format!("the tests of {coordinate}"));
                let fetched = maven::attachment(coordinate, "test-sources", finder.jdk, fetching);
                let Some(published) = finder.problems.note(line, fetched)? else {
                    return Ok(None);
                };
                self.published.insert(class.subject.clone());
                published
            }
            (None, None) => None,
        };
        if folder.is_none() {
            let mend = "name their folder as its `tests`, or use `suites` here";
            finder.problems.add(
                line,
                format_args!(
                    "the tests of the subject {} were not found; {mend}",
                    class.subject
                ),
            );
        }
        Ok(folder)
    }
}

/// A folder of tests, or a run's folder that holds one.
fn named(path: &Utf8Path, line: usize, finder: Finder<'_>) -> Result<Option<Utf8PathBuf>, Error> {
    if !finder.exists(path, line) {
        return Ok(None);
    }
    if !path.is_dir() {
        finder.problems.add(
            line,
            format_args!("{path} is not a folder; name the one that holds the tests"),
        );
        return Ok(None);
    }
    let real = path.canonicalize_utf8().at(path)?;
    // A link in a run's folder is its tool's.
    let tests = real.join(TESTS);
    let is_run = tests
        .canonicalize_utf8()
        .is_ok_and(|resolved| resolved == tests);
    Ok(Some(if is_run { tests } else { real }))
}

fn simple_name(class: &Class) -> &str {
    let name = &class.benchmark.class;
    name.rsplit(['.', '$']).next().unwrap_or(name)
}

/// The files whose names match, with those that they name in turn. Without patterns, all.
fn select(mut all: Sources, patterns: &[String], name: &str) -> Sources {
    if patterns.is_empty() {
        return all;
    }
    let patterns = patterns
        .iter()
        .filter_map(|only| glob::Pattern::new(&only.replace("{name}", name)).ok());
    let patterns = Vec::from_iter(patterns);
    let mut by_name: HashMap<String, Vec<Utf8PathBuf>> = HashMap::new();
    for path in all.keys() {
        by_name
            .entry(path.file_stem().unwrap_or_default().into())
            .or_default()
            .push(path.clone());
    }
    let matching =
        by_name.extract_if(|stem, _| patterns.iter().any(|pattern| pattern.matches(stem)));
    let mut open = Vec::from_iter(matching.flat_map(|(_, paths)| paths));
    let mut chosen = Sources::new();
    while let Some((path, bytes)) = open.pop().and_then(|path| all.remove_entry(&path)) {
        let text = String::from_utf8_lossy(&bytes);
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
        open.extend(words.filter_map(|word| by_name.remove(word)).flatten());
        chosen.insert(path, bytes);
    }
    chosen
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_chosen_test_brings_its_helpers_and_theirs() {
        let files = [
            ("a/StackTest.java", "class StackTest extends Base {}"),
            (
                "a/QueueTest.java",
                "class QueueTest extends Base { Other o; }",
            ),
            ("b/Base.java", "class Base { Deep d; }"),
            ("b/Deep.java", "class Deep { Base b; }"),
            ("b/Other.java", "class Other {}"),
        ];
        let all = files.map(|(path, text)| (path.into(), text.into())).into();
        let chosen = super::select(all, &["{name}*Test".into()], "Stack");
        assert_eq!(
            Vec::from_iter(chosen.into_keys()),
            ["a/StackTest.java", "b/Base.java", "b/Deep.java"]
        );
    }
}
