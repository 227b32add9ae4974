//! One repetition. Compiling, generating and measuring take turns, so that neither of the others
//! slows a tool down.

use std::num::NonZeroUsize;
use std::sync::{Once, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::campaign::resolve::SingleTool;
use tiltyard_contest::steps::{seeds, warnings};
use tiltyard_driver::parallel::stage;
use tiltyard_driver::{
    DrivenTool, RunResources, RunScheduler, Subject, Task, ToolRunner, suite_of,
};
use tiltyard_files as files;
use tiltyard_results::layout::{ERRORS, STAGING_PREFIX, TESTS};
use tiltyard_results::{Ending, Event, Generation, Progress, StagingDir, Summary};

use super::ending::OutputPatterns;
use super::plan::Plan;
use super::record::{RunFiles, RunRecord};
use crate::error::unless_interrupted;
use crate::finding::Finding;
use crate::project::{Isolated, Project, Snippet};
use crate::{Error, Verdict, values};

/// In a run's folder: the tool's tests, with those made of its inputs.
const WITH_INPUTS: &str = "tests";

/// A snippet that the tool is to run on, in every repetition.
pub(super) struct PlannedSnippet<'a> {
    pub(super) snippet: &'a Snippet,
    /// The facts that its records must have.
    pub(super) expected: RunRecord,
    /// Whether it needs a newer Java than the tool supports.
    pub(super) is_too_new: bool,
    /// Set once it has been compiled alone.
    pub(super) isolated: OnceLock<Result<Isolated, String>>,
}

impl PlannedSnippet<'_> {
    fn isolated(&self) -> Result<&Isolated, Error> {
        match self.isolated.get() {
            Some(Ok(isolated)) => Ok(isolated),
            Some(Err(cause)) => Err(Error::Refused(cause.clone())),
            None => Err(Error::Refused("it has not been compiled".into())),
        }
    }
}

pub(super) struct SnippetRunner<'a> {
    plan: &'a Plan,
    project: &'a Project,
    out: &'a Utf8Path,
    tool: DrivenTool,
    patterns: OutputPatterns,
    /// The tool's copies of the snippets and of the libraries, in a folder that it cannot list.
    staging: StagingDir,
    libraries: Utf8PathBuf,
    jobs: NonZeroUsize,
    scheduler: RunScheduler<'a>,
    warned: Once,
    progress: Progress<'a>,
}

/// A run that lacks its verdict.
type OpenRun<'a> = (&'a PlannedSnippet<'a>, RunFiles);

impl<'a> SnippetRunner<'a> {
    pub(super) fn open(
        plan: &'a Plan,
        chosen: &SingleTool,
        project: &'a Project,
        out: &'a Utf8Path,
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        let tool = chosen.tool.clone();
        let staging = StagingDir::new(out)?;
        let libraries = staging.dir("lib")?;
        files::copy(&project.libraries.dir, &libraries)?;
        let fitting = || RunScheduler::jobs_that_fit(&tool.settings);
        let jobs = plan.options.jobs.unwrap_or_else(fitting);
        Ok(Self {
            scheduler: RunScheduler::new(jobs, tool.settings.cores, plan.oversubscribe, progress)?,
            patterns: OutputPatterns::new(&chosen.symptoms)?,
            warned: Once::new(),
            plan,
            project,
            out,
            tool,
            staging,
            libraries,
            jobs,
            progress,
        })
    }

    /// Gives each case that lacks one a verdict in the folder `dir`. A run that was judged by
    /// other rules is judged again.
    pub(super) fn repeat(
        &self,
        cases: &[PlannedSnippet<'_>],
        dir: &Utf8Path,
        number: u32,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        let mut open = Vec::new();
        for case in cases {
            let stored = RunFiles::new(dir, case.snippet);
            if let Some(record) = stored.read()?.filter(|record| record.finding.is_some()) {
                if record.judging == case.expected.judging
                    && (case.is_too_new || stored.is_generated())
                {
                    summary.skipped += 1;
                    continue;
                }
                stored.write(&case.expected, None)?;
            }
            open.push((case, stored));
        }
        let jobs = self.plan.options.measuring_jobs();
        let progress = self.progress;

        let fresh = open.iter().map(|(case, _)| *case);
        let fresh =
            Vec::from_iter(fresh.filter(|it| !it.is_too_new && it.isolated.get().is_none()));
        let isolate = |case: &&PlannedSnippet<'_>| -> Result<_, Error> {
            let isolated = unless_interrupted(self.project.isolate(case.snippet))?;
            Ok((drop(case.isolated.set(isolated)), None))
        };
        let name = |case: &&PlannedSnippet<'_>| case.snippet.id.clone();
        stage("isolating snippets", &fresh, jobs, progress, name, isolate)?;

        let is_due =
            |(case, stored): &&OpenRun<'_>| case.isolated().is_ok() && !stored.is_generated();
        self.generate(&Vec::from_iter(open.iter().filter(is_due)), number)?;

        let judge = |(case, stored): &OpenRun<'_>| -> Result<_, Error> {
            match unless_interrupted(self.finding(case, stored))? {
                Ok((finding, warning)) => {
                    stored.write(&case.expected, Some(finding))?;
                    Ok((true, warning))
                }
                Err(cause) => Ok((false, Some(format!("not measured: {cause}")))),
            }
        };
        let title = format!("measuring run {number}");
        let judged = stage(&title, &open, jobs, progress, snippet_id, judge)?;
        summary.finished += judged.iter().filter(|&&judged| judged).count();
        summary.unmeasured += judged.iter().filter(|&&judged| !judged).count();
        Ok(())
    }

    fn generate(&self, due: &[&OpenRun<'_>], number: u32) -> Result<(), Error> {
        if due.is_empty() {
            return Ok(());
        }
        let Self {
            tool,
            project,
            progress,
            ..
        } = self;
        self.warned.call_once(|| {
            warnings::about_machine(&tool.settings, self.jobs.get(), self.out, *progress);
            warnings::about_load(*progress);
        });
        let hidden = project.hidden_paths(tool, self.out)?;
        let runner = ToolRunner::open(tool, self.out, *progress)?.hiding(&hidden);
        let title = format!("generating run {number} with {}", tool.name);
        progress(Event::Stage(&title, due.len()));
        let tool_of = |_| (tool.name.as_str(), &tool.settings);
        self.scheduler.run_all(due, tool_of, |run, resources| {
            let id = snippet_id(run);
            progress(Event::Started(&id));
            let warning = self.generate_one(&runner, run, number, resources)?;
            progress(Event::Finished(&id, warning.as_deref()));
            Ok::<_, Error>(())
        })?;
        Ok(())
    }

    /// Makes one run, and returns a warning if the tool failed. That is told at once: measuring
    /// may be an hour away, and the tool at fault everywhere.
    fn generate_one(
        &self,
        runner: &ToolRunner<'_>,
        (case, stored): &OpenRun<'_>,
        number: u32,
        resources: &RunResources,
    ) -> Result<Option<String>, Error> {
        let project = self.project;
        let snippet = case.snippet;
        let dir = self.staging.dir(&snippet.id)?;
        let subject = self.subject(snippet, &dir);
        project.write_for_tool(snippet, case.isolated()?, &subject.src, &subject.bin)?;
        stored.write(&case.expected, None)?;
        let seed = seeds::seed(self.plan.seed, &snippet.id, number);
        let mut task = Task::new(subject, &stored.run, self.plan.budget, seed);
        task.natives = project.libraries.natives();
        let made = runner.run(&[task], resources)?;
        files::remove(&dir)?;
        let Some(record) = made.first() else {
            return Ok(None);
        };
        let release = project.release(snippet);
        let verdict = self.patterns.verdict(record, &stored.run, release)?;
        let failure = verdict.filter(|(verdict, _)| {
            *verdict != Verdict::NotAvailable || record.ending == Ending::Unavailable
        });
        Ok(failure
            .map(|(verdict, reason)| format!("{verdict}: {reason}; see {}/{ERRORS}", stored.run)))
    }

    fn subject(&self, snippet: &Snippet, dir: &Utf8Path) -> Subject {
        Subject::new(
            &snippet.class,
            &dir.join("src"),
            &dir.join("classes"),
            &self.project.libraries.classpath(&self.libraries),
        )
    }

    /// Judges a run. Returns its finding, and a warning if something in its tests was refused.
    fn finding(
        &self,
        case: &PlannedSnippet<'_>,
        stored: &RunFiles,
    ) -> Result<(Finding, Option<String>), Error> {
        let project = self.project;
        let snippet = case.snippet;
        let unmeasured =
            |verdict, reason| Finding::new(snippet, verdict, Some(reason), project.code(snippet));
        let too_new = || {
            let reason = format!("the tool does not support Java {}", snippet.java);
            unmeasured(Verdict::NotAvailable, reason)
        };
        if case.is_too_new {
            return Ok((too_new(), None));
        }
        let isolated = case.isolated()?;
        let record = Generation::read(&stored.run)?.ok_or_else(|| {
            Error::Refused(format!(
                "{} has lost its record; pass --redo {}",
                stored.run, snippet.id
            ))
        })?;
        let mut subject = self.subject(snippet, self.out);
        subject.classpath = project.classpath(isolated);
        let mut suite = suite_of(&record, &stored.run, &subject, Some(&self.tool))?;
        // A tool may name the copies that it was given, which are gone.
        let staging = self.out.join(STAGING_PREFIX);
        suite
            .classpath
            .retain(|entry| !entry.as_str().starts_with(staging.as_str()));
        let release = project.release(snippet);
        let mut warning = None;
        let mut finding = match self.patterns.verdict(&record, &stored.run, release)? {
            // The tool is one that brings an older JDK of its own, as EvoSuite 1.0 does.
            _ if project.measurer.jdk_for(&suite.classpath)?.feature() < release => too_new(),
            Some((verdict, reason)) => unmeasured(verdict, reason),
            None => {
                let inputs = stored.run.join(TESTS).join(values::FILE);
                let mut refused = Vec::new();
                if inputs.is_file() {
                    suite.dir = stored.run.join(WITH_INPUTS);
                    suite.executor = None;
                    files::remove(&suite.dir)?;
                    files::copy(&stored.run.join(TESTS), &suite.dir)?;
                    refused = values::write_tests(snippet, &inputs, &suite.dir)?;
                }
                let (mut finding, failures) = project.measure(snippet, isolated, &suite, &[])?;
                for remark in refused {
                    finding.remark(remark);
                }
                warning = finding.remarks.first().cloned();
                for failure in failures {
                    finding.remark(format!("{} failed: {}", failure.test, failure.reason));
                }
                finding
            }
        };
        finding.duration_ms =
            (record.ending != Ending::Unavailable).then_some(record.generation_ms);
        Ok((finding, warning))
    }
}

fn snippet_id((case, _): &OpenRun<'_>) -> String {
    case.snippet.id.clone()
}
