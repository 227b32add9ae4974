//! One repetition: compiling, generating and measuring, so that none competes with a tool's clock.

use std::num::NonZeroUsize;
use std::sync::{Once, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::campaign::Entry;
use tiltyard_contest::{Progress, Summary, compute, generate};
use tiltyard_driver::layout::{ERRORS, TESTS};
use tiltyard_driver::{
    Ending, Entrant, Generation, Queue, Seating, Staging, Subject, Task, Tool, Turn,
};
use tiltyard_files as files;

use super::Plan;
use super::judge::Judge;
use super::ledger::{Record, Slot};
use crate::finding::Finding;
use crate::options::{spare, stage};
use crate::project::{Isolated, Project, Snippet};
use crate::{Error, Verdict, values};

/// In a run's folder: the tool's tests, with those made of its inputs.
const WITH_INPUTS: &str = "tests";
const NATIVE_PATH: &str = "LD_LIBRARY_PATH";

/// A snippet, through all repetitions.
pub(super) struct Case<'a> {
    pub(super) snippet: &'a Snippet,
    pub(super) terms: Record,
    /// Whether it needs a newer Java than the tool supports.
    is_beyond: bool,
    isolated: OnceLock<Result<Isolated, String>>,
}

impl<'a> Case<'a> {
    pub(super) fn new(snippet: &'a Snippet, terms: Record, is_beyond: bool) -> Self {
        Self {
            snippet,
            terms,
            is_beyond,
            isolated: OnceLock::new(),
        }
    }

    fn isolated(&self) -> Result<&Isolated, Error> {
        let compiled = self
            .isolated
            .get()
            .ok_or("it has not been compiled")
            .map_err(String::from);
        compiled
            .and_then(|result| result.as_ref().map_err(String::clone))
            .map_err(Error::Refused)
    }
}

pub(super) struct Bench<'a> {
    plan: &'a Plan,
    project: &'a Project,
    out: &'a Utf8Path,
    tool: Tool,
    judge: Judge,
    /// The tool's copies of the snippets and of the libraries, in a folder that it cannot list.
    staging: Staging,
    libraries: Utf8PathBuf,
    seats: NonZeroUsize,
    seating: Seating,
    warned: Once,
    progress: Progress<'a>,
}

type Piece<'a> = (&'a Case<'a>, Slot);

impl<'a> Bench<'a> {
    pub(super) fn open(
        plan: &'a Plan,
        entry: &Entry,
        project: &'a Project,
        out: &'a Utf8Path,
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        let (mut tool, staging) = (entry.tool.clone(), Staging::new(out)?);
        let libraries = staging.dir("lib")?;
        files::copy(&project.libraries.dir, &libraries)?;
        if let Some(natives) = project
            .libraries
            .natives(&libraries)
            .filter(|dir| dir.is_dir())
        {
            let own = tool
                .settings
                .env
                .get(NATIVE_PATH)
                .map_or(String::new(), |own| format!("{own}:"));
            tool.settings
                .env
                .insert(NATIVE_PATH.into(), own + natives.as_str());
            tool.settings.mounts.push(natives);
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let fitting = NonZeroUsize::new(cores / tool.settings.cores).unwrap_or(NonZeroUsize::MIN);
        let room = compute::jobs_that_fit(tool.settings.limits.memory_bytes.unwrap_or(1));
        let seats = plan.options.jobs.unwrap_or(fitting.min(room));
        Ok(Self {
            seating: Seating::new(seats, tool.settings.cores, plan.oversubscribe)?,
            judge: Judge::new(&entry.symptoms)?,
            warned: Once::new(),
            plan,
            project,
            out,
            tool,
            staging,
            libraries,
            seats,
            progress,
        })
    }

    /// Gives each case that lacks one a verdict in the folder `dir`. A run that was judged by
    /// other rules is judged again.
    pub(super) fn repeat(
        &self,
        cases: &[Case<'_>],
        dir: &Utf8Path,
        number: u32,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        let mut open = Vec::new();
        for (case, slot) in cases
            .iter()
            .map(|case| (case, Slot::new(dir, case.snippet)))
        {
            match slot.read()?.filter(|record| record.finding.is_some()) {
                Some(record)
                    if record.judging == case.terms.judging
                        && (case.is_beyond || slot.is_generated()) =>
                {
                    summary.skipped += 1
                }
                Some(_) => open.push(slot.write(&case.terms, None).map(|()| (case, slot))?),
                None => open.push((case, slot)),
            }
        }
        let measuring = (self.plan.options.measuring_jobs(), self.progress);
        let fresh = Vec::from_iter(
            open.iter()
                .filter(|(case, _)| !case.is_beyond && case.isolated.get().is_none()),
        );
        stage(
            "isolating snippets",
            &fresh,
            measuring,
            |piece| name(piece),
            |(case, _)| {
                let isolated = spare(self.project.isolate(case.snippet))?;
                Ok((drop(case.isolated.set(isolated)), None))
            },
        )?;
        let due = open
            .iter()
            .filter(|(case, slot)| case.isolated().is_ok() && !slot.is_generated());
        self.generate(&Vec::from_iter(due), number)?;
        let judged = stage(
            &format!("measuring run {number}"),
            &open,
            measuring,
            name,
            |(case, slot)| {
                Ok(match spare(self.find(case, slot))? {
                    Ok((finding, surprise)) => (
                        slot.write(&case.terms, Some(finding)).map(|()| true)?,
                        surprise,
                    ),
                    Err(cause) => (false, Some(format!("not measured: {cause}"))),
                })
            },
        )?;
        summary.finished += judged.iter().filter(|&&judged| judged).count();
        summary.unmeasured += judged.iter().filter(|&&judged| !judged).count();
        Ok(())
    }

    fn generate(&self, due: &[&Piece<'_>], number: u32) -> Result<(), Error> {
        let (
            Self {
                tool,
                project,
                progress,
                ..
            },
            false,
        ) = (self, due.is_empty())
        else {
            return Ok(());
        };
        self.warned.call_once(|| {
            generate::about_machine(&tool.settings, self.seats.get(), self.out, *progress);
            generate::about_load(*progress);
        });
        let entrant =
            Entrant::open(tool, self.out, *progress)?.hiding(&project.secrets(tool, self.out)?);
        let queue = Queue::new(due.iter().map(|_| (&tool.name[..], &tool.settings)))?;
        let title = format!("generating run {number} with {}", tool.name);
        stage(
            &title,
            due,
            (self.seats, *progress),
            |piece| name(piece),
            |(case @ Case { snippet, .. }, slot)| {
                let ticket = queue.take();
                let cores = self.seating.seat(*progress)?;
                let dir = self.staging.dir(&snippet.id)?;
                let subject = self.subject(snippet, &dir);
                project.hand_over(snippet, case.isolated()?, [&subject.src, &subject.bin])?;
                slot.write(&case.terms, None)?;
                let mut turn = Turn::new(self.plan.budget, &cores);
                (turn.gpus, turn.progress) = (
                    ticket.as_ref().map_or(&[][..], |ticket| &ticket.gpus),
                    *progress,
                );
                let made = entrant.run(
                    &[Task::new(
                        subject,
                        &slot.run,
                        generate::seed(self.plan.seed, &snippet.id, number),
                    )],
                    turn,
                )?;
                // Told at once: measuring may be an hour away, and the tool at fault everywhere.
                let mut surprise = None;
                for record in &made {
                    let early = self
                        .judge
                        .verdict(record, &slot.run, project.release(snippet))?;
                    let failure = early.filter(|(verdict, _)| {
                        *verdict != Verdict::NotAvailable || record.ending == Ending::Unavailable
                    });
                    surprise = failure.map(|(verdict, reason)| {
                        format!("{verdict}: {reason}; see {}/{ERRORS}", slot.run)
                    });
                }
                Ok((files::remove(&dir)?, surprise))
            },
        )
        .map(drop)
    }

    fn subject(&self, snippet: &Snippet, dir: &Utf8Path) -> Subject {
        Subject::new(
            &snippet.class,
            &dir.join("src"),
            &dir.join("classes"),
            &self.project.libraries.classpath(&self.libraries),
        )
    }

    /// With what the user would not expect.
    fn find(&self, case: &Case<'_>, slot: &Slot) -> Result<(Finding, Option<String>), Error> {
        let (Self { project, .. }, snippet) = (self, case.snippet);
        let bare =
            |verdict, reason| Finding::bare(snippet, verdict, Some(reason), project.code(snippet));
        let too_new = || {
            bare(
                Verdict::NotAvailable,
                format!("the tool does not support Java {}", snippet.java),
            )
        };
        if case.is_beyond {
            return Ok((too_new(), None));
        }
        let isolated = case.isolated()?;
        let record = Generation::read(&slot.run)?.ok_or_else(|| {
            Error::Refused(format!(
                "{} has lost its record; pass --redo {}",
                slot.run, snippet.id
            ))
        })?;
        let mut subject = self.subject(snippet, self.out);
        subject.classpath = project.classpath(isolated);
        let mut suite = record.suite(&slot.run, &subject, Some(&self.tool))?;
        // A tool may name the copies that it was given, which are gone.
        suite.classpath.retain(|entry| {
            !entry
                .strip_prefix(self.out)
                .is_ok_and(|rest| rest.as_str().starts_with(".staging-"))
        });
        let (release, mut surprise) = (project.release(snippet), None);
        let mut finding = match self.judge.verdict(&record, &slot.run, release)? {
            // The tool is one that brings an older JDK of its own, as EvoSuite 1.0 does.
            _ if project.lab.jdk_for(&suite.classpath)?.feature() < release => too_new(),
            Some((verdict, reason)) => bare(verdict, reason),
            None => {
                let (inputs, mut refused) = (slot.run.join(TESTS).join(values::FILE), Vec::new());
                if inputs.is_file() {
                    (suite.dir, suite.executor) = (slot.run.join(WITH_INPUTS), None);
                    files::remove(&suite.dir)?;
                    files::copy(&slot.run.join(TESTS), &suite.dir)?;
                    refused = values::write_tests(snippet, &inputs, &suite.dir)?;
                }
                let (mut finding, failures) = project.measure(snippet, isolated, &suite, &[])?;
                refused
                    .into_iter()
                    .for_each(|remark| finding.remark(remark));
                surprise = finding.remarks.first().cloned();
                failures.iter().for_each(|failure| {
                    finding.remark(format!("{} failed: {}", failure.test, failure.reason))
                });
                finding
            }
        };
        finding.duration_ms =
            (record.ending != Ending::Unavailable).then_some(record.generation_ms);
        Ok((finding, surprise))
    }
}

fn name((case, _): &Piece<'_>) -> String {
    case.snippet.id.clone()
}
