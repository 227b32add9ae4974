//! Setting up a job before its driver is called, and settling its ending afterwards.

use std::time::{Duration, Instant};

use tiltyard_results::{Ending, Late, StagingDir};

use super::api::{ClassOutput, Job};
use super::run_log::{LogListener, LogSource, RunLog};
use super::tool_setup::ToolSetup;
use crate::feedback::Feedback;
use crate::view::inputs::RunInputs;
use crate::{Error, RunResources, Task};

impl<'a> Job<'a> {
    /// Prepares the view and the sandbox, and starts the clock. `task` is the first of `tasks`,
    /// unless the tool is to get no class at all.
    pub(crate) fn begin(
        setup: &'a ToolSetup<'a>,
        task: &'a Task,
        tasks: &'a [Task],
        resources: &'a RunResources,
        listener: LogListener<'a>,
    ) -> Result<Self, Error> {
        let staging = StagingDir::new(&setup.folder.results)?;
        // Copying on the run's own cores cannot slow down a tool that runs beside it.
        let (mut view, inputs) = resources.cores.confine(|| {
            let mut view = setup.view()?;
            view.hide(task.subject.real_hidden())?;
            RunInputs::place(task, &view).map(|inputs| (view, inputs))
        })?;
        let containment = setup.containment(&view, &task.subject, &inputs, resources)?;
        view.access = containment.access();
        // Its thread and its JVMs inherit the run's cores.
        let open = |settings| {
            resources.cores.confine(|| {
                Feedback::open(
                    settings,
                    setup.tool,
                    task,
                    &view,
                    &setup.secrets.mask,
                    setup.out_of_sight()?,
                    resources,
                )
            })
        };
        let feedback = setup
            .tool
            .settings
            .feedback
            .as_ref()
            .filter(|_| !tasks.is_empty())
            .map(open)
            .transpose()?;
        Ok(Self {
            log: RunLog::open(setup.tool.settings.output_bytes, &setup.secrets, listener),
            enforcement: containment.enforcement(),
            preparation: Duration::ZERO,
            outputs: Vec::new(),
            started: Instant::now(),
            has_conversed: false,
            feedback,
            feedback_use: None,
            setup,
            view,
            task,
            tasks,
            resources,
            staging,
            inputs,
        })
    }

    /// Records how the job ended, given what its driver returned.
    pub(crate) fn end(&mut self, result: Result<(), Error>) -> Result<(), Error> {
        let time = self.started.elapsed();
        self.feedback_use = self.feedback.take().map(|mut feedback| feedback.close());
        if tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted);
        }
        let failure = match result {
            Ok(()) if !self.has_conversed && time > self.limit() => Some(self.timeout()),
            Ok(()) => None,
            Err(Error::Tool(reason)) => Some((Ending::Crash, reason)),
            Err(ours) => return Err(ours),
        };
        let failure = self.log.failure.take().or(failure);
        let mask = self.log.log_mask;
        self.log.failure = failure.map(|(ending, detail)| (ending, mask.text(&detail)));
        let last_line = self.log.detail().unwrap_or(Ending::Ok.name().into());
        self.log.note(LogSource::Ending, &last_line);
        // A conversation has recorded its classes one by one. Commands have just this one.
        if self.outputs.is_empty() && !self.tasks.is_empty() {
            self.outputs.push(ClassOutput {
                collector: self.setup.collector(self.staging.dir(self.task.name())?),
                time: match self.tool().settings.late {
                    // Our own delay in noticing the end of the budget must not scale the score.
                    Late::Ignore => time.min(self.limit()),
                    Late::Scale => time,
                },
                has_tests: false,
                usage: None,
            });
        }
        if !self.view.is_whole && !self.log.classpath.is_empty() {
            self.mount_overlay()?;
        }
        Ok(())
    }
}
