//! The folders and the command line of one JVM that runs tests.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use tiltyard_files::At;
use tiltyard_supervisor::programs::Programs;
use tiltyard_supervisor::{Command, Containment};

use crate::Error;
use crate::class_path::ClassPath;
use crate::context::Context;
use crate::jvm_options::{JVM_OPTIONS, PINNED};
use crate::setup::TestSetup;
use crate::target::ClassVersion;
use crate::test_method::TestMethod;

/// Holds a version of the class under test; see `ClassReplacer.java`.
const SLOT: &str = "slot";
/// The first class path entry, where the runner links the slot's files for loaders that read class
/// files as resources.
const SHOWN: &str = "shown";
const TESTS: &str = "tests";
const WORK: &str = "work";
/// In the working directory.
const NATIVES: &str = ".natives";
const TMP: &str = "tmp";
/// Stands for `/tmp` where it can. Agents attach through it, and some tests hard-code it.
const SYSTEM_TMP: &str = "system-tmp";

pub(crate) struct TestDirs {
    dir: Utf8TempDir,
    /// The version in the slot; `None` if it was filled from a folder.
    in_slot: Option<ClassVersion>,
    /// The current text of the list of tests.
    listed: String,
}

impl TestDirs {
    pub(crate) fn new(context: &Context) -> Result<Self, Error> {
        let dirs = Self {
            dir: context.scratch()?,
            in_slot: Some(ClassVersion::Untouched),
            listed: String::new(),
        };
        for folder in [SLOT, SHOWN, WORK, TMP, SYSTEM_TMP] {
            fs::create_dir(dirs.path(folder)).at(dirs.path(folder))?;
        }
        Ok(dirs)
    }

    /// A path that the JVM can read.
    pub(crate) fn path(&self, name: &str) -> Utf8PathBuf {
        self.dir.path().join(name)
    }

    pub(crate) fn work(&self) -> Utf8PathBuf {
        self.path(WORK)
    }

    /// The folders that tests can write in.
    pub(crate) fn writable(&self) -> Vec<Utf8PathBuf> {
        [SHOWN, WORK, TMP, SYSTEM_TMP]
            .map(|name| self.path(name))
            .into()
    }

    /// Tells the JVM which tests to run.
    pub(crate) fn list(&mut self, tests: &[TestMethod]) -> Result<(), Error> {
        let line =
            |it: &TestMethod| format!("{}\t{}\t{}#{}\n", it.top, it.junit, it.class, it.signature);
        let text = String::from_iter(tests.iter().map(line));
        if text != self.listed {
            self.write(TESTS, &text)?;
            self.listed = text;
        }
        Ok(())
    }

    /// Resets the working directory to the suite's files. A JVM cannot change its working
    /// directory, so the folder is emptied, not replaced.
    pub(crate) fn fill_work(&self, setup: &TestSetup<'_>) -> Result<(), Error> {
        tiltyard_files::empty(&self.path(WORK))?;
        if let Some(natives) = setup.natives {
            tiltyard_files::copy(natives, &self.work().join(NATIVES))?;
        }
        let mut files = setup.suite.files.iter();
        Ok(files.try_for_each(|files| tiltyard_files::copy(files, &self.work()))?)
    }

    pub(crate) fn fill_slot(
        &mut self,
        setup: &TestSetup<'_>,
        version: ClassVersion,
    ) -> Result<(), Error> {
        if self.in_slot.take() != Some(version) {
            tiltyard_files::empty(&self.path(SLOT))?;
            setup
                .target
                .install(setup.context, version, &self.path(SLOT))?;
        }
        self.in_slot = Some(version);
        Ok(())
    }

    pub(crate) fn fill_slot_from(&mut self, classes: &Utf8Path) -> Result<(), Error> {
        self.in_slot = None;
        tiltyard_files::empty(&self.path(SLOT))?;
        Ok(tiltyard_files::share(classes, &self.path(SLOT), |_| true)?)
    }

    /// Writes a file that the JVM can read, and returns its path.
    pub(crate) fn write(&self, name: &str, text: &str) -> Result<Utf8PathBuf, Error> {
        fs::write(self.path(name), text).at(self.path(name))?;
        Ok(self.path(name))
    }

    /// The value for `-cp`: the slot, then `classpath`, then our runner.
    pub(crate) fn classpath(&self, context: &Context, classpath: &ClassPath) -> String {
        let runner = context.toolkit.runner();
        format!("{}:{}:{runner}", self.path(SHOWN), classpath.joined)
    }

    /// The JVM for one of the runner's main classes, whose first argument is the list of tests.
    pub(crate) fn command(
        &self,
        setup: &TestSetup<'_>,
        classpath: &ClassPath,
        main: &str,
    ) -> Command {
        let TestSetup { context, jdk, .. } = setup;
        let work = self.work();
        let tests = self.path(TESTS);
        let runner = context.toolkit.runner();
        let probes = context.toolkit.probes();
        jdk.command("java")
            .args(JVM_OPTIONS)
            .args(PINNED)
            .args([
                format!("-Xmx{}m", context.settings.heap_mib),
                // The default depends on the machine's memory, and a small heap is quick to fork.
                format!("-Xms{}m", context.settings.heap_mib.min(48)),
                format!("-Djava.io.tmpdir={}", self.path(TMP)),
                format!("-Duser.home={work}"),
                format!("-Dbasedir={work}"),
                format!("-javaagent:{runner}"),
                format!("-Xbootclasspath/a:{probes}"),
            ])
            .args(
                setup
                    .natives
                    .map(|_| format!("-Djava.library.path={work}/{NATIVES}")),
            )
            .args(&setup.options)
            .args([
                "-cp",
                &self.classpath(context, classpath),
                main,
                tests.as_str(),
            ])
            .env("PATH", format!("{}/bin:/usr/bin:/bin", jdk.home()))
            .env("HOME", &work)
            .dir(work)
            .contained(self.containment(setup, classpath))
            .output_limit(600)
    }

    fn containment(&self, setup: &TestSetup<'_>, classpath: &ClassPath) -> Containment {
        let toolkit = setup.context.toolkit.dir();
        let mut readable = Programs::on_path([&*setup.jdk.home().join("bin")]).into_paths();
        readable.extend([setup.jdk.home(), toolkit, self.dir.path()].map(Utf8Path::to_owned));
        readable.extend(classpath.pathing.iter().map(|dir| dir.path().to_owned()));
        let entries = setup.classpath.entries.iter().chain(&setup.indirect);
        readable.extend(entries.filter(|it| !it.starts_with(toolkit)).cloned());
        let faulty = setup.target.subject.faulty.iter();
        let containment = faulty.fold(setup.context.containment(setup.suite), Containment::hidden);
        (readable.into_iter())
            .fold(containment, Containment::read_only)
            .private(self.path(SYSTEM_TMP), "/tmp")
            .writable(self.path(SHOWN))
            .writable(self.path(WORK))
            .writable(self.path(TMP))
    }
}
