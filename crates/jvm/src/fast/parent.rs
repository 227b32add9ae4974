//! A warm JVM that forks a child for each run of the tests. `Parent.java` is the other side.

use std::collections::HashMap;
use std::fmt::Display;

use camino::Utf8PathBuf;

use super::Setback;
use super::lending::Lender;
use super::skipping::Guarded;
use super::snapshot::Snapshot;
use crate::Error;
use crate::link::{Heard, Link, START_LIMIT, garbled, number};
use crate::load::Attempt;
use crate::run::{Reader, Run, Stop, Until};
use crate::target::Version;
use crate::test_dirs::TestDirs;
use crate::trial::{ClassPath, Test, Trial};

/// What a child's run is for; see `ChildExecution.java`.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    AllFailures,
    FirstFailure,
    ListClasses,
    RecordParts,
    Lead,
}

impl Purpose {
    pub(super) fn of(until: Until<'_>) -> Self {
        match until.first_fault {
            true => Self::FirstFailure,
            false => Self::AllFailures,
        }
    }

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::AllFailures => "ALL_FAILURES",
            Self::FirstFailure => "FIRST_FAILURE",
            Self::ListClasses => "LIST_CLASSES",
            Self::RecordParts => "RECORD_PARTS",
            Self::Lead => "LEAD",
        }
    }
}

/// What a child is to run, and how.
#[derive(Clone, Copy)]
pub(super) struct Order<'a> {
    pub(super) tests: &'a [Test],
    pub(super) purpose: Purpose,
    pub(super) version: Version,
    /// If given, these classes stand in for the version.
    pub(super) guarded: Option<&'a Guarded>,
    /// Classes for Mockito to get ready before the tests begin.
    pub(super) mocked: &'a [String],
    /// Classes to load before the tests begin.
    pub(super) loaded: &'a [String],
}

impl<'a> Order<'a> {
    pub(super) fn new(tests: &'a [Test], purpose: Purpose, version: Version) -> Self {
        Self {
            tests,
            purpose,
            version,
            guarded: None,
            mocked: &[],
            loaded: &[],
        }
    }
}

pub(super) struct Parent {
    // Before the folders, so that the JVM is gone when they are removed.
    pub(super) link: Link,
    dirs: TestDirs,
    /// What it was started with, which every suite that it serves has on its class path.
    libraries: ClassPath,
    lender: Lender,
    /// The tests' folders as every run must find them.
    pub(super) folders: Snapshot,
    /// False from a fork until the child is gone, and for good if anything goes wrong meanwhile.
    pub(super) is_idle: bool,
}

impl Parent {
    pub(super) fn start(trial: &Trial<'_>, libraries: &[Utf8PathBuf]) -> Result<Self, Setback> {
        let toolkit = trial.measurer.toolkit();
        let Some(library) = toolkit.fork_library() else {
            return Err(Setback::Fallback(
                "a JVM can be forked on x86-64 only".into(),
            ));
        };
        let dirs = TestDirs::new(trial.measurer)?;
        let libraries = ClassPath::new(trial.measurer, libraries.to_vec())?;
        let command = dirs
            .command(trial, &libraries, "tiltyard.fast.Parent")
            .arg(library)
            .args(&trial.frameworks);
        let mut parent = Self {
            link: Link::start(&command)?,
            lender: Lender::new(trial, dirs.path("lent")),
            dirs,
            libraries,
            folders: Snapshot::default(),
            is_idle: true,
        };
        parent.answer("ready")?;
        parent.folders = Snapshot::first(parent.dirs.writable(), None).map_err(unrestorable)?;
        Ok(parent)
    }

    /// Makes it ready for a suite, and says whether it is now as if it had been started for that
    /// suite. `libraries` are the suite's entries that it was started with, or with copies of.
    pub(super) fn admit(
        &mut self,
        trial: &Trial<'_>,
        libraries: &[Utf8PathBuf],
    ) -> Result<bool, Setback> {
        let entries = &trial.classpath.entries;
        let added = Vec::from_iter(entries.iter().filter(|it| !libraries.contains(it)));
        let Some(lent) = self.lender.lend(trial, &added)? else {
            return Ok(false);
        };
        let theirs = libraries.iter().chain(added.iter().copied());
        let own =
            HashMap::<_, _>::from_iter(theirs.zip(self.libraries.entries.iter().chain(&lent)));
        let mut all = ClassPath::new(
            trial.measurer,
            entries.iter().map(|it| own[it].clone()).collect(),
        )?;
        if !all.entries.iter().all(|entry| entry.exists()) {
            return Ok(false);
        }
        if all.pathing.is_some() {
            let jar = self.dirs.path("lent/classpath.jar");
            tiltyard_files::copy(all.joined.as_str().into(), &jar).map_err(Error::from)?;
            all.joined = jar.into();
        }
        self.is_idle = false;
        self.dirs.fill_slot(trial, Version::Untouched)?;
        let replaced = trial
            .target
            .classes()
            .map(|it| it.replace('.', "/") + ".class");
        let classpath = self.dirs.classpath(trial.measurer, &all);
        let request = format!("switch\t{classpath}\t{}", added.len());
        self.link
            .send(&(request + &fields(lent) + &fields(replaced)));
        let is_admitted = self.answer("switched")? == "true";
        if is_admitted {
            self.folders.forget_below(&self.dirs.work());
            self.folders.restore().map_err(unrestorable)?;
            self.dirs.fill_work(trial)?;
            let copied = trial.files().map(|files| (self.dirs.work(), files));
            self.folders = Snapshot::first(self.dirs.writable(), copied).map_err(unrestorable)?;
        }
        self.is_idle = true;
        Ok(is_admitted)
    }

    /// Loads classes of the JDK, so that no child has to.
    pub(super) fn load<'n>(
        &mut self,
        classes: impl Iterator<Item = &'n str>,
    ) -> Result<(), Setback> {
        self.is_idle = false;
        self.link.send(&format!("load{}", fields(classes)));
        self.answer("ready")?;
        self.is_idle = true;
        Ok(())
    }

    /// Runs the tests from their start, in a child.
    pub(super) fn run(
        &mut self,
        trial: &Trial<'_>,
        order: Order<'_>,
        until: Until<'_>,
        attempt: Attempt,
    ) -> Result<Run, Setback> {
        let child = self.fork(trial, order, attempt)?;
        let run = self.follow(child, Reader::new(trial, order.tests, until, attempt))?;
        self.is_idle = true;
        Ok(run)
    }

    /// Starts a child, and returns its process id.
    pub(super) fn fork(
        &mut self,
        trial: &Trial<'_>,
        order: Order<'_>,
        attempt: Attempt,
    ) -> Result<i32, Setback> {
        self.is_idle = false;
        self.folders.restore().map_err(unrestorable)?;
        self.dirs.list(order.tests)?;
        let mut record = Utf8PathBuf::new();
        match order.guarded {
            Some(guarded) => {
                self.dirs.fill_slot_from(guarded.dir.path())?;
                record = self.dirs.hand_over("parts", &guarded.record())?;
            }
            None => self.dirs.fill_slot(trial, order.version)?,
        }
        let arguments = [
            order.purpose.word().into(),
            trial.target.mutants().len().to_string(),
            attempt.patience.to_string(),
            record.into(),
            order.mocked.join(";"),
            order.loaded.join(";"),
        ];
        self.ask_for_child(&format!("run{}", fields(arguments)))
    }

    /// Sends a request that makes the parent or a leader fork, and returns the child's process id.
    pub(super) fn ask_for_child(&mut self, request: &str) -> Result<i32, Setback> {
        self.link.send(request);
        let child = number(&self.answer("born")?)?;
        self.link.watch(child);
        Ok(child)
    }

    /// Follows a child until it is gone.
    pub(super) fn follow(&mut self, child: i32, mut reader: Reader<'_>) -> Result<Run, Setback> {
        let stop = reader.follow(&mut self.link)?;
        let ends_itself = match stop {
            Stop::Done | Stop::Endless => true,
            Stop::Fault => !reader.run.faults.iter().any(|it| it.is_late),
            // No test has run in it, so that says nothing about the suite or the mutant.
            Stop::Late if !reader.has_begun() => {
                return Err(Setback::Fallback("a forked JVM does not start".into()));
            }
            Stop::Late | Stop::Down(_) | Stop::Paused => false,
            Stop::Ended { left_processes } => {
                refuse_processes(left_processes)?;
                return Ok(reader.finish(stop)?);
            }
            Stop::Gone(_) | Stop::Killed(_) => {
                return Err(Setback::Fallback("the JVM ends".into()));
            }
        };
        if !ends_itself {
            self.link.kill(child);
        }
        self.await_end()?;
        Ok(reader.finish(stop)?)
    }

    /// Passes over what a child still says, until the process that forked it reports its end.
    pub(super) fn await_end(&mut self) -> Result<(), Setback> {
        loop {
            if let Some(left_processes) = self.line()?.strip_prefix("ended\t") {
                return refuse_processes(left_processes == "true");
            }
        }
    }

    /// The rest of the next line, which should begin with this word.
    fn answer(&mut self, expected: &str) -> Result<String, Setback> {
        let line = self.line()?;
        match line.split_once('\t').unwrap_or((&line, "")) {
            (word, rest) if word == expected => Ok(rest.into()),
            ("refused", reason) => Err(Setback::Fallback(reason.into())),
            ("error", reason) => Err(Setback::Fallback(format!("no JVM to fork: {reason}"))),
            ("", _) => Err(Setback::Fallback("a forked JVM does not start".into())),
            _ => Err(garbled(&line).into()),
        }
    }

    fn line(&mut self) -> Result<String, Setback> {
        match self.link.listen(START_LIMIT)? {
            Heard::Line(line) => Ok(line),
            Heard::Silence => Err(Setback::Fallback("a forked JVM does not answer".into())),
            Heard::Gone(_) | Heard::Killed(_) => Err(Setback::Fallback("the JVM ends".into())),
        }
    }
}

/// They could reach the next run, and only ending the parent is sure to end them.
fn refuse_processes(are_left: bool) -> Result<(), Setback> {
    match are_left {
        true => Err(Setback::Fallback("a test leaves a process running".into())),
        false => Ok(()),
    }
}

pub(super) fn unrestorable(cause: std::io::Error) -> Setback {
    Setback::Fallback(format!("the tests' folders cannot be put back: {cause}"))
}

pub(super) fn fields(values: impl IntoIterator<Item = impl Display>) -> String {
    String::from_iter(values.into_iter().map(|value| format!("\t{value}")))
}
