//! One run of a tool in a folder that is then removed, and the verdict on it.

use std::fs;
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use camino::Utf8PathBuf;
use tiltyard_driver::layout::ERRORS;
use tiltyard_driver::{Entrant, Generation, Queue, Seating, Source, Task, Tool, Turn};
use tiltyard_files::At;
use tiltyard_jvm::{Measurer, Target};

use super::Report;
use super::findings::Evidence;
use super::heard::Heard;
use crate::benchmarks::Benchmark;
use crate::results::{Results, Run};
use crate::{Error, Progress, files};

/// A tool, and the terms on which it is tried.
pub(crate) struct Trial<'a> {
    pub(crate) tool: &'a Tool,
    pub(crate) budget: u32,
    pub(crate) gpus: Vec<String>,
    pub(crate) given: Option<Source>,
    pub(crate) mutants: Option<Utf8PathBuf>,
}

pub(crate) struct Attempt<'a> {
    trial: Trial<'a>,
    benchmark: &'a Benchmark,
    pub(crate) run: Run,
    pub(crate) record: Generation,
    heard: Heard,
    _scratch: Scratch,
}

impl<'a> Trial<'a> {
    /// Of a static tool that has the machine to itself.
    pub(crate) fn new(tool: &'a Tool, budget: u32) -> Result<Self, Error> {
        let gpus = Queue::gpus_for_one(&tool.settings)?;
        Ok(Self {
            tool,
            budget,
            gpus,
            given: None,
            mutants: None,
        })
    }

    /// `echo` gets the conversation's lines as they pass.
    pub(crate) fn attempt(
        self,
        benchmark: &'a Benchmark,
        echo: &(dyn Fn(&str) + Sync),
        progress: Progress<'_>,
    ) -> Result<Attempt<'a>, Error> {
        let scratch = Scratch::new()?;
        let run = scratch.run(benchmark)?;
        let heard = Mutex::new(Heard {
            is_protocol: self.tool.dir.join("runtool").exists(),
            ..Heard::default()
        });
        // A check is no contest, and need not wait for one to end.
        let cores =
            Seating::new(NonZeroUsize::MIN, self.tool.settings.cores, true)?.seat(&|_| ())?;
        let listener = |voice, line: &str, entry: &str| {
            let mut heard = heard.lock().unwrap_or_else(PoisonError::into_inner);
            heard.note(voice, line, entry, echo);
        };
        let mut turn = Turn::new(self.budget, &cores);
        turn.gpus = &self.gpus;
        turn.progress = progress;
        turn.listener = &listener;
        let mut task = Task::new(benchmark.for_tool(), &run.dir, 1);
        task.given = self.given.clone();
        task.mutants = self.mutants.clone();
        let results = run.dir.with_file_name("");
        let entrant = Entrant::open(self.tool, &results, progress)?;
        Ok(Attempt {
            record: entrant.run(&[task], turn)?.remove(0),
            heard: heard.into_inner().unwrap_or_else(PoisonError::into_inner),
            trial: self,
            benchmark,
            run,
            _scratch: scratch,
        })
    }
}

impl Attempt<'_> {
    pub(crate) fn judge(&self, lab: &Measurer, target: &Target) -> Result<Report, Error> {
        let Self { run, trial, .. } = self;
        let suite = self
            .record
            .suite(&run.dir, &self.benchmark.for_tool(), Some(trial.tool))?;
        let measurement = lab.measure(target, &suite)?;
        let errors = fs::read_to_string(run.dir.join(ERRORS)).at(&run.dir)?;
        let evidence = Evidence {
            tool: &trial.tool.dir,
            run: &run.dir,
            budget: trial.budget,
            record: &self.record,
            heard: &self.heard,
            errors: &errors,
            measurement: &measurement,
        };
        Ok(Report {
            findings: evidence.findings(),
            errors,
            measurement,
        })
    }
}

/// A temporary folder that goes whatever a tool has put in it.
pub(crate) struct Scratch(pub(crate) Utf8PathBuf);

impl Scratch {
    pub(crate) fn new() -> Result<Self, Error> {
        let made = camino_tempfile::Builder::new()
            .prefix("tiltyard-check-")
            .tempdir();
        Ok(Self(
            made.at(&*std::env::temp_dir().to_string_lossy())?.keep(),
        ))
    }

    /// The place for a run in it.
    pub(crate) fn run(&self, benchmark: &Benchmark) -> Result<Run, Error> {
        let results = Results::within(&self.0, "check", 1);
        fs::create_dir_all(&results.dir).at(&results.dir)?;
        Ok(results.run(&benchmark.id, 1))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = files::remove(&self.0);
    }
}
