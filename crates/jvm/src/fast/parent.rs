//! A warm JVM that forks a child for each run of the tests. `Parent.java` is the other side.

use std::fmt::Display;

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;
use tiltyard_files::At;

use super::Setback;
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
            Self::Lead => "LEAD",
        }
    }
}

pub(super) struct Parent {
    // Before the folders, so that the JVM is gone when they are removed.
    pub(super) link: Link,
    dirs: TestDirs,
    /// Stands on the class path for the compiled tests of whichever suite it serves.
    test_classes: Utf8TempDir,
    classpath: ClassPath,
    /// The tests' folders as every run must find them.
    pub(super) folders: Snapshot,
    /// False from a fork until the child is gone, and for good if anything goes wrong meanwhile.
    pub(super) is_idle: bool,
}

impl Parent {
    pub(super) fn start(trial: &Trial<'_>) -> Result<Self, Setback> {
        let toolkit = trial.lab.toolkit();
        let Some(library) = toolkit.fork_library() else {
            return Err(Setback::Fallback(
                "a JVM can be forked on x86-64 only".into(),
            ));
        };
        let dirs = TestDirs::new(trial.lab)?;
        let test_classes = trial.lab.scratch()?;
        let mut entries = trial.classpath.entries.clone();
        entries[0] = test_classes.path().to_owned();
        let classpath = ClassPath::new(trial.lab, entries)?;
        let agent = format!("-javaagent:{}", toolkit.runner());
        let command = dirs
            .command(trial, &classpath, &[agent], "tiltyard.fast.Parent")
            .arg(library)
            .args(&trial.frameworks);
        let mut parent = Self {
            link: Link::start(&command)?,
            dirs,
            test_classes,
            classpath,
            folders: Snapshot::default(),
            is_idle: true,
        };
        parent.answer("ready")?;
        Ok(parent)
    }

    /// The folders and jars that it loads from, but for the compiled tests.
    pub(super) fn libraries(&self) -> &[Utf8PathBuf] {
        &self.classpath.entries[1..]
    }

    /// Makes it ready for a suite on the class path that it was started with.
    pub(super) fn admit(&mut self, trial: &Trial<'_>) -> Result<(), Setback> {
        let compiled = &trial.classpath.entries[0];
        let files = tiltyard_files::plain_files(compiled).map_err(Error::from)?;
        let of_tests =
            (files.iter()).map(|file| file.with_extension("").as_str().replace('/', "."));
        let classes = of_tests.chain(trial.target.classes().map(String::from));
        self.link.send(&format!("holds{}", fields(classes)));
        if self.answer("holds")? != "false" {
            let reason = "a test framework needs the class under test, or one of the suite's";
            return Err(Setback::Fallback(reason.into()));
        }
        Ok(self.lay_out(trial)?)
    }

    fn lay_out(&mut self, trial: &Trial<'_>) -> Result<(), Error> {
        let own = self.test_classes.path();
        self.folders.restore().at(own)?;
        tiltyard_files::empty(own)?;
        tiltyard_files::share(&trial.classpath.entries[0], own, |_| true)?;
        self.dirs.fill_slot(trial, Version::Untouched)?;
        self.dirs.fill_work(trial)?;
        let copied = trial.files().map(|files| (self.dirs.work(), files));
        self.folders = Snapshot::first(self.dirs.writable(), copied).at(own)?;
        Ok(())
    }

    /// Loads classes that no suite replaces, so that no child has to.
    pub(super) fn load<'n>(
        &mut self,
        classes: impl Iterator<Item = &'n str>,
    ) -> Result<(), Setback> {
        self.link.send(&format!("load{}", fields(classes)));
        self.answer("ready").map(drop)
    }

    /// Runs the tests from their start, in a child.
    pub(super) fn run(
        &mut self,
        trial: &Trial<'_>,
        tests: &[Test],
        version: Version,
        until: Until<'_>,
        purpose: Purpose,
        attempt: Attempt,
    ) -> Result<Run, Setback> {
        let child = self.fork(trial, tests, version, purpose, attempt, &[])?;
        let run = self.follow(child, Reader::new(trial, tests, until, attempt))?;
        self.is_idle = true;
        Ok(run)
    }

    /// Starts a child that loads some classes and then runs the tests, and returns its process id.
    pub(super) fn fork(
        &mut self,
        trial: &Trial<'_>,
        tests: &[Test],
        version: Version,
        purpose: Purpose,
        attempt: Attempt,
        classes: &[String],
    ) -> Result<i32, Setback> {
        self.is_idle = false;
        self.folders.restore().map_err(unrestorable)?;
        self.dirs.list(tests)?;
        self.dirs.fill_slot(trial, version)?;
        let mutants = trial.target.mutants().len();
        let patience = attempt.patience;
        let request = format!("run\t{}\t{mutants}\t{patience}", purpose.word());
        self.ask_for_child(&(request + &fields(classes)))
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
            Stop::Done => true,
            Stop::Fault => !reader.run.faults.iter().any(|it| it.is_own_timeout),
            Stop::Late | Stop::Down(_) | Stop::Paused => false,
            Stop::Ended { left_processes } => {
                refuse_processes(left_processes)?;
                return Ok(reader.finish(stop)?);
            }
            Stop::Gone(_) => return Err(Setback::Fallback("the JVM ends".into())),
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
            Heard::Gone(_) => Err(Setback::Fallback("the JVM ends".into())),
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

fn fields(values: impl IntoIterator<Item = impl Display>) -> String {
    String::from_iter(values.into_iter().map(|value| format!("\t{value}")))
}
