//! What a driver works with while it generates.

use std::io::Read;
use std::time::{Duration, Instant};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use tiltyard_files::At;

use super::account::{Account, Voice};
use super::folder::Then;
use super::harvest::Harvest;
use super::inputs::Inputs;
use super::usage::Usage;
use super::view::View;
use super::{Entrant, Subject, Task, Turn};
use crate::{Ending, Error, Late, Staging, Tool};

mod programs;

/// One class to generate tests for, in a private view of the tool's folder.
///
/// Programs that are started through it are contained, and stopped when the time is up. A driver's
/// own code is not: it should look at [`Job::time_left`].
pub struct Job<'a> {
    pub(super) entrant: &'a Entrant<'a>,
    pub(super) view: View<'a>,
    /// The class at hand is the first of `tasks`, unless there is none.
    task: &'a Task,
    pub(super) tasks: &'a [Task],
    pub(super) turn: Turn<'a>,
    pub(super) staging: &'a Staging,
    pub(super) account: Account<'a>,
    pub(super) preparation: Duration,
    pub(super) answers: Vec<Answer>,
    inputs: Inputs,
    started: Instant,
    has_conversed: bool,
}

/// A class that the tool was set.
pub(super) struct Answer {
    pub(super) harvest: Harvest,
    pub(super) time: Duration,
    /// Whether the harvest has its tests.
    pub(super) is_taken: bool,
    /// Unless it is the last, whose figures may be written later.
    pub(super) usage: Option<Usage>,
}

impl<'a> Job<'a> {
    /// The tool, with the settings and arguments of its alias.
    pub fn tool(&self) -> &'a Tool {
        self.entrant.tool
    }

    /// The class to test.
    pub fn subject(&self) -> &'a Subject {
        &self.task.subject
    }

    /// Seconds for the class.
    pub fn budget(&self) -> u32 {
        self.turn.budget
    }

    /// What is left of the budget.
    pub fn time_left(&self) -> Duration {
        Duration::from_secs(self.budget().into()).saturating_sub(self.started.elapsed())
    }

    /// From 0 to 2147483647, and the same for every tool.
    pub fn seed(&self) -> u32 {
        self.task.seed
    }

    /// The run's working directory, by the path that its programs see. A driver's own code reaches
    /// it through [`Job::read`] and [`Job::write`].
    pub fn dir(&self) -> &Utf8Path {
        &self.view.at
    }

    /// For a dynamic tool, the folder of the tests that it starts from.
    pub fn given(&self) -> Option<Utf8PathBuf> {
        self.inputs.given.clone()
    }

    /// What those need beside the subject and JUnit.
    pub fn given_classpath(&self) -> &[Utf8PathBuf] {
        &self.inputs.given_classpath
    }

    /// For a tool that sees the mutants, the folder of [`crate::write_mutants`].
    pub fn mutants(&self) -> Option<Utf8PathBuf> {
        self.inputs.mutants.clone()
    }

    /// Adds a jar or a folder to its tests' class path. One within [`Job::dir`] is kept with the run.
    pub fn needs(&mut self, entry: &Utf8Path) {
        let entry = entry.strip_prefix(&self.tool().dir).unwrap_or(entry);
        self.account.classpath.push(self.view.at.join(entry));
    }

    /// Writes a file below [`Job::dir`], such as `temp/testcases/StackTest.java`.
    pub fn write(
        &mut self,
        path: impl AsRef<Utf8Path>,
        bytes: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        self.go_on()?;
        let path = self.within(path.as_ref())?;
        self.view
            .root
            .write(path, bytes.as_ref())
            .or_else(|cause| match cause.kind() {
                std::io::ErrorKind::StorageFull => Ok(Err(cause).at(&self.view.backing)?),
                _ => Err(Error::Tool(format!("cannot write {path}: {cause}"))),
            })
    }

    /// Reads a plain file that the run was handed or has written below [`Job::dir`].
    pub fn read(&self, path: impl AsRef<Utf8Path>) -> Result<Vec<u8>, Error> {
        let path = self.within(path.as_ref())?;
        let mut bytes = Vec::new();
        let folder = path
            .parent()
            .and_then(|parent| self.view.root.child(parent));
        let file = folder.and_then(|folder| folder.file(path.file_name()?));
        let mut file = file.ok_or_else(|| Error::Tool(format!("there is no plain file {path}")))?;
        file.read_to_end(&mut bytes).at(path)?;
        Ok(bytes)
    }

    /// The plain files below such a folder, by their paths from it.
    pub fn files(&self, folder: impl AsRef<Utf8Path>) -> Result<Vec<Utf8PathBuf>, Error> {
        let path = self.within(folder.as_ref())?;
        let mut found = Vec::new();
        if let Some(folder) = self.view.root.child(path) {
            let walked = folder.walk(&mut |entry| {
                let file = Utf8Path::from_path(entry.path).filter(|_| entry.kind().is_file());
                found.extend(file.map(Utf8Path::to_owned));
                Ok(Then::Descend)
            });
            walked.at(path)?;
        }
        Ok(found)
    }

    /// Has the tool's driver generate, and returns the job as it left it. The first of `tasks`, if
    /// there is any, is `task`.
    pub(super) fn work(
        entrant: &'a Entrant<'a>,
        task: &'a Task,
        tasks: &'a [Task],
        turn: Turn<'a>,
        staging: &'a Staging,
    ) -> Result<Self, Error> {
        let (view, inputs) = turn.cores.confine(|| {
            let mut view = entrant.view()?;
            view.hide(task.subject.real_hidden())?;
            Inputs::place(task, &view).map(|inputs| (view, inputs))
        })?;
        let Tool {
            driver, settings, ..
        } = entrant.tool;
        let mut job = Self {
            account: Account::open(settings.output_bytes, &entrant.secrets, turn.listener),
            preparation: Duration::ZERO,
            answers: Vec::new(),
            started: Instant::now(),
            has_conversed: false,
            entrant,
            view,
            task,
            tasks,
            turn,
            staging,
            inputs,
        };
        job.view.access = job.containment()?.access();
        // Finding that out is our work.
        job.started = Instant::now();
        let result = driver.generate(&mut job);
        job.conclude(result)?;
        Ok(job)
    }

    fn conclude(&mut self, result: Result<(), Error>) -> Result<(), Error> {
        let time = self.started.elapsed();
        let limit = self.limit();
        if tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted);
        }
        let failure = match result {
            Ok(()) if !self.has_conversed && time > limit => Some(self.timeout()),
            Ok(()) => None,
            Err(Error::Tool(reason)) => Some((Ending::Crash, reason)),
            Err(ours) => return Err(ours),
        };
        let failure = self.account.failure.take().or(failure);
        let mask = self.account.log_mask;
        self.account.failure = failure.map(|(ending, detail)| (ending, mask.text(&detail)));
        let verdict = self.account.failure.clone().map(|(_, detail)| detail);
        self.account.note(
            Voice::Verdict,
            verdict.as_deref().unwrap_or(Ending::Ok.name()),
        );
        if self.answers.is_empty() && !self.tasks.is_empty() {
            self.answers.push(Answer {
                harvest: self.entrant.harvest(self.staging.dir(self.task.name())?),
                // Our own delay in noticing the end of the budget must not scale its score.
                time: if self.tool().settings.late == Late::Ignore {
                    time.min(limit)
                } else {
                    time
                },
                is_taken: false,
                usage: None,
            });
        }
        if !self.view.is_whole && !self.account.classpath.is_empty() {
            self.mount()?;
        }
        Ok(())
    }

    /// When it is stopped.
    fn limit(&self) -> Duration {
        let budget = Duration::from_secs(self.budget().into());
        if self.tool().settings.late == Late::Ignore {
            budget
        } else {
            budget * 2
        }
    }

    fn timeout(&self) -> (Ending, String) {
        (
            Ending::Timeout,
            format!("{:?} passed while it generated", self.limit()),
        )
    }

    /// Fails if the run is over.
    fn go_on(&mut self) -> Result<(), Error> {
        if self.has_conversed {
            return Err(Error::tool(
                "its driver went on after `converse`, which ends a run",
            ));
        }
        if self.account.failure.is_none() && self.started.elapsed() >= self.limit() {
            self.account.failure = Some(self.timeout());
        }
        self.account
            .failure
            .as_ref()
            .map_or(Ok(()), |(_, detail)| Err(Error::tool(detail)))
    }

    fn within<'p>(&self, path: &'p Utf8Path) -> Result<&'p Utf8Path, Error> {
        let within = path.strip_prefix(&self.view.at).unwrap_or(path);
        let is_plain = |part| matches!(part, Utf8Component::Normal(_) | Utf8Component::CurDir);
        match within.components().all(is_plain) {
            true => Ok(within),
            false => Err(Error::Tool(format!("{path} lies outside the run's folder"))),
        }
    }
}
