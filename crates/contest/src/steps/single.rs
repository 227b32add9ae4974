//! One run, in a folder that the caller names.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::{RunScheduler, Runtool, Settings, Subject, Task, ToolRunner};
use tiltyard_files::At;
use tiltyard_jdk::Jdk;
use tiltyard_results::layout::{METRICS, TESTS, is_safe_id};
use tiltyard_results::{Fingerprints, ResultsDir, RunDir, StagingDir};
use tiltyard_subjects::Benchmarks;
use tiltyard_subjects::test_files::sources;

use super::imported_run::ImportedRun;
use super::measure::{Options, measure_runs};
use super::seeds::Seeds;
use super::{tool_identity, warnings};
use crate::{Error, Event, Progress, Summary};

/// A run of a tool on one benchmark.
#[derive(Debug)]
pub struct SingleRun<'a> {
    benchmarks: &'a Benchmarks,
    /// The folder that holds the run, whatever that is called.
    results: ResultsDir,
    run: RunDir,
}

/// The folder of a run for which the caller names the tool's folder, as JUGE's scripts do. It is
/// where those scripts would move the run, or the run that holds the `tests` to measure.
pub fn usual_folder(
    tool: &str,
    id: &str,
    number: u32,
    budget: u32,
    tests: Option<&Utf8Path>,
) -> Utf8PathBuf {
    let usual = ResultsDir::within("".into(), tool, budget).run(id, number);
    let holder = tests.filter(|tests| tests.ends_with(Utf8Path::new(&usual.name()).join(TESTS)));
    match holder.and_then(|tests| tests.ancestors().nth(2)) {
        Some(run) => run.into(),
        None => usual.dir,
    }
}

impl<'a> SingleRun<'a> {
    /// The run whose folder is `dir`. As in JUGE, that may be given as the `metrics` in it.
    pub fn new(
        tool: &str,
        benchmarks: &'a Benchmarks,
        id: &str,
        dir: &Utf8Path,
        number: u32,
        budget: u32,
    ) -> Result<Self, Error> {
        if !is_safe_id(tool) {
            return Err(Error::tool_name(tool));
        }
        let benchmark = benchmarks.get(id)?.id.clone();
        let whole = camino::absolute_utf8(dir).at(dir)?;
        let run = whole
            .parent()
            .filter(|run| whole.ends_with(METRICS) && run.join(TESTS).is_dir());
        let run = run.unwrap_or(&whole);
        let real = run.canonicalize_utf8().unwrap_or_else(|_| run.to_owned());
        let Some((parent, name)) = real.parent().zip(real.file_name()) else {
            let problem = "it cannot be a run's folder; name a new one";
            return Err(Error::input(dir, problem));
        };
        fs::create_dir_all(parent).at(parent)?;
        let parent = parent.canonicalize_utf8().at(parent)?;
        Ok(Self {
            run: RunDir {
                dir: parent.join(name),
                benchmark,
                number,
            },
            results: ResultsDir {
                dir: parent,
                tool: tool.into(),
                budget,
            },
            benchmarks,
        })
    }

    /// Lets the tool in the folder `tool` generate, unless the run is there. Says whether it did.
    pub fn generate(
        &self,
        tool: &Utf8Path,
        settings: &Settings,
        oversubscribe: bool,
        jdk: &Jdk,
        progress: Progress<'_>,
    ) -> Result<bool, Error> {
        if self.run.is_generated() {
            return Ok(false);
        }
        self.refuse_other_files()?;
        let benchmark = self.benchmarks.get(&self.run.benchmark)?;
        let mut tool = Runtool::tool(tool, jdk, settings)?;
        tool.name.clone_from(&self.results.tool);
        benchmark.require_paths()?;
        let mut prints = Fingerprints::without(&[&self.benchmarks.file]);
        let identity = tool_identity::of(&tool, &mut prints)?;
        tool_identity::refuse_other_versions(&identity, &self.results)?;
        warnings::about_machine(settings, 1, &self.results.dir, progress);
        // The folder that holds the run may be the tool's own, which views cannot be made in.
        let work = StagingDir::new(&self.results.dir)?;
        let runner = ToolRunner::open(&tool, &work.dir("work")?, progress)?;
        let seed = Seeds::new(1).unused(&self.run);
        let subject = Subject::of(benchmark);
        let tasks = [Task::new(subject, &self.run.dir, self.results.budget, seed)];
        let records =
            RunScheduler::run_one(&tool, oversubscribe, progress, |it| runner.run(&tasks, it))?;
        if let Some(remark) = warnings::about_run(&records[0], &self.run.dir) {
            progress(Event::Warning(&remark));
        }
        identity.write(&self.run.dir)?;
        Ok(true)
    }

    /// Makes the run of the suite in `tests`, unless that is its own. The class path is that of the
    /// run which `tests` lies in, else what the tool in the folder `tool` names, if there is one.
    pub fn import_tests(&self, tests: &Utf8Path, tool: &Utf8Path, jdk: &Jdk) -> Result<(), Error> {
        let real: Utf8PathBuf = tests.canonicalize_utf8().at(tests)?;
        if real == self.run.dir.join(TESTS) {
            return Ok(());
        }
        if !real.is_dir() {
            let problem = "it is not a folder; name the one that holds the tests";
            return Err(Error::input(tests, problem));
        }
        self.refuse_other_files()?;
        let benchmark = self.benchmarks.get(&self.run.benchmark)?;
        let work = &self.results.dir;
        let mut imported = ImportedRun::new(work, &benchmark.class, format!("taken from {real}"))?;
        imported.locate(&benchmark.src);
        imported.add_sources("", &sources(&real)?)?;
        imported.add_resources(&real)?;
        if !imported.adopt(&real)? && tool.join("runtool").exists() {
            imported.ask_classpath(tool, benchmark, jdk)?;
        }
        imported.publish(&self.run)
    }

    /// Measures the run, unless that is done.
    pub fn measure(&self, options: &Options, progress: Progress<'_>) -> Result<Summary, Error> {
        let runs = vec![self.run.clone()];
        measure_runs(&self.results, runs, self.benchmarks, options, progress)
    }

    /// The run will replace its folder, so nothing else may be in it.
    fn refuse_other_files(&self) -> Result<(), Error> {
        let dir = &self.run.dir;
        if tiltyard_files::is_occupied(dir) {
            let problem = "it holds other files; name a new or empty folder for the run";
            return Err(Error::input(dir, problem));
        }
        Ok(())
    }
}
