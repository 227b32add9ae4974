//! Suites that exist already, entered as a tool.

use std::collections::{BTreeMap, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::Settings;
use tiltyard_files::At;
use tiltyard_results::RunDir;
use tiltyard_results::layout::TESTS;
use tiltyard_subjects::DeveloperTests;
use tiltyard_subjects::test_files::{self, JavaSources, stem};

use super::benchmarks::ResolvedBenchmark;
use super::resolver::SubjectResolver;
use crate::Error;
use crate::campaign::config::{Config, DriverKind, SuitesConfig, ToolConfig};
use crate::steps::imported_run::ImportedRun;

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
    /// Whether a tool starts from them. It must not get the tests that reveal a fault.
    are_given: bool,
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
            are_given: !matches!(tool.driver.value, DriverKind::Suites),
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
        imported.add_sources("", &self.select(folder, class)?)?;
        imported.locate(&class.benchmark.src);
        imported.adopt(folder)?;
        imported.allow(settings.network, &settings.mounts);
        imported.refer_to(&self.classpath);
        if self.config.template.is_none() {
            let tests = self.tests_of(class);
            imported.refer_to(&tests.classpath);
            // The project's folder has the fixed sources, and all the tests.
            let is_secret = self.are_given && class.benchmark.fault.is_some();
            if let Some(project) = tests.project.as_ref().filter(|_| !is_secret) {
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

    /// The developers' tests of a class, in the version that this tool may have.
    pub(crate) fn tests_of<'c>(&self, class: &'c ResolvedBenchmark) -> &'c DeveloperTests {
        let earlier = class.earlier_tests.as_ref().filter(|_| self.are_given);
        earlier.unwrap_or(&class.developer_tests)
    }

    /// The files that `only` asks for, with their helpers. The developers always enter with the tests
    /// that reveal a fault, and no other tool gets those.
    fn select(&self, folder: &Utf8Path, class: &ResolvedBenchmark) -> Result<JavaSources, Error> {
        let mut all = test_files::sources(folder)?;
        let mut proof = class
            .proof
            .as_ref()
            .filter(|_| self.config.template.is_none());
        if let Some(proof) = proof.take_if(|_| self.are_given) {
            all.retain(|file, source| !proof.is_in(stem(file), source));
        }
        if self.config.only.is_empty() {
            return Ok(all);
        }
        let filled = self
            .config
            .only
            .iter()
            .map(|only| only.replace("{name}", simple_name(class)));
        let patterns = Vec::from_iter(filled.filter_map(|only| glob::Pattern::new(&only).ok()));
        Ok(test_files::select(all, |name| {
            patterns.iter().any(|it| it.matches(name))
                || proof.is_some_and(|it| it.files.contains(name))
        }))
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
        let folder = match (&self.tests_of(class).dir, &class.maven) {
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
