//! A warm JVM that forks a child for each run of the tests. `Parent.java` is the other side.

use std::collections::HashMap;
use std::fmt::Display;

use camino::Utf8PathBuf;

use strum::IntoStaticStr;
use tiltyard_files::Snapshot;

use super::class_path_copies::ClassPathCopies;
use super::fallback::{ForkError, fall_back};
use super::skipping::GuardedClasses;
use crate::Error;
use crate::class_path::{ClassPath, class_file};
use crate::jvm_process::{JvmOutput, JvmProcess, START_LIMIT, garbled, number};
use crate::load::Attempt;
use crate::run::{RunReader, RunUntil, StopReason, TestRun};
use crate::setup::TestSetup;
use crate::target::ClassVersion;
use crate::test_dirs::TestDirs;
use crate::test_method::TestMethod;

/// What a child's run is for; see `ChildExecution.java`.
#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", const_into_str)]
pub(super) enum Purpose {
    AllFailures,
    FirstFailure,
    ListClasses,
    RecordParts,
    Lead,
}

impl Purpose {
    pub(super) fn of(until: RunUntil<'_>) -> Self {
        match until.stop_at_failure {
            true => Self::FirstFailure,
            false => Self::AllFailures,
        }
    }
}

/// What a child is to run, and how.
#[derive(Clone, Copy)]
pub(super) struct ChildRequest<'a> {
    pub(super) tests: &'a [TestMethod],
    pub(super) purpose: Purpose,
    pub(super) version: ClassVersion,
    /// If given, these classes stand in for the version.
    pub(super) guarded: Option<&'a GuardedClasses>,
    /// Classes for Mockito to get ready before the tests begin.
    pub(super) mocked: &'a [String],
    /// Classes to load before the tests begin.
    pub(super) loaded: &'a [String],
    /// Classes whose static state late forks compare with their leader's.
    pub(super) watched: &'a [String],
}

impl<'a> ChildRequest<'a> {
    pub(super) fn new(tests: &'a [TestMethod], purpose: Purpose, version: ClassVersion) -> Self {
        Self {
            tests,
            purpose,
            version,
            guarded: None,
            mocked: &[],
            loaded: &[],
            watched: &[],
        }
    }
}

pub(super) struct Parent {
    // Before the folders, so that the JVM is gone when they are removed.
    pub(super) jvm: JvmProcess,
    dirs: TestDirs,
    /// What it was started with, which every suite that it serves has on its class path.
    libraries: ClassPath,
    copies: ClassPathCopies,
    /// The tests' folders as every run must find them.
    pub(super) folders: Snapshot,
    /// False from a fork until the child is gone, and for good if anything goes wrong meanwhile.
    pub(super) is_idle: bool,
}

impl Parent {
    pub(super) fn start(
        setup: &TestSetup<'_>,
        libraries: &[Utf8PathBuf],
    ) -> Result<Self, ForkError> {
        let toolkit = &setup.context.toolkit;
        let Some(library) = toolkit.fork_library() else {
            return fall_back("a JVM can be forked on x86-64 only");
        };
        let dirs = TestDirs::new(setup.context)?;
        let libraries = ClassPath::new(setup.context, libraries.to_vec())?;
        let command = dirs
            .command(setup, &libraries, "tiltyard.fast.Parent")
            .arg(library)
            .args(&setup.frameworks);
        let mut parent = Self {
            jvm: JvmProcess::start(&command)?,
            copies: ClassPathCopies::new(setup, dirs.path("copies")),
            dirs,
            libraries,
            folders: Snapshot::default(),
            is_idle: true,
        };
        parent.answer("ready")?;
        parent.folders = Snapshot::first(parent.dirs.writable(), None).map_err(cannot_restore)?;
        Ok(parent)
    }

    /// Switches its class path to a suite's, and says whether it is now as if it had been started
    /// for that suite. `libraries` are those of the suite's entries that it was started with.
    pub(super) fn switch_to(
        &mut self,
        setup: &TestSetup<'_>,
        libraries: &[Utf8PathBuf],
    ) -> Result<bool, ForkError> {
        let entries = &setup.classpath.entries;
        let added = Vec::from_iter(entries.iter().filter(|it| !libraries.contains(it)));
        let Some(copied) = self.copies.provide(setup, &added)? else {
            return Ok(false);
        };
        let theirs = libraries.iter().chain(added.iter().copied());
        let own =
            HashMap::<_, _>::from_iter(theirs.zip(self.libraries.entries.iter().chain(&copied)));
        let visible = entries.iter().map(|it| own[it].clone()).collect();
        let mut all = ClassPath::new(setup.context, visible)?;
        if !all.entries.iter().all(|entry| entry.exists()) {
            return Ok(false);
        }
        if all.pathing.is_some() {
            let jar = self.dirs.path("copies/classpath.jar");
            tiltyard_files::copy(all.joined.as_str().into(), &jar).map_err(Error::from)?;
            all.joined = jar.into();
        }
        self.is_idle = false;
        self.dirs.fill_slot(setup, ClassVersion::Untouched)?;
        let replaced = setup.target.classes().map(class_file);
        let classpath = self.dirs.classpath(setup.context, &all);
        let request = format!("switch\t{classpath}\t{}", added.len());
        let request = request + &fields(copied) + &fields(replaced);
        self.jvm.send(&request);
        let has_switched = self.answer("switched")? == "true";
        if has_switched {
            self.folders.forget_below(&self.dirs.work());
            self.folders.restore().map_err(cannot_restore)?;
            self.dirs.fill_work(setup)?;
            let files = setup.suite.files.as_deref();
            let copied = files.map(|files| (self.dirs.work(), files));
            self.folders = Snapshot::first(self.dirs.writable(), copied).map_err(cannot_restore)?;
        }
        self.is_idle = true;
        Ok(has_switched)
    }

    /// Loads classes of the JDK, so that no child has to.
    pub(super) fn load<'n>(
        &mut self,
        classes: impl Iterator<Item = &'n str>,
    ) -> Result<(), ForkError> {
        self.is_idle = false;
        self.jvm.send(&format!("load{}", fields(classes)));
        self.answer("ready")?;
        self.is_idle = true;
        Ok(())
    }

    /// Runs the tests from their start, in a child.
    pub(super) fn run(
        &mut self,
        setup: &TestSetup<'_>,
        request: ChildRequest<'_>,
        until: RunUntil<'_>,
        attempt: Attempt,
    ) -> Result<TestRun, ForkError> {
        let child = self.fork(setup, request, attempt)?;
        let run = self.follow(child, RunReader::new(setup, request.tests, until, attempt))?;
        self.is_idle = true;
        Ok(run)
    }

    /// Starts a child, and returns its process id.
    pub(super) fn fork(
        &mut self,
        setup: &TestSetup<'_>,
        request: ChildRequest<'_>,
        attempt: Attempt,
    ) -> Result<i32, ForkError> {
        self.is_idle = false;
        self.folders.restore().map_err(cannot_restore)?;
        self.dirs.list(request.tests)?;
        let mut record = Utf8PathBuf::new();
        match request.guarded {
            Some(guarded) => {
                self.dirs.fill_slot_from(guarded.dir.path())?;
                if !guarded.only_chance {
                    record = self.dirs.write("parts", &guarded.record())?;
                }
            }
            None => self.dirs.fill_slot(setup, request.version)?,
        }
        let arguments = [
            request.purpose.into_str().into(),
            setup.target.mutants().len().to_string(),
            attempt.limit_percent.to_string(),
            record.into(),
            request.mocked.join(";"),
            request.loaded.join(";"),
            request.watched.join(";"),
        ];
        self.ask_for_child(&format!("run{}", fields(arguments)))
    }

    /// Sends a request that makes the parent or a leader fork, and returns the child's process id.
    pub(super) fn ask_for_child(&mut self, request: &str) -> Result<i32, ForkError> {
        self.jvm.send(request);
        let child = number(&self.answer("born")?)?;
        self.jvm.watch(child);
        Ok(child)
    }

    /// Follows a child until it is gone.
    pub(super) fn follow(
        &mut self,
        child: i32,
        mut reader: RunReader<'_>,
    ) -> Result<TestRun, ForkError> {
        let stop = reader.follow(&mut self.jvm)?;
        let ends_itself = match stop {
            StopReason::Done | StopReason::Endless => true,
            StopReason::Failure => !reader.run.failures.iter().any(|it| it.is_late),
            // No test has run yet, so this says nothing about the suite or the mutant.
            StopReason::Late if !reader.has_begun() => {
                return fall_back("a forked JVM does not start");
            }
            StopReason::Late | StopReason::Down(_) | StopReason::Paused => false,
            StopReason::Ended { left_processes } => {
                refuse_processes(left_processes)?;
                return Ok(reader.finish(stop)?);
            }
            StopReason::Gone(_) | StopReason::Killed(_) => return fall_back("the JVM ends"),
        };
        if !ends_itself {
            self.jvm.kill(child);
        }
        self.await_end()?;
        Ok(reader.finish(stop)?)
    }

    /// Skips the child's remaining lines, until the process that forked it reports its end.
    pub(super) fn await_end(&mut self) -> Result<(), ForkError> {
        loop {
            if let Some(left_processes) = self.line()?.strip_prefix("ended\t") {
                return refuse_processes(left_processes == "true");
            }
        }
    }

    /// The rest of the next line, which should begin with this word.
    pub(super) fn answer(&mut self, expected: &str) -> Result<String, ForkError> {
        let line = self.line()?;
        match line.split_once('\t').unwrap_or((&line, "")) {
            (word, rest) if word == expected => Ok(rest.into()),
            ("refused", reason) => fall_back(reason),
            ("error", reason) => fall_back(format!("no JVM to fork: {reason}")),
            ("", _) => fall_back("a forked JVM does not start"),
            _ => Err(garbled(&line).into()),
        }
    }

    fn line(&mut self) -> Result<String, ForkError> {
        match self.jvm.read_line(START_LIMIT)? {
            JvmOutput::Line(line) => Ok(line),
            JvmOutput::Silence => fall_back("a forked JVM does not answer"),
            JvmOutput::Gone(_) | JvmOutput::Killed(_) => fall_back("the JVM ends"),
        }
    }
}

/// Leftover processes could affect the next run, and only ending the parent is sure to end them.
fn refuse_processes(are_left: bool) -> Result<(), ForkError> {
    match are_left {
        true => fall_back("a test leaves a process running"),
        false => Ok(()),
    }
}

pub(super) fn cannot_restore(cause: std::io::Error) -> ForkError {
    ForkError::Fallback(format!("the tests' folders cannot be put back: {cause}"))
}

pub(super) fn fields(values: impl IntoIterator<Item = impl Display>) -> String {
    String::from_iter(values.into_iter().map(|value| format!("\t{value}")))
}
