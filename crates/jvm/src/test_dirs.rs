//! The folders and the command line of one JVM that runs tests.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use tiltyard_files::At;
use tiltyard_supervisor::programs::Programs;
use tiltyard_supervisor::{Command, Containment};

use crate::settings::PINNED;
use crate::target::Version;
use crate::trial::{ClassPath, Test, Trial};
use crate::{Error, Measurer};

pub(crate) const JVM_OPTIONS: [&str; 7] = [
    // Our JVMs live for seconds and have one core each.
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    // Or loading classes would cause one full collection after another.
    "-XX:MetaspaceSize=128m",
    // A fork copies the page tables, and filling the heap costs a fault for each page.
    "-XX:+UseTransparentHugePages",
    // Tests observe messages and stack traces, which a warm JIT would drop.
    "-XX:-OmitStackTraceInFastThrow",
    // A signal from outside must end the JVM as a signal, not look like a test's `exit`.
    "-Xrs",
];

/// Holds a version of the class under test; see `Slot.java`.
const SLOT: &str = "slot";
/// The head of the class path, where the runner shows the slot.
const SHOWN: &str = "shown";
const TESTS: &str = "tests";
const WORK: &str = "work";
const TMP: &str = "tmp";
/// Stands for `/tmp` where it can. Agents attach through it, and some tests hard-code it.
const SYSTEM_TMP: &str = "system-tmp";

pub(crate) struct TestDirs {
    dir: Utf8TempDir,
    /// `None` for the copies of a folder.
    in_slot: Option<Version>,
    /// What the list of tests says.
    listed: String,
}

impl TestDirs {
    pub(crate) fn new(measurer: &Measurer) -> Result<Self, Error> {
        let dirs = Self {
            dir: measurer.scratch()?,
            in_slot: Some(Version::Untouched),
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
    pub(crate) fn list(&mut self, tests: &[Test]) -> Result<(), Error> {
        let line = |test: &Test| {
            let Test {
                top,
                junit,
                class,
                signature,
                ..
            } = test;
            format!("{top}\t{junit}\t{class}#{signature}\n")
        };
        let text = String::from_iter(tests.iter().map(line));
        if text != self.listed {
            self.hand_over(TESTS, &text)?;
            self.listed = text;
        }
        Ok(())
    }

    /// Leaves only the suite's files there. A JVM cannot change its working directory, so the folder
    /// is emptied, not replaced.
    pub(crate) fn fill_work(&self, trial: &Trial<'_>) -> Result<(), Error> {
        tiltyard_files::empty(&self.path(WORK))?;
        trial.files().map_or(Ok(()), |files| {
            Ok(tiltyard_files::copy(files, &self.path(WORK))?)
        })
    }

    pub(crate) fn fill_slot(&mut self, trial: &Trial<'_>, version: Version) -> Result<(), Error> {
        if self.in_slot.take() != Some(version) {
            tiltyard_files::empty(&self.path(SLOT))?;
            trial
                .target
                .install(trial.measurer, version, &self.path(SLOT))?;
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
    pub(crate) fn hand_over(&self, name: &str, text: &str) -> Result<Utf8PathBuf, Error> {
        fs::write(self.path(name), text).at(self.path(name))?;
        Ok(self.path(name))
    }

    /// As `-cp` takes it, between the slot and our runner.
    pub(crate) fn classpath(&self, measurer: &Measurer, classpath: &ClassPath) -> String {
        format!(
            "{}:{}:{}",
            self.path(SHOWN),
            classpath.joined,
            measurer.toolkit().runner()
        )
    }

    /// The JVM for one of the runner's main classes, whose first argument is the list of tests.
    pub(crate) fn command(&self, trial: &Trial<'_>, classpath: &ClassPath, main: &str) -> Command {
        let Trial { measurer, jdk, .. } = trial;
        let [work, tmp, tests] = [WORK, TMP, TESTS].map(|name| self.path(name));
        let runner = measurer.toolkit().runner();
        let probes = measurer.toolkit().probes();
        jdk.command("java")
            .args(JVM_OPTIONS)
            .args(PINNED)
            .args([
                format!("-Xmx{}m", measurer.settings().heap_mib),
                // Or it would depend on the machine's memory. A small heap is quick to fork.
                format!("-Xms{}m", measurer.settings().heap_mib.min(48)),
                format!("-Djava.io.tmpdir={tmp}"),
                format!("-Duser.home={work}"),
                format!("-Dbasedir={work}"),
                format!("-javaagent:{runner}"),
                format!("-Xbootclasspath/a:{probes}"),
            ])
            .args(&trial.options)
            .args([
                "-cp",
                &self.classpath(measurer, classpath),
                main,
                tests.as_str(),
            ])
            .env("PATH", format!("{}/bin:/usr/bin:/bin", jdk.home()))
            .env("HOME", &work)
            .dir(work)
            .contained(self.containment(trial, classpath))
            .output_limit(600)
    }

    fn containment(&self, trial: &Trial<'_>, classpath: &ClassPath) -> Containment {
        let toolkit = trial.measurer.toolkit().dir();
        let mut readable = Programs::on_path([&*trial.jdk.home().join("bin")]).into_paths();
        readable.extend([trial.jdk.home(), toolkit, self.dir.path()].map(Utf8Path::to_owned));
        readable.extend(classpath.pathing.iter().map(|dir| dir.path().to_owned()));
        let entries = trial.classpath.entries.iter().chain(&trial.referred);
        readable.extend(entries.filter(|it| !it.starts_with(toolkit)).cloned());
        let faulty = trial.target.subject.faulty.iter();
        let containment = faulty.fold(trial.measurer.containment(trial.suite), Containment::hidden);
        (readable.into_iter())
            .fold(containment, Containment::read_only)
            .private(self.path(SYSTEM_TMP), "/tmp")
            .writable(self.path(SHOWN))
            .writable(self.path(WORK))
            .writable(self.path(TMP))
    }
}
