//! The folders and the command line of one JVM that runs tests.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use tiltyard_supervisor::Command;

use crate::Error;
use crate::error::At;
use crate::target::Version;
use crate::trial::{Test, Trial};

pub(crate) const JVM_OPTIONS: [&str; 5] = [
    // Our JVMs live for seconds and have one core each.
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    // Tests observe messages and stack traces, which a warm JIT would drop.
    "-XX:-OmitStackTraceInFastThrow",
    // A signal from outside must end the JVM as a signal, not look like a test's `exit`.
    "-Xrs",
];

pub(crate) struct Arena<'a> {
    trial: &'a Trial<'a>,
    dir: Utf8TempDir,
    /// The class under test's file in the first folder of the class path.
    pub(crate) slot: Utf8PathBuf,
}

impl<'a> Arena<'a> {
    pub(crate) fn new(trial: &'a Trial<'a>, tests: &[Test]) -> Result<Self, Error> {
        let dir = trial.lab.scratch()?;
        let slot = dir.path().join(format!(
            "slot/{}.class",
            trial.target.subject.class.replace('.', "/")
        ));
        for folder in [
            slot.with_file_name(""),
            dir.path().join("work"),
            dir.path().join("tmp"),
        ] {
            fs::create_dir_all(&folder).at(&folder)?;
        }
        let list: String = tests
            .iter()
            .map(|test| format!("{}\t{}\n", test.class, test.method))
            .collect();
        fs::write(dir.path().join("tests"), list).at(dir.path())?;
        Ok(Self { trial, dir, slot })
    }

    /// Makes the folders as new and fills the slot. A JVM cannot change its working directory, so
    /// the folders are emptied, not replaced.
    pub(crate) fn reset(&self, version: Version) -> Result<(), Error> {
        let work = self.dir.path().join("work");
        for folder in [&work, &self.dir.path().join("tmp")] {
            empty(folder.as_ref()).at(folder)?;
        }
        if let Some(files) = self.trial.files {
            copy(files, &work)?;
        }
        if self.slot.exists() {
            fs::remove_file(&self.slot).at(&self.slot)?;
        }
        if let Some(file) = self.trial.target.file(version) {
            fs::copy(&file, &self.slot).at(&file)?;
        }
        Ok(())
    }

    /// The JVM for one of the runner's main classes, with the arguments that they all take.
    pub(crate) fn command(&self, options: &[String], main: &str) -> Result<Command, Error> {
        let Trial {
            lab,
            jdk,
            target,
            classpath,
            ..
        } = self.trial;
        let [slot, work, tmp, tests] =
            ["slot", "work", "tmp", "tests"].map(|name| self.dir.path().join(name));
        let classpath = join(
            [&slot]
                .into_iter()
                .chain(classpath)
                .chain([&lab.toolkit().runner()]),
        )?;
        Ok(jdk
            .command("java")
            .args(JVM_OPTIONS)
            .args(lab.settings().jvm_options())
            .args([
                format!("-Djava.io.tmpdir={tmp}"),
                format!("-Duser.home={work}"),
            ])
            .args(options)
            .args([
                "-cp",
                &classpath,
                main,
                tests.as_str(),
                &target.mutants().len().to_string(),
            ])
            .env("PATH", format!("{}/bin:/usr/bin:/bin", jdk.home()))
            .env("HOME", &work)
            .dir(work)
            .output_limit(600))
    }
}

/// A class path as `-cp` takes it.
pub(crate) fn join<'p>(
    entries: impl IntoIterator<Item = &'p Utf8PathBuf>,
) -> Result<String, Error> {
    let entries: Vec<_> = entries.into_iter().map(|entry| entry.as_str()).collect();
    match entries.iter().find(|entry| entry.contains(':')) {
        Some(entry) => Err(Error::Measuring(format!(
            "Java cannot have {entry} on a class path; rename it without `:`"
        ))),
        None => Ok(entries.join(":")),
    }
}

/// Tests take away permissions, and leave links and names that are not UTF-8.
fn empty(folder: &std::path::Path) -> std::io::Result<()> {
    if !fs::symlink_metadata(folder)?.is_dir() {
        return Err(std::io::ErrorKind::NotADirectory.into());
    }
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            empty(&entry.path())?;
            fs::remove_dir(entry.path())?;
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn copy(from: &Utf8Path, to: &Utf8Path) -> Result<(), Error> {
    for entry in walkdir::WalkDir::new(from)
        .min_depth(1)
        .follow_root_links(false)
    {
        let entry = entry.at(from)?;
        let copy = to
            .as_std_path()
            .join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir(copy).at(to)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), copy).at(to)?;
        }
    }
    Ok(())
}
