//! Starting a job's programs, contained and against the clock.

use std::time::{Duration, Instant};
use tiltyard_results::Ending;
use tiltyard_results::layout::TESTS;
use tiltyard_supervisor::{self as supervisor, Command, Process};

use super::api::{ClassOutput, Job};
use super::conversation::Conversation;
use super::run_log::{CLOCK_CHECK, LogSource, grace, limit_ending};
use crate::view::usage::Usage;
use crate::{Error, Ran, template};

impl Job<'_> {
    /// Runs a program in [`Job::dir`], behind the tool's wrapper. Both its streams go to the log.
    ///
    /// If it cannot start or reaches a limit, that is the run's ending and the error says so. Its
    /// exit status is for the driver to judge.
    pub fn run(&mut self, words: &[impl AsRef<str>]) -> Result<Ran, Error> {
        self.ensure_running()?;
        let settings = &self.tool().settings;
        let before = Instant::now();
        let words = self.tool().wrapped(words, self.dir(), &self.resources.gpus);
        self.log.note(LogSource::Command, &template::line(&words));
        let Some(mut process) = self.start(&words, Command::launch)? else {
            return Err(Error::tool(format_args!("cannot start {}", words[0])));
        };
        // Setting up its sandbox is our work.
        self.started += before.elapsed();
        let deadline = self.started + self.limit();
        let mut now = Instant::now();
        let mut ended = false;
        while !ended && now < deadline && !supervisor::interrupted() {
            ended = process.await_end(deadline.min(now + CLOCK_CHECK))?;
            let before = std::mem::replace(&mut now, Instant::now());
            self.log.longest_absence = self.log.longest_absence.max(now - before);
        }
        let outcome = process.stop_over_budget(grace(settings.late))?;
        self.started += now.elapsed();
        let ran = Ran::of(&words[0], &outcome)?;
        self.log.add_process(&outcome);
        let (ending, detail) = match outcome.ending {
            supervisor::Ending::OverLimit(limit) => limit_ending(limit, &settings.limits),
            supervisor::Ending::OverBudget { .. } => self.timeout(),
            _ => return Ok(ran),
        };
        self.log.failure = Some((ending, detail.clone()));
        Err(Error::Tool(detail))
    }

    /// Takes a program through the runtool protocol, which ends the run. The time until its first
    /// `READY` is preparation. With `multi_class` it gets the subject's other classes too.
    pub fn converse(&mut self, words: &[impl AsRef<str>]) -> Result<(), Error> {
        self.ensure_running()?;
        self.has_conversed = true;
        let earlier = self.started.elapsed();
        let subject = self.subject();
        let words = self.tool().wrapped(words, self.dir(), &self.resources.gpus);
        let process = self.start(&words, Command::start)?;
        let subject = tiltyard_protocol::Subject::new(
            subject.src.clone(),
            subject.bin.clone(),
            subject.classpath.clone(),
        );
        let setup = self.setup;
        let tasks = self.tasks;
        let view = &self.view;
        let mut conversation = Conversation::start(
            process,
            &subject,
            tasks.len(),
            &setup.tool.settings,
            &mut self.log,
        )?;
        self.preparation = earlier + conversation.prepare()?;
        if let Some(feedback) = &self.feedback {
            feedback.use_classpath(conversation.classpath(), view, |dir| {
                setup.classpath_collector(dir)
            })?;
        }
        for task in tasks {
            let time = conversation.challenge(&task.subject.class, task.budget)?;
            let mut collector = setup.collector(self.staging.dir(task.name())?);
            let mut usage = None;
            // The tests are copied at once, or a tool could say READY early and go on writing.
            let has_tests = conversation.if_answered(|| {
                let cores = &self.resources.cores;
                cores.confine(|| collector.folder(&view.root, TESTS))?;
                if self.outputs.len() + 1 < tasks.len() {
                    usage = Some(Usage::read(&view.root, &setup.secrets.mask));
                    Usage::clear(&view.root);
                    view.empty_tests()?;
                }
                Ok(())
            })?;
            self.outputs.push(ClassOutput {
                collector,
                time,
                has_tests,
                usage,
            });
            if !has_tests {
                break;
            }
        }
        conversation.end()
    }

    /// Mounts the overlay, if no program has, so that the tool's own files can be found in it.
    pub(crate) fn mount_overlay(&mut self) -> Result<(), Error> {
        let words = ["/bin/sh", "-c", ":"].map(String::from);
        if let Some(process) = self.start(&words, Command::launch)? {
            process.finish(Duration::ZERO)?;
        }
        Ok(())
    }

    /// `None` if the program cannot be started. The log then says why.
    fn start(
        &mut self,
        words: &[String],
        spawn: fn(&Command) -> Result<Process, supervisor::Error>,
    ) -> Result<Option<Process>, Error> {
        self.view.release_overlay()?;
        let at = &self.view.at;
        let gpus = &self.resources.gpus;
        let mut command = self.tool().command(words, at, at, &self.view.tmp_at)?;
        command = self.inputs.announce(command, &self.tool().settings);
        command = command.env("TILTYARD_SEED", self.seed().to_string());
        if let Some(zone) = &self.subject().time_zone {
            command = command.env("TZ", zone);
        }
        if let Some(feedback) = &self.feedback {
            command = command.env("TILTYARD_FEEDBACK", &feedback.command);
        }
        if !gpus.is_empty() {
            command = command.env("CUDA_VISIBLE_DEVICES", gpus.join(","));
        }
        let command = self.setup.secrets.give(command);
        // Worked out for each process, so that results folders made since the last one are hidden too.
        let subject = self.subject();
        let containment =
            self.setup
                .containment(&self.view, subject, &self.inputs, self.resources)?;
        match spawn(&command.contained(containment)) {
            Ok(mut process) => {
                if let Some(overlay) = process.take_overlay() {
                    self.view.use_overlay(overlay);
                }
                if let Some(feedback) = &self.feedback {
                    feedback.use_classpath(&self.log.classpath, &self.view, |dir| {
                        self.setup.classpath_collector(dir)
                    })?;
                }
                Ok(Some(process))
            }
            Err(supervisor::Error::Unavailable { cause, .. }) => {
                let program = words[0].trim_start_matches("./");
                let detail = format!(
                    "cannot start {program}: {cause}; check its #! line, and that its line ends are LF"
                );
                self.log.failure = Some((Ending::Unavailable, detail));
                Ok(None)
            }
            Err(other) => Err(other.into()),
        }
    }
}
