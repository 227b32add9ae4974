//! What measuring or auditing some runs needs, with all bad input refused before any suite runs.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::{DrivenTool, check_runtool, parallel};
use tiltyard_files::At;
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{Measurer, Settings, Target, Toolkit};
use tiltyard_results::layout::TOOLS;
use tiltyard_results::{ResultsDir, RunDir, StagingDir};
use tiltyard_subjects::Benchmarks;

use super::generated_run::GeneratedRun;
use crate::steps::juge_classpath;
use crate::{Error, Event, Progress};

/// Finds the tool `name` in the `file` that lists the benchmarks, if that lists tools too. A tool
/// without a folder gets one in `tools_dir`.
pub type ToolFinder =
    fn(file: &Utf8Path, name: &str, tools_dir: &Utf8Path) -> Result<Option<DrivenTool>, Error>;

/// How to measure.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The JDK that compiles and runs the tests, if the user named one.
    pub jdk: Option<Jdk>,
    /// The engine, the mutants and the limits.
    pub settings: Settings,
    /// Whether the user named the limit for mutants. If not, a folder's finished runs pass theirs
    /// on to the rest.
    pub names_mutant_limit: bool,
    /// JVMs side by side; by default one for each core, as far as the memory allows.
    pub jobs: Option<NonZeroUsize>,
    /// Needed for tests that are not JUnit's, which their tool's driver must run.
    pub find_tool: Option<ToolFinder>,
    /// Libraries that may take the place of class path entries which are gone.
    pub stand_ins: Vec<Utf8PathBuf>,
}

impl Options {
    /// How many JVMs will run side by side.
    pub fn jobs(&self) -> NonZeroUsize {
        self.jobs
            .unwrap_or_else(|| parallel::jobs_that_fit(self.settings.bytes_per_job()))
    }
}

/// Tiltyard's Java part, which is built on first use.
pub fn toolkit(jdk: &Jdk, progress: Progress<'_>) -> Result<Toolkit, Error> {
    let building = || progress(Event::Waiting("building the Java part with Maven, once"));
    Ok(Toolkit::obtain(Some(jdk), building)?)
}

/// A measurer on the JDK that the user `named`, or else on the default one.
pub fn open_measurer(
    named: Option<&Jdk>,
    settings: Settings,
    progress: Progress<'_>,
) -> Result<Measurer, Error> {
    let toolkit = toolkit(&Jdk::or_default(named)?, progress)?;
    Ok(Measurer::open(toolkit, named.cloned(), settings)?)
}

/// Some runs of one results folder, ready to be measured.
pub(super) struct Setup {
    pub(super) measurer: Measurer,
    pub(super) runs: Vec<GeneratedRun>,
    /// By benchmark.
    targets: HashMap<String, Target>,
    /// Holds the copies of the class paths of JUGE's runs.
    _classpaths: StagingDir,
}

impl Setup {
    pub(super) fn new(
        results: &ResultsDir,
        runs: Vec<RunDir>,
        benchmarks: &Benchmarks,
        options: &Options,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let mut runs = read_runs(results, runs, benchmarks, options)?;
        // Each benchmark's id, and whether JUGE made any of its runs.
        let mut needed = BTreeMap::new();
        for run in &runs {
            *needed.entry(run.run.benchmark.clone()).or_default() |= run.is_from_juge();
        }
        let has_juge_runs = runs.iter().any(GeneratedRun::is_from_juge);
        let tool_dir = has_juge_runs.then(|| find_tool_dir(results)).transpose()?;

        let jdk = Jdk::or_default(options.jdk.as_ref())?;
        let measurer = open_measurer(options.jdk.as_ref(), options.settings.clone(), progress)?;
        StagingDir::sweep(&results.dir)?;
        let classpaths = StagingDir::new(&results.dir)?;
        let prepare = |(id, has_juge_runs): &(String, bool)| {
            let benchmark = benchmarks.get(id)?;
            let classpath = match tool_dir.as_ref().filter(|_| *has_juge_runs) {
                Some(tool) => juge_classpath::ask(tool, benchmark, &jdk, &classpaths)?,
                None => Vec::new(),
            };
            let target = measurer.prepare(&benchmark.class_under_test())?;
            if let Some(missing) = target.missing().first() {
                let fix = "unless it is optional, add its library to the class path";
                progress(Event::Warning(&format!("{id}: {missing}; {fix}")));
            }
            Ok::<_, Error>((((id.clone(), target), (id.clone(), classpath)), None))
        };
        let needed = Vec::from_iter(needed);
        let name = |(id, _): &(String, bool)| id.clone();
        let jobs = options.jobs();
        let prepared = parallel::stage("making mutants", &needed, jobs, progress, name, prepare)?;
        let (targets, asked): (_, HashMap<_, _>) = prepared.into_iter().unzip();
        for run in runs.iter_mut().filter(|run| run.is_from_juge()) {
            run.suite.classpath.clone_from(&asked[&run.run.benchmark]);
        }
        Ok(Self {
            measurer,
            runs,
            targets,
            _classpaths: classpaths,
        })
    }

    pub(super) fn target(&self, run: &GeneratedRun) -> &Target {
        &self.targets[&run.run.benchmark]
    }
}

fn read_runs(
    results: &ResultsDir,
    runs: Vec<RunDir>,
    benchmarks: &Benchmarks,
    options: &Options,
) -> Result<Vec<GeneratedRun>, Error> {
    let mut tools = HashMap::new();
    let mut find_tool = |name: &str| {
        if let Some(find) = options.find_tool
            && !tools.contains_key(name)
        {
            let mut found = find(&benchmarks.file, name, &results.dir.join(TOOLS))?;
            if let Some(tool) = &mut found {
                // Its tests run on the JDK that all other tests run on.
                tool.jdk = Jdk::or_default(options.jdk.as_ref())?;
            }
            tools.insert(name.to_owned(), found);
        }
        Ok(tools.get(name).cloned().flatten())
    };
    let read = |run: RunDir| {
        let benchmark = benchmarks.get(&run.benchmark)?;
        let mut run = GeneratedRun::read(run, benchmark, &mut find_tool)?;
        for entry in run
            .suite
            .classpath
            .iter_mut()
            .filter(|entry| !entry.exists())
        {
            if let Some(found) = stand_in(entry, &options.stand_ins) {
                entry.clone_from(found);
            }
        }
        Ok(run)
    };
    runs.into_iter().map(read).collect()
}

/// Of the libraries with the name of one that is `gone`, that whose path ends most like it.
fn stand_in<'a>(gone: &Utf8Path, libraries: &'a [Utf8PathBuf]) -> Option<&'a Utf8PathBuf> {
    let shared = |path: &&Utf8PathBuf| {
        path.iter()
            .rev()
            .zip(gone.iter().rev())
            .take_while(|(a, b)| a == b)
            .count()
    };
    libraries
        .iter()
        .filter(|path| path.exists() && shared(path) > 0)
        .max_by_key(shared)
}

/// The folder of the `runtool` that made JUGE's runs: beside them, or the working directory.
fn find_tool_dir(results: &ResultsDir) -> Result<Utf8PathBuf, Error> {
    let here = Utf8Path::new(".").canonicalize_utf8().at(".")?;
    let mut candidates = results.dir.parent().into_iter().chain([here.as_path()]);
    let Some(dir) = candidates.find(|dir| dir.join("runtool").exists()) else {
        let problem = "JUGE made these runs, so the tool must be asked for their class path, and there is no \
            `runtool` beside them or here; run this in the tool's folder";
        return Err(Error::input(&results.dir, problem));
    };
    check_runtool(dir)?;
    Ok(dir.to_owned())
}
