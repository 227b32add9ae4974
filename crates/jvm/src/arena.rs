//! The folders and the command line of one JVM that runs tests.

use std::fs;

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;
use tiltyard_files::At;
use tiltyard_supervisor::Command;

use crate::Error;
use crate::load::Attempt;
use crate::settings::PINNED;
use crate::target::Version;
use crate::trial::{Test, Trial};

pub(crate) const JVM_OPTIONS: [&str; 6] = [
    // Our JVMs live for seconds and have one core each.
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    // Or loading classes would cause one full collection after another.
    "-XX:MetaspaceSize=128m",
    // Tests observe messages and stack traces, which a warm JIT would drop.
    "-XX:-OmitStackTraceInFastThrow",
    // A signal from outside must end the JVM as a signal, not look like a test's `exit`.
    "-Xrs",
];

/// The head of the class path, which holds a version of the class under test.
const SLOT: &str = "slot";
const WORK: &str = "work";
const TMP: &str = "tmp";
/// Stands for `/tmp` under bubblewrap. Agents attach through it, and some tests hard-code it.
const SYSTEM_TMP: &str = "system-tmp";

pub(crate) struct Arena<'a> {
    trial: &'a Trial<'a>,
    dir: Utf8TempDir,
    in_slot: Version,
}

impl<'a> Arena<'a> {
    pub(crate) fn new(trial: &'a Trial<'a>, tests: &[Test]) -> Result<Self, Error> {
        let arena = Self {
            trial,
            dir: trial.lab.scratch()?,
            in_slot: Version::Untouched,
        };
        for folder in [SLOT, WORK, TMP, SYSTEM_TMP] {
            fs::create_dir(arena.path(folder)).at(arena.path(folder))?;
        }
        let lines = tests
            .iter()
            .map(|test| format!("{}\t{}\t{}\n", test.class, test.method, test.junit));
        fs::write(arena.path("tests"), lines.collect::<String>()).at(arena.path("tests"))?;
        Ok(arena)
    }

    fn path(&self, name: &str) -> Utf8PathBuf {
        self.dir.path().join(name)
    }

    /// Makes the tests' folders as new. A JVM cannot change its working directory, so they are
    /// emptied, not replaced.
    pub(crate) fn reset(&self) -> Result<(), Error> {
        tiltyard_files::empty(&self.path(TMP))?;
        tiltyard_files::empty(&self.path(WORK))?;
        self.trial.files().map_or(Ok(()), |files| {
            Ok(tiltyard_files::copy(files, &self.path(WORK))?)
        })
    }

    pub(crate) fn fill_slot(&mut self, version: Version) -> Result<(), Error> {
        if std::mem::replace(&mut self.in_slot, version) == version {
            return Ok(());
        }
        tiltyard_files::empty(&self.path(SLOT))?;
        let Trial { lab, target, .. } = self.trial;
        target.install(lab, version, &self.path(SLOT))
    }

    /// How many things lie in the JVM's `/tmp`, which has mount points and so cannot be emptied.
    pub(crate) fn litter(&self) -> usize {
        let entries = fs::read_dir(self.path(SYSTEM_TMP))
            .into_iter()
            .flatten()
            .flatten();
        entries
            .filter(|entry| {
                !entry
                    .file_name()
                    .as_encoded_bytes()
                    .starts_with(b".java_pid")
            })
            .count()
    }

    /// The JVM for one of the runner's main classes, with the arguments that they all take.
    pub(crate) fn command(&self, options: &[String], main: &str, attempt: Attempt) -> Command {
        let Trial {
            lab,
            jdk,
            target,
            suite,
            entries,
            classpath,
            ..
        } = self.trial;
        let [slot, work, tmp, tests] = [SLOT, WORK, TMP, "tests"].map(|name| self.path(name));
        let runner = lab.toolkit().runner();
        let containment = (entries.iter())
            .fold(lab.containment(suite), |all, entry| all.read_only(entry))
            .read_only(jdk.home())
            .read_only(&runner)
            .private(self.path(SYSTEM_TMP), "/tmp")
            .writable(&work)
            .writable(&tmp);
        jdk.command("java")
            .args(JVM_OPTIONS)
            .args(PINNED)
            .args([
                format!("-Xmx{}m", lab.settings().heap_mib),
                // Or it would depend on the machine's memory, and on whether there is a cgroup.
                format!("-Xms{}m", lab.settings().heap_mib.min(256)),
                format!("-Djava.io.tmpdir={tmp}"),
                format!("-Duser.home={work}"),
            ])
            .args(options)
            .args(&self.trial.options)
            .args([
                "-cp",
                &format!("{slot}:{classpath}:{runner}"),
                main,
                tests.as_str(),
            ])
            .args([
                target.mutants().len().to_string(),
                attempt.patience.to_string(),
            ])
            .env("PATH", format!("{}/bin:/usr/bin:/bin", jdk.home()))
            .env("HOME", &work)
            .dir(work)
            .contained(containment)
            .output_limit(600)
    }
}
