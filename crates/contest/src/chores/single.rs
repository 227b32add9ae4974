//! One run, in a folder that the caller names.

use std::fs;
use std::num::NonZeroUsize;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::{Entrant, Queue, Seating, Tool, Turn};
use tiltyard_files::At;
use tiltyard_jvm::Jdk;

use crate::Error;
use crate::Staging;
use crate::benchmarks::{Benchmarks, is_safe_id};
use crate::campaign::fingerprint::Fingerprints;
use crate::compute::{self, Options};
use crate::generate::{self, Assembly, Identity, Settings, sources, warnings};
use crate::results::{METRICS, Results, Run, TESTS};
use crate::{Event, Progress, Summary};

/// A run of a tool on one benchmark.
#[derive(Debug)]
pub struct Single<'a> {
    benchmarks: &'a Benchmarks,
    /// It stands for the folder that holds the run, whatever that is called.
    results: Results,
    run: Run,
}

impl<'a> Single<'a> {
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
            return Err(Error::ToolName(tool.into()));
        }
        let benchmark = benchmarks.get(id)?.id.clone();
        let whole = camino::absolute_utf8(dir).at(dir)?;
        let run = whole
            .parent()
            .filter(|run| whole.ends_with(METRICS) && run.join(TESTS).is_dir());
        let run = run.unwrap_or(&whole);
        let real = run.canonicalize_utf8().unwrap_or_else(|_| run.to_owned());
        let (Some(parent), Some(name)) = (real.parent(), real.file_name()) else {
            return Err(Error::input(
                dir,
                "it cannot be a run's folder; name a new one",
            ));
        };
        fs::create_dir_all(parent).at(parent)?;
        let parent = parent.canonicalize_utf8().at(parent)?;
        Ok(Self {
            run: Run {
                dir: parent.join(name),
                benchmark,
                number,
            },
            results: Results {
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
        let mut tool = Tool::runtool(tool, jdk, settings)?;
        tool.name.clone_from(&self.results.tool);
        generate::check_paths(benchmark)?;
        let identity = Identity::of(&tool, &mut Fingerprints::without(&[self.benchmarks.file()]))?;
        identity.refuse_others(&self.results)?;
        warnings::about_machine(settings, 1, &self.results.dir, progress);
        // The folder that holds the run may be the tool's own, which views cannot be made in.
        let work = Staging::new(&self.results.dir)?;
        let entrant = Entrant::open(&tool, &work.dir("work")?, progress)?;
        let cores =
            Seating::new(NonZeroUsize::MIN, settings.cores, oversubscribe)?.seat(progress)?;
        let gpus = Queue::gpus_for_one(settings)?;
        let mut turn = Turn::new(self.results.budget, &cores);
        turn.gpus = &gpus;
        turn.progress = progress;
        let seed = generate::Seeds::new(1).unused(&self.run);
        let task = tiltyard_driver::Task::new(benchmark.for_tool(), &self.run.dir, seed);
        for record in entrant.run(&[task], turn)? {
            if let Some(surprise) = generate::surprise(&record, &self.run.dir) {
                progress(Event::Warning(&surprise));
            }
        }
        identity.record(&self.run)?;
        Ok(true)
    }

    /// Makes the run of the suite in `tests`, unless that is its own. The class path is that of the
    /// run which `tests` lies in, else what the tool in the folder `tool` names, if there is one.
    pub fn take(&self, tests: &Utf8Path, tool: &Utf8Path, jdk: &Jdk) -> Result<(), Error> {
        let real: Utf8PathBuf = tests.canonicalize_utf8().at(tests)?;
        if real == self.run.dir.join(TESTS) {
            return Ok(());
        }
        if !real.is_dir() {
            return Err(Error::input(
                tests,
                "it is not a folder; name the one that holds the tests",
            ));
        }
        self.refuse_other_files()?;
        let benchmark = self.benchmarks.get(&self.run.benchmark)?;
        let work = &self.results.dir;
        let mut assembly = Assembly::new(work, &benchmark.class, format!("taken from {real}"))?;
        assembly.locate(&benchmark.src);
        assembly.add_sources("", &sources(&real)?)?;
        assembly.add_resources(&real)?;
        if !assembly.adopt(&real)? && tool.join("runtool").exists() {
            super::ask(&mut assembly, tool, benchmark, jdk, work)?;
        }
        assembly.publish(&self.run)
    }

    /// Measures the run, unless that is done.
    pub fn measure(&self, options: &Options, progress: Progress<'_>) -> Result<Summary, Error> {
        compute::runs(
            &self.results,
            vec![self.run.clone()],
            self.benchmarks,
            options,
            progress,
        )
    }

    /// A run takes the place of its folder.
    fn refuse_other_files(&self) -> Result<(), Error> {
        let dir = &self.run.dir;
        if dir.symlink_metadata().is_ok()
            && !dir
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_none())
        {
            return Err(Error::input(
                dir,
                "it holds other files; name a new or empty folder for the run",
            ));
        }
        Ok(())
    }
}
