//! One run of a tool in a folder that is then removed, and the verdict on it.

use std::fs;
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jvm::{Jdk, Lab, Target};

use super::Report;
use super::findings::Evidence;
use super::heard::Heard;
use crate::benchmarks::Benchmark;
use crate::compute::Origin;
use crate::error::At;
use crate::generate::{ERRORS, Entrant, Generation, Seating, Settings, Task, Turn};
use crate::results::{Results, Run};
use crate::{Error, Progress, files};

/// A tool, and the terms on which it is tried.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'a> {
    pub(crate) dir: &'a Utf8Path,
    pub(crate) budget: u32,
    pub(crate) settings: &'a Settings,
    pub(crate) jdk: &'a Jdk,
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
    /// `echo` gets the conversation's lines as they pass.
    pub(crate) fn attempt(
        self,
        benchmark: &'a Benchmark,
        echo: &(dyn Fn(&str) + Sync),
        progress: Progress<'_>,
    ) -> Result<Attempt<'a>, Error> {
        let scratch = Scratch::new()?;
        let run = scratch.run(benchmark)?;
        let heard = Mutex::new(Heard::default());
        // A check is no contest, and need not wait for one to end.
        let cores = Seating::new(NonZeroUsize::MIN, self.settings.cores, true)?.seat(&|_| ())?;
        let turn = Turn {
            budget: self.budget,
            cores: &cores,
            progress,
            listener: &|voice, line, entry| {
                let mut heard = heard.lock().unwrap_or_else(PoisonError::into_inner);
                heard.note(voice, line, entry, echo);
            },
        };
        let task = Task {
            benchmark,
            run: run.clone(),
            seed: 1,
        };
        let results = run.dir.with_file_name("");
        let entrant = Entrant::open(self.dir, &results, self.settings, self.jdk, progress)?;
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
    pub(crate) fn judge(&self, lab: &Lab, target: &Target) -> Result<Report, Error> {
        let Self { run, trial, .. } = self;
        let measurement = lab.measure(target, &Origin::of(run, self.benchmark)?.suite(run, &[]))?;
        let errors = fs::read_to_string(run.dir.join(ERRORS)).at(&run.dir)?;
        let evidence = Evidence {
            tool: trial.dir,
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
