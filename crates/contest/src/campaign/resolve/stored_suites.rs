//! Suites that exist already, entered as a tool.

use std::collections::{BTreeMap, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::Settings;
use tiltyard_files::At;
use tiltyard_results::RunDir;
use tiltyard_results::layout::TESTS;

use super::benchmarks::{ResolvedBenchmark, SubjectResolver};
use crate::Error;
use crate::campaign::config::{Config, SuitesConfig, ToolConfig};
use crate::steps::imported_run::{ImportedRun, JavaSources, sources};

/// The search stops after this many, since one mistake in a template makes every folder missing.
const MOST_MISSING: usize = 10;

/// The folders of a tool's stored suites, or of the developers' own tests.
pub struct StoredSuites {
    pub(crate) config: SuitesConfig,
    pub(crate) classpath: Vec<Utf8PathBuf>,
    /// Every folder of tests, by [`StoredSuites::key`].
    pub(crate) folders: BTreeMap<String, Utf8PathBuf>,
    /// The keys of published jars of tests, which hold the tests' resources too.
    published: HashSet<String>,
}

impl StoredSuites {
    /// Finds the folder of every run. A missing one is a problem of `line`, and no empty suite.
    pub(super) fn find(
        tool: &ToolConfig,
        line: usize,
        config: &Config,
        benchmarks: &[ResolvedBenchmark],
        resolver: SubjectResolver<'_>,
    ) -> Result<Option<Self>, Error> {
        let suites = &tool.suites;
        let classpath = resolver.classpath(&suites.classpath, &suites.dependencies)?;
        let mut stored = Self {
            config: suites.clone(),
            classpath: classpath.clone().unwrap_or_default(),
            folders: BTreeMap::new(),
            published: HashSet::new(),
        };
        let runs = if suites.differ_by_run() { tool.runs } else { 1 };
        let mut missing = 0;
        let mut seen = HashSet::new();
        for class in benchmarks {
            for &budget in &config.budgets {
                let mut numbers = HashMap::new();
                for number in 1..=runs {
                    let key = stored.key(class, budget, number);
                    if !seen.insert(key.clone()) {
                        continue;
                    }
                    let folder = match suites.template {
                        Some(_) => {
                            tests_in(&config.file.with_file_name("").join(&key), line, resolver)?
                        }
                        None => stored.developer_tests(class, line, resolver)?,
                    };
                    let twin = folder.clone().and_then(|real| numbers.insert(real, number));
                    if let Some(twin) = twin {
                        resolver.problems.add(line, format_args!(
                            "{key} is the folder of run {twin} again, and would count twice; give the tool fewer `runs`"
                        ));
                    }
                    missing += usize::from(folder.is_none() || twin.is_some());
                    if missing == MOST_MISSING {
                        return Ok(None);
                    }
                    stored.folders.extend(folder.map(|folder| (key, folder)));
                }
            }
        }
        Ok((classpath.is_some() && missing == 0).then_some(stored))
    }

    /// The nearest folder that holds all the suites.
    pub(crate) fn common_folder(&self) -> Option<&Utf8Path> {
        let mut around = self.folders.values().next()?.ancestors();
        around.find(|dir| self.folders.values().all(|it| it.starts_with(dir)))
    }

    /// Makes a run of the suite for its class, budget and number.
    pub fn import(
        &self,
        class: &ResolvedBenchmark,
        budget: u32,
        run: &RunDir,
        settings: &Settings,
        work: &Utf8Path,
    ) -> Result<(), Error> {
        let key = self.key(class, budget, run.number);
        let folder = &self.folders[&key];
        let mut imported =
            ImportedRun::new(work, &class.benchmark.class, format!("taken from {folder}"))?;
        let selected = select(sources(folder)?, &self.config.only, simple_name(class));
        imported.add_sources("", &selected)?;
        imported.locate(&class.benchmark.src);
        imported.adopt(folder)?;
        imported.allow(settings.network, &settings.mounts);
        imported.refer_to(&self.classpath);
        if self.config.template.is_none() {
            imported.refer_to(&class.developer_tests.classpath);
            if let Some(project) = &class.developer_tests.project {
                imported.run_within(project)?;
            }
        }
        if self.published.contains(&key) {
            imported.keep(folder)?;
        } else {
            imported.add_resources(folder)?;
        }
        imported.publish(run)
    }

    /// The filled template, or the subject's id.
    fn key(&self, class: &ResolvedBenchmark, budget: u32, number: u32) -> String {
        let template = self.config.template.as_deref().unwrap_or("{subject}");
        template
            .replace("{subject}", &class.subject)
            .replace("{benchmark}", &class.benchmark.id)
            .replace("{class}", &class.benchmark.class)
            .replace("{name}", simple_name(class))
            .replace("{budget}", &budget.to_string())
            .replace("{run}", &number.to_string())
    }

    fn developer_tests(
        &mut self,
        class: &ResolvedBenchmark,
        line: usize,
        resolver: SubjectResolver<'_>,
    ) -> Result<Option<Utf8PathBuf>, Error> {
        let folder = match (&class.developer_tests.dir, &class.maven) {
            (Some(dir), _) => Some(dir.canonicalize_utf8().at(dir)?),
            (None, Some(coordinate)) => {
                let fetched = resolver.builder.library_tests(coordinate);
                let Some(published) = resolver.problems.note(line, fetched)? else {
                    return Ok(None);
                };
                self.published.insert(class.subject.clone());
                published
            }
            (None, None) => None,
        };
        if folder.is_none() {
            let fix = "name their folder as its `tests`, or use `suites` here";
            resolver.problems.add(
                line,
                format_args!(
                    "the tests of the subject {} were not found; {fix}",
                    class.subject
                ),
            );
        }
        Ok(folder)
    }
}

/// A folder of tests, or a run's folder that holds one.
fn tests_in(
    path: &Utf8Path,
    line: usize,
    resolver: SubjectResolver<'_>,
) -> Result<Option<Utf8PathBuf>, Error> {
    if !resolver.exists(path, line) {
        return Ok(None);
    }
    if !path.is_dir() {
        let problem = format!("{path} is not a folder; name the one that holds the tests");
        resolver.problems.add(line, problem);
        return Ok(None);
    }
    let real = path.canonicalize_utf8().at(path)?;
    // A tool may have made `temp/testcases` a link, which must not be followed.
    let tests = real.join(TESTS);
    let is_run = tests
        .canonicalize_utf8()
        .is_ok_and(|resolved| resolved == tests);
    Ok(Some(if is_run { tests } else { real }))
}

fn simple_name(class: &ResolvedBenchmark) -> &str {
    let name = &class.benchmark.class;
    name.rsplit(['.', '$']).next().unwrap_or(name)
}

/// The files whose names match, with those that they name in turn. Without patterns, all.
fn select(mut all: JavaSources, patterns: &[String], name: &str) -> JavaSources {
    if patterns.is_empty() {
        return all;
    }
    let patterns = patterns
        .iter()
        .filter_map(|only| glob::Pattern::new(&only.replace("{name}", name)).ok());
    let patterns = Vec::from_iter(patterns);
    let mut by_name: HashMap<String, Vec<Utf8PathBuf>> = HashMap::new();
    for path in all.keys() {
        let name = path.file_stem().unwrap_or_default();
        by_name.entry(name.into()).or_default().push(path.clone());
    }
    let matching =
        by_name.extract_if(|stem, _| patterns.iter().any(|pattern| pattern.matches(stem)));
    let mut open = Vec::from_iter(matching.flat_map(|(_, paths)| paths));
    let mut chosen = JavaSources::new();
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
