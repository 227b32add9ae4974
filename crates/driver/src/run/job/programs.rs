//! Starting a job's programs, contained and against the clock.

use std::time::{Duration, Instant};

use tiltyard_supervisor::{self as supervisor, Command, Containment, Process};

use super::{Answer, Job};
use crate::layout::TESTS;
use crate::run::account::{GLANCE, Voice, breach, grace};
use crate::run::conversation::Conversation;
use crate::run::usage::Usage;
use crate::{Ending, Error, Ran, queue, template};

impl Job<'_> {
    /// Runs a program in [`Job::dir`], behind the tool's wrapper. Both its streams go to the log.
    ///
    /// If it cannot start or reaches a limit, that is the run's ending and the error says so. Its
    /// exit status is for the driver to judge.
    pub fn run(&mut self, words: &[impl AsRef<str>]) -> Result<Ran, Error> {
        self.go_on()?;
        let settings = &self.tool().settings;
        let before = Instant::now();
        let words = self.tool().wrapped(words, self.dir(), self.turn.gpus);
        self.account.note(Voice::Command, &template::line(&words));
        let Some(mut process) = self.start(&words, Command::launch)? else {
            return Err(Error::tool(format_args!("cannot start {}", words[0])));
        };
        // Setting up its sandbox is our work.
        self.started += before.elapsed();
        let deadline = self.started + self.limit();
        let mut now = Instant::now();
        let mut ended = false;
        while !ended && now < deadline && !supervisor::interrupted() {
            ended = process.await_end(deadline.min(now + GLANCE))?;
            let before = std::mem::replace(&mut now, Instant::now());
            self.account.longest_absence = self.account.longest_absence.max(now - before);
        }
        let outcome = process.stop_over_budget(grace(settings.late))?;
        self.started += now.elapsed();
        let ran = Ran::of(&words[0], &outcome)?;
        self.account.charge(&outcome);
        let (ending, detail) = match outcome.ending {
            supervisor::Ending::OverLimit(limit) => breach(limit, &settings.limits),
            supervisor::Ending::OverBudget { .. } => self.timeout(),
            _ => return Ok(ran),
        };
        self.account.failure = Some((ending, detail.clone()));
        Err(Error::Tool(detail))
    }

    /// Takes a program through the runtool protocol, which ends the run. The time until its first
    /// `READY` is preparation. With `multi_class` it gets the subject's other classes too.
    pub fn converse(&mut self, words: &[impl AsRef<str>]) -> Result<(), Error> {
        self.go_on()?;
        self.has_conversed = true;
        let earlier = self.started.elapsed();
        let subject = self.subject();
        let words = self.tool().wrapped(words, self.dir(), self.turn.gpus);
        let process = self.start(&words, Command::start)?;
        let subject = tiltyard_protocol::Subject::new(
            subject.src.clone(),
            subject.bin.clone(),
            subject.classpath.clone(),
        );
        let entrant = self.entrant;
        let tasks = self.tasks;
        let turn = self.turn;
        let view = &self.view;
        let mut conversation = Conversation::start(
            process,
            &subject,
            tasks.len(),
            &entrant.tool.settings,
            &mut self.account,
        )?;
        self.preparation = earlier + conversation.prepare()?;
        for task in tasks {
            let time = conversation.challenge(&task.subject.class, turn.budget)?;
            let mut harvest = entrant.harvest(self.staging.dir(task.name())?);
            let mut usage = None;
            // At once, or a tool could say READY early and go on writing.
            let is_taken = conversation.if_answered(|| {
                turn.cores.confine(|| harvest.folder(&view.root, TESTS))?;
                if self.answers.len() + 1 < tasks.len() {
                    usage = Some(Usage::read(&view.root, &entrant.secrets.mask));
                    Usage::clear(&view.root);
                    view.empty_tests()?;
                }
                Ok(())
            })?;
            self.answers.push(Answer {
                harvest,
                time,
                is_taken,
                usage,
            });
            if !is_taken {
                break;
            }
        }
        conversation.end()
    }

    /// Mounts the overlay, if no program has, so that the tool's own files can be found in it.
    pub(super) fn mount(&mut self) -> Result<(), Error> {
        let words = ["/bin/sh", "-c", ":"].map(String::from);
        let process = self.start(&words, Command::launch)?;
        process
            .map(|process| process.finish(Duration::ZERO))
            .transpose()?;
        Ok(())
    }

    pub(in crate::run) fn containment(&self) -> Result<Containment, Error> {
        let tool = self.tool();
        let subject = self.subject();
        let secret = self.entrant.hidden.iter();
        let mut containment = secret.fold(
            tool.containment().cores(self.turn.cores.numbers()),
            Containment::hidden,
        );
        if !self.turn.gpus.is_empty() {
            containment = queue::device_files()
                .into_iter()
                .fold(containment, Containment::device);
        }
        let handed = self
            .given_classpath()
            .iter()
            .filter(|entry| !entry.starts_with(self.dir()));
        let readable = (self.entrant.paths_of(subject).into_iter())
            .chain(subject.without_hidden(&self.entrant.inferred))
            .chain(subject.without_hidden(&self.entrant.jars))
            .chain(handed.chain(&tool.settings.mounts).cloned());
        Ok(readable.fold(self.view.furnish(containment)?, Containment::read_only))
    }

    /// If the program cannot be started, the account says so.
    fn start(
        &mut self,
        words: &[String],
        how: fn(&Command) -> Result<Process, supervisor::Error>,
    ) -> Result<Option<Process>, Error> {
        self.view.look_away()?;
        let at = &self.view.at;
        let gpus = self.turn.gpus;
        let mut command = self.tool().command(words, at, [at, &self.view.tmp_at])?;
        let mut variables = self.inputs.variables();
        variables.push(("TILTYARD_SEED", self.seed().to_string()));
        variables.extend((!gpus.is_empty()).then(|| ("CUDA_VISIBLE_DEVICES", gpus.join(","))));
        for (name, value) in variables {
            command = command.env(name, value);
        }
        match how(&self
            .entrant
            .secrets
            .give(command)
            .contained(self.containment()?))
        {
            Ok(mut process) => {
                if let Some(overlay) = process.take_overlay() {
                    self.view.look_through(overlay);
                }
                Ok(Some(process))
            }
            Err(supervisor::Error::Unavailable { cause, .. }) => {
                let program = words[0].trim_start_matches("./");
                let detail = format!(
                    "cannot start {program}: {cause}; check its #! line, and that its line ends are LF"
                );
                self.account.failure = Some((Ending::Unavailable, detail));
                Ok(None)
            }
            Err(other) => Err(other.into()),
        }
    }
}
