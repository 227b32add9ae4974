//! Making one tool's runs. The caller decides when, with a [`crate::RunScheduler`].

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_results::{Ending, Event, Generation, Progress};

use super::publish::publish;
use crate::job::tool_setup::ToolSetup;
use crate::view::classpath;
use crate::{DrivenTool, Driver, Error, Job, LogListener, RunResources, Subject, Task};

/// How often a run is repeated when Tiltyard was suspended during it. There is a bound, since it
/// may be the tool that stalls the machine.
const REPEATS: usize = 2;

/// A tool that is ready to make runs, any number side by side.
pub struct ToolRunner<'a> {
    setup: ToolSetup<'a>,
    driver: &'a dyn Driver,
    progress: Progress<'a>,
    listener: LogListener<'a>,
}

impl<'a> ToolRunner<'a> {
    /// Fails if the tool's settings cannot be met. Its views are made in the folder `work`, which
    /// must exist on the disk of its runs, and which is hidden from it.
    pub fn open(
        tool: &'a DrivenTool,
        work: &Utf8Path,
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        Self::open_on_node(tool, work, work, progress)
    }

    /// Like [`ToolRunner::open`], for runs that the caller then copies to `home`. If that lies in
    /// the tool's folder, its views leave it out.
    pub fn open_on_node(
        tool: &'a DrivenTool,
        work: &Utf8Path,
        home: &Utf8Path,
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        Ok(Self {
            setup: ToolSetup::new(tool, work, home, progress)?,
            driver: &*tool.driver,
            listener: &|_, _, _| (),
            progress,
        })
    }

    /// Keeps the tool from these folders, which must exist, even where they lie in one that it may read.
    #[must_use]
    pub fn hiding(mut self, folders: &[Utf8PathBuf]) -> Self {
        self.setup.hide(folders);
        self
    }

    /// Gives `listener` the lines of `log.txt` as they pass.
    #[must_use]
    pub fn listening(self, listener: LogListener<'a>) -> Self {
        Self { listener, ..self }
    }

    /// Makes and stores runs of one subject and budget. A runtool gets them all in one process, and
    /// is started again after each failure.
    pub fn run(
        &self,
        mut tasks: &[Task],
        resources: &RunResources,
    ) -> Result<Vec<Generation>, Error> {
        let mut records = Vec::new();
        let mut repeats = 0;
        while let Some(first) = tasks.first() {
            // Given tests and mutants lie in the view from the start, so they need a view each.
            let has_inputs = |task: &Task| task.given.is_some() || task.mutants.is_some();
            let together = match tasks.iter().any(has_inputs) {
                true => &tasks[..1],
                false => tasks,
            };
            let job = self.generate(first, together, resources)?;
            if job.log.was_suspended() && repeats < REPEATS {
                repeats += 1;
                (self.progress)(Event::Warning(&format!(
                    "{} is made again: the harness was suspended or starved, so its times would be wrong",
                    first.name()
                )));
                continue;
            }
            let made = resources.cores.confine(move || publish(job, self.driver))?;
            tasks = &tasks[made.len()..];
            records.extend(made);
        }
        Ok(records)
    }

    /// Asks a runtool what its tests need, without giving it a class, and copies that into `kept`.
    pub fn ask_classpath(
        &self,
        subject: Subject,
        kept: &Utf8Path,
        resources: &RunResources,
    ) -> Result<Vec<Utf8PathBuf>, Error> {
        let task = Task::new(subject, kept, 1, 0);
        let job = self.generate(&task, &[], resources)?;
        let refuse = |problem| {
            let runtool = self.setup.folder.dir.join("runtool");
            let problem = format!("asked for its tests' class path, {problem}");
            Error::input(runtool, problem)
        };
        if job.log.ending() != Ending::Ok {
            let errors = job.log.errors.text();
            let last_line = errors.lines().last();
            let said = last_line.map(|line| format!(" (it said: {line:.300})"));
            let detail = job.log.detail().unwrap_or_default();
            return Err(refuse(detail + &said.unwrap_or_default()));
        }
        // Measuring without an entry would blame the tool for tests that no longer compile.
        let resolved = classpath::resolve(&job.view, &job.log.classpath);
        if let Some(gone) = resolved.missing.first() {
            let problem = format!("it names {gone}, which does not exist; put it back");
            return Err(refuse(problem));
        }
        let mut collector = self.setup.classpath_collector(kept.to_owned());
        let entries = classpath::keep(&job.view, &resolved, &mut collector, None)?;
        Ok(entries.into_iter().map(|entry| kept.join(entry)).collect())
    }

    /// One call of the driver. Nothing is stored yet.
    fn generate<'j>(
        &'j self,
        first: &'j Task,
        tasks: &'j [Task],
        resources: &'j RunResources,
    ) -> Result<Job<'j>, Error> {
        let mut job = Job::begin(&self.setup, first, tasks, resources, self.listener)?;
        let result = self.driver.generate(&mut job);
        job.end(result)?;
        Ok(job)
    }
}
