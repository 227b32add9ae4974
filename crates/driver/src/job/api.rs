//! What a driver works with while it generates.

use std::io::{ErrorKind, Read};
use std::time::{Duration, Instant};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_results::{Ending, StagingDir};
use tiltyard_supervisor::Enforcement;

use super::run_log::RunLog;
use super::tool_setup::ToolSetup;
use crate::feedback::{Feedback, FeedbackUse};
use crate::view::collector::Collector;
use crate::view::inputs::RunInputs;
use crate::view::open_folder::WalkStep;
use crate::view::run_view::RunView;
use crate::view::usage::Usage;
use crate::{Error, RunResources, Subject, Task, Tool};

/// One class to generate tests for, in a private view of the tool's folder.
///
/// Programs that are started through it are contained, and stopped when the time is up. A driver's
/// own code is not: it should look at [`Job::time_left`].
pub struct Job<'a> {
    pub(crate) setup: &'a ToolSetup<'a>,
    /// Before the view, so that it has ended when that is removed.
    pub(crate) feedback: Option<Feedback>,
    pub(crate) feedback_use: Option<FeedbackUse>,
    pub(crate) view: RunView<'a>,
    /// The first of `tasks`, unless the tool gets no class at all.
    pub(crate) task: &'a Task,
    pub(crate) tasks: &'a [Task],
    pub(crate) resources: &'a RunResources,
    pub(crate) enforcement: Enforcement,
    /// Where the runs' folders are filled before they are published.
    pub(crate) staging: StagingDir,
    pub(crate) log: RunLog<'a>,
    pub(crate) preparation: Duration,
    pub(crate) outputs: Vec<ClassOutput>,
    pub(crate) inputs: RunInputs,
    /// The start of the tool's time. It is moved forward by the time of our own work.
    pub(crate) started: Instant,
    pub(crate) has_conversed: bool,
}

/// What the tool made for one class.
pub(crate) struct ClassOutput {
    pub(crate) collector: Collector,
    pub(crate) time: Duration,
    /// Whether the collector has copied the tests already.
    pub(crate) has_tests: bool,
    /// `None` for the last class, whose figures the tool may still write.
    pub(crate) usage: Option<Usage>,
}

impl<'a> Job<'a> {
    /// The tool, with its settings and arguments.
    pub fn tool(&self) -> &'a Tool {
        self.setup.tool
    }

    /// The class to test.
    pub fn subject(&self) -> &'a Subject {
        &self.task.subject
    }

    /// Seconds for the class.
    pub fn budget(&self) -> u32 {
        self.task.budget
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

    /// What the given tests need beside the subject and JUnit.
    pub fn given_classpath(&self) -> &[Utf8PathBuf] {
        &self.inputs.given_classpath
    }

    /// For a tool that sees the mutants, the folder that holds them.
    pub fn mutants(&self) -> Option<Utf8PathBuf> {
        self.inputs.mutants.clone()
    }

    /// Adds a jar or a folder to its tests' class path. One within [`Job::dir`] is kept with the run.
    pub fn needs(&mut self, entry: &Utf8Path) {
        let entry = entry.strip_prefix(&self.tool().dir).unwrap_or(entry);
        self.log.classpath.push(self.view.at.join(entry));
    }

    /// Writes a file below [`Job::dir`], such as `temp/testcases/StackTest.java`.
    pub fn write(
        &mut self,
        path: impl AsRef<Utf8Path>,
        bytes: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        self.ensure_running()?;
        let path = self.relative_path(path.as_ref())?;
        match self.view.root.write(path, bytes.as_ref()) {
            Err(cause) if cause.kind() != ErrorKind::StorageFull => {
                Err(Error::Tool(format!("cannot write {path}: {cause}")))
            }
            // A full disk is not the tool's failure.
            written => Ok(written.at(&self.view.backing)?),
        }
    }

    /// Reads a plain file that the run was handed or has written below [`Job::dir`].
    pub fn read(&self, path: impl AsRef<Utf8Path>) -> Result<Vec<u8>, Error> {
        let path = self.relative_path(path.as_ref())?;
        let mut bytes = Vec::new();
        let file = self.view.root.file_at(path);
        let mut file = file.ok_or_else(|| Error::Tool(format!("there is no plain file {path}")))?;
        file.read_to_end(&mut bytes).at(path)?;
        Ok(bytes)
    }

    /// The plain files below such a folder, by their paths from it.
    pub fn files(&self, folder: impl AsRef<Utf8Path>) -> Result<Vec<Utf8PathBuf>, Error> {
        let path = self.relative_path(folder.as_ref())?;
        let mut found = Vec::new();
        if let Some(folder) = self.view.root.child(path) {
            let walked = folder.walk(&mut |entry| {
                let file = Utf8Path::from_path(entry.path).filter(|_| entry.kind().is_file());
                found.extend(file.map(Utf8Path::to_owned));
                Ok(WalkStep::Descend)
            });
            walked.at(path)?;
        }
        Ok(found)
    }

    /// The time at which the tool is stopped.
    pub(crate) fn limit(&self) -> Duration {
        Duration::from_secs(self.budget().into()) * self.tool().settings.late.budgets_allowed()
    }

    pub(crate) fn timeout(&self) -> (Ending, String) {
        let detail = format!("{:?} passed while it generated", self.limit());
        (Ending::Timeout, detail)
    }

    /// Fails if the run is over.
    pub(crate) fn ensure_running(&mut self) -> Result<(), Error> {
        if self.has_conversed {
            return Err(Error::tool(
                "its driver went on after `converse`, which ends a run",
            ));
        }
        if self.log.failure.is_none() && self.started.elapsed() >= self.limit() {
            self.log.failure = Some(self.timeout());
        }
        self.log.detail().map(Error::Tool).map_or(Ok(()), Err)
    }

    fn relative_path<'p>(&self, path: &'p Utf8Path) -> Result<&'p Utf8Path, Error> {
        let within = path.strip_prefix(&self.view.at).unwrap_or(path);
        let is_plain = |part| matches!(part, Utf8Component::Normal(_) | Utf8Component::CurDir);
        match within.components().all(is_plain) {
            true => Ok(within),
            false => Err(Error::Tool(format!("{path} lies outside the run's folder"))),
        }
    }
}
