//! A trial: one run of a tool in a folder that is then removed.

use std::fs;
use std::sync::{Mutex, PoisonError};

use camino::Utf8PathBuf;
use tiltyard_contest::{Error, Progress};
use tiltyard_driver::{DrivenTool, GivenTests, RunResources, Subject, Task, ToolRunner, suite_of};
use tiltyard_files::{At, ScratchDir};
use tiltyard_jvm::{Measurement, Measurer, Target};
use tiltyard_results::layout::ERRORS;
use tiltyard_results::{Generation, ResultsDir, RunDir};
use tiltyard_subjects::Benchmark;

use super::conversation_notes::ConversationNotes;
use super::findings::{Evidence, Finding};

/// A tool, and what it is tried with.
#[derive(Clone)]
pub(crate) struct Trial<'a> {
    pub(crate) tool: &'a DrivenTool,
    pub(crate) benchmark: &'a Benchmark,
    pub(crate) budget: u32,
    pub(crate) given: Option<GivenTests>,
    pub(crate) mutants: Option<Utf8PathBuf>,
}

/// A trial whose tests are generated, and not yet measured.
pub(crate) struct FinishedTrial<'a> {
    pub(crate) run: RunDir,
    pub(crate) record: Generation,
    trial: Trial<'a>,
    notes: ConversationNotes,
    _scratch: ScratchDir,
}

/// What came of a trial.
#[derive(Debug)]
pub struct TrialReport {
    /// What the tool wrote on standard error.
    pub errors: String,
    /// Its tests, compiled and run.
    pub measurement: Measurement,
    /// Where it departed from what a contest expects.
    pub findings: Vec<Finding>,
}

impl TrialReport {
    /// The first finding that makes the tool unfit to enter, if there is one.
    pub fn first_fatal(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.is_fatal)
    }
}

/// Makes a place for a run in a scratch folder.
pub(crate) fn scratch_run(scratch: &ScratchDir, benchmark: &Benchmark) -> Result<RunDir, Error> {
    let results = ResultsDir::within(scratch.path(), "check", 1);
    fs::create_dir_all(&results.dir).at(&results.dir)?;
    Ok(results.run(&benchmark.id, 1))
}

impl<'a> Trial<'a> {
    /// Lets the tool generate. `echo` gets the conversation's lines as they pass.
    pub(crate) fn run(
        &self,
        resources: &RunResources,
        echo: &(dyn Fn(&str) + Sync),
        progress: Progress<'_>,
    ) -> Result<FinishedTrial<'a>, Error> {
        let tool = self.tool;
        let scratch = ScratchDir::new()?;
        let run = scratch_run(&scratch, self.benchmark)?;
        let notes = Mutex::new(ConversationNotes {
            is_protocol: tool.dir.join("runtool").exists(),
            ..ConversationNotes::default()
        });
        let listener = |source, line: &str, entry: &str| {
            let mut notes = notes.lock().unwrap_or_else(PoisonError::into_inner);
            notes.note(source, line, entry, echo);
        };
        let task = Task {
            given: self.given.clone(),
            mutants: self.mutants.clone(),
            ..Task::new(Subject::of(self.benchmark), &run.dir, self.budget, 1)
        };
        let runner = ToolRunner::open(tool, &run.dir.with_file_name(""), progress)?;
        let mut records = runner.listening(&listener).run(&[task], resources)?;
        Ok(FinishedTrial {
            notes: notes.into_inner().unwrap_or_else(PoisonError::into_inner),
            _scratch: scratch,
            record: records.remove(0),
            trial: self.clone(),
            run,
        })
    }
}

impl FinishedTrial<'_> {
    /// Measures its tests, and works out what the tool's author should know.
    pub(crate) fn report(
        &self,
        measurer: &Measurer,
        target: &Target,
    ) -> Result<TrialReport, Error> {
        let run = &self.run.dir;
        let trial = &self.trial;
        let subject = Subject::as_measured(trial.benchmark);
        let suite = suite_of(&self.record, run, &subject, Some(trial.tool))?;
        let measurement = measurer.measure(target, &suite)?;
        let errors = fs::read_to_string(run.join(ERRORS)).at(run)?;
        let evidence = Evidence {
            tool: &trial.tool.dir,
            run,
            budget: trial.budget,
            record: &self.record,
            notes: &self.notes,
            errors: &errors,
            measurement: &measurement,
        };
        Ok(TrialReport {
            findings: evidence.findings(),
            errors,
            measurement,
        })
    }
}
