//! A run that no tool makes here: it is put together from suites that exist already.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{self as files, At, MOST_FLUSHES, copy, share};
use tiltyard_jdk::Jdk;
use tiltyard_results::layout::{GENERATED, TESTS, WRITTEN};
use tiltyard_results::{Generation, JugeTiming, RunDir, StagingDir};
use tiltyard_subjects::Benchmark;
use tiltyard_subjects::test_files::{JavaSources, copy_project};

use super::juge_classpath;
use crate::Error;

/// A run that is being put together. It appears when it is published.
pub struct ImportedRun {
    staging: StagingDir,
    dir: Utf8PathBuf,
    record: Generation,
}

impl ImportedRun {
    /// `work` is on the disk of the run's folder. `origin` says in words where the tests are from.
    pub fn new(work: &Utf8Path, class: &str, origin: String) -> Result<Self, Error> {
        let staging = StagingDir::new(work)?;
        staging.dir(&format!("run/{TESTS}"))?;
        let mut record = Generation::new(class);
        record.detail = Some(origin);
        Ok(Self {
            dir: staging.dir("run")?,
            staging,
            record,
        })
    }

    /// Writes Java files into the folder `below` of its tests.
    pub fn add_sources(&self, below: &str, sources: &JavaSources) -> Result<(), Error> {
        let is_large = sources.len() as u64 > MOST_FLUSHES;
        for (path, bytes) in sources {
            let file = self.dir.join(TESTS).join(below).join(path);
            fs::create_dir_all(file.with_file_name("")).at(&file)?;
            if is_large {
                fs::write(&file, bytes).at(&file)?;
            } else {
                files::write(&file, bytes)?;
            }
        }
        if is_large {
            rustix::fs::syncfs(fs::File::open(&self.dir).at(&self.dir)?).at(&self.dir)?;
        }
        Ok(())
    }

    /// Adds the files beside the sources in the folder `tests`, unless the run has such a file.
    pub(crate) fn add_resources(&self, tests: &Utf8Path) -> Result<(), Error> {
        for path in tiltyard_jvm::Suite::new(tests).resources()? {
            copy(&tests.join(&path), &self.dir.join(TESTS).join(&path))?;
        }
        Ok(())
    }

    /// Gives the tests what they would find in the folder of a Maven project.
    pub(crate) fn run_within(&self, project: &Utf8Path) -> Result<(), Error> {
        Ok(copy_project(project, &self.dir.join(WRITTEN))?)
    }

    /// Adds class path entries that stay where they are.
    pub(crate) fn refer_to(&mut self, entries: &[Utf8PathBuf]) {
        for entry in entries {
            if !self.record.extra_classpath.contains(entry) {
                self.record.extra_classpath.push(entry.clone());
            }
        }
    }

    /// Adds a class path entry that the run keeps for itself, without any Java source in it.
    pub(crate) fn keep(&mut self, entry: &Utf8Path) -> Result<(), Error> {
        let number = self.record.extra_classpath.len();
        let file = entry.file_name().unwrap_or("entry");
        let name = Utf8PathBuf::from(format!("extra/{number}/{file}"));
        share(entry, &self.dir.join(&name), |path| {
            path.extension() != Some("java")
        })?;
        if self.dir.join(&name).exists() {
            self.record.extra_classpath.push(name);
        }
        Ok(())
    }

    /// Adds the class path that the runtool in the folder `tool` names, for tests that JUGE stored.
    pub(crate) fn ask_classpath(
        &mut self,
        tool: &Utf8Path,
        benchmark: &Benchmark,
        jdk: &Jdk,
    ) -> Result<(), Error> {
        let asked = StagingDir::new(&self.staging.path().with_file_name(""))?;
        for entry in juge_classpath::ask(tool, benchmark, jdk, &asked)? {
            if entry.starts_with(asked.path()) {
                self.keep(&entry)?;
            } else {
                self.refer_to(&[entry]);
            }
        }
        Ok(())
    }

    /// Says where the subject's sources are.
    pub(crate) fn locate(&mut self, src: &Utf8Path) {
        self.record.src = Some(src.to_owned());
    }

    /// Adds to what the tests may reach and read.
    pub(crate) fn allow(&mut self, network: bool, mounts: &[Utf8PathBuf]) {
        self.record.network |= network;
        self.record.mounts.extend_from_slice(mounts);
    }

    /// Takes over what is known of the run that wrote the folder `tests`: its class path, its files,
    /// and its times if they are the longest so far. Says whether the class path was known.
    pub(crate) fn adopt(&mut self, tests: &Utf8Path) -> Result<bool, Error> {
        let run = tests.ancestors().nth(2).filter(|_| tests.ends_with(TESTS));
        let record = run.map(Generation::read).transpose()?.flatten();
        let Some((run, record)) = run.zip(record) else {
            let timing = JugeTiming::read(tests)?;
            let preparation = timing.preparation_ms.unwrap_or(0);
            self.took(preparation, timing.generation_ms.unwrap_or(0));
            return Ok(false);
        };
        if record.class != self.record.class {
            let theirs = &record.class;
            let ours = &self.record.class;
            return Err(Error::input(
                run,
                format!("its tests are for {theirs}, not {ours}; name a run of that class"),
            ));
        }
        if let Some(tool) = &record.executed_by {
            let problem =
                format!("only the driver of `{tool}` can run its tests; name a run of JUnit tests");
            return Err(Error::input(run, problem));
        }
        self.record.src = self.record.src.take().or(record.src);
        self.record.sees_mutants |= record.sees_mutants;
        self.took(record.preparation_ms, record.generation_ms);
        self.allow(record.network, &record.mounts);
        for entry in record.extra_classpath {
            if entry.is_absolute() {
                self.refer_to(&[entry]);
            } else {
                self.keep(&run.join(entry))?;
            }
        }
        share(&run.join(WRITTEN), &self.dir.join(WRITTEN), |_| true)?;
        Ok(true)
    }

    /// Puts the finished run in its place.
    pub fn publish(self, run: &RunDir) -> Result<(), Error> {
        self.record.finish(&self.dir)?;
        Ok(self.staging.publish(&self.dir, &run.dir, GENERATED)?)
    }

    fn took(&mut self, preparation: i64, generation: i64) {
        self.record.preparation_ms = self.record.preparation_ms.max(preparation);
        self.record.generation_ms = self.record.generation_ms.max(generation);
    }
}
