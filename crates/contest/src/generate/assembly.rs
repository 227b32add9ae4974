//! A run that no tool makes here: it is put together from suites that exist already.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use super::harvest::MOST_FLUSHES;
use super::{Ending, Generation, record};
use crate::compute::{JUGES_DUMMY, timing};
use crate::error::{At, Error};
use crate::results::{self, GENERATED, Run, TESTS, WRITTEN};
use crate::staging::Staging;

/// Java files, by their paths within a suite.
pub(crate) type Sources = BTreeMap<Utf8PathBuf, Vec<u8>>;

pub(crate) struct Assembly {
    staging: Staging,
    dir: Utf8PathBuf,
    record: Generation,
}

/// The Java files below a folder. No link is followed.
pub(crate) fn sources(dir: &Utf8Path) -> Result<Sources, Error> {
    // It refuses a suite too large to measure, before that is read into memory.
    tiltyard_jvm::Suite::new(dir).bytes()?;
    let is_source = |path: &Utf8PathBuf| {
        path.extension() == Some("java") && path.file_name() != Some(JUGES_DUMMY)
    };
    let read =
        |path: Utf8PathBuf| Ok((path.clone(), fs::read(dir.join(&path)).at(dir.join(path))?));
    plain_files(dir)?
        .into_iter()
        .filter(is_source)
        .map(read)
        .collect()
}

impl Assembly {
    /// `work` is on the disk of the run's folder. `origin` says in words where the tests are from.
    pub(crate) fn new(work: &Utf8Path, class: &str, origin: String) -> Result<Self, Error> {
        let staging = Staging::new(work)?;
        staging.dir(&format!("run/{TESTS}"))?;
        let record = Generation {
            format: record::FORMAT,
            class: class.into(),
            ending: Ending::Ok,
            detail: Some(origin),
            preparation_ms: 0,
            generation_ms: 0,
            cpu_ms: None,
            peak_memory_bytes: None,
            harness_absent_ms: None,
            seed: 0,
            extra_classpath: Vec::new(),
            missing_classpath: Vec::new(),
            left_out: Vec::new(),
            java_home: Utf8PathBuf::new(),
            node: results::node(),
            network: false,
            terms: None,
        };
        Ok(Self {
            dir: staging.dir("run")?,
            staging,
            record,
        })
    }

    pub(crate) fn add_sources(&self, below: &str, sources: &Sources) -> Result<(), Error> {
        let is_large = sources.len() as u64 > MOST_FLUSHES;
        for (path, bytes) in sources {
            let file = self.dir.join(TESTS).join(below).join(path);
            fs::create_dir_all(file.with_file_name("")).at(&file)?;
            if is_large {
                fs::write(&file, bytes).at(&file)?;
            } else {
                crate::files::write(&file, bytes)?;
            }
        }
        if is_large {
            rustix::fs::syncfs(fs::File::open(&self.dir).at(&self.dir)?).at(&self.dir)?;
        }
        Ok(())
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
        let name = Utf8PathBuf::from(format!(
            "extra/{number}/{}",
            entry.file_name().unwrap_or("entry")
        ));
        share(entry, &self.dir.join(&name), |path| {
            path.extension() != Some("java")
        })?;
        if self.dir.join(&name).exists() {
            self.record.extra_classpath.push(name);
        }
        Ok(())
    }

    pub(crate) fn allow_network(&mut self, allowed: bool) {
        self.record.network |= allowed;
    }

    /// Takes over what is known of the run that wrote the folder `tests`: its class path, its files,
    /// and its times if they are the longest so far. Says whether the class path was known.
    pub(crate) fn adopt(&mut self, tests: &Utf8Path) -> Result<bool, Error> {
        let run = tests.ancestors().nth(2).filter(|_| tests.ends_with(TESTS));
        let record = run.map(Generation::read).transpose()?.flatten();
        let Some((run, record)) = run.zip(record) else {
            self.took(timing(&tests.join("timing.txt"))?.map(Option::unwrap_or_default));
            return Ok(false);
        };
        if record.class != self.record.class {
            let (theirs, ours) = (&record.class, &self.record.class);
            return Err(Error::input(
                run,
                format!("its tests are for {theirs}, not {ours}; name a run of that class"),
            ));
        }
        self.took([record.preparation_ms, record.generation_ms]);
        self.allow_network(record.network);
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

    pub(crate) fn publish(self, run: &Run) -> Result<(), Error> {
        self.record.finish(&self.dir)?;
        self.staging.publish(&self.dir, &run.dir, GENERATED)
    }

    fn took(&mut self, [preparation, generation]: [i64; 2]) {
        self.record.preparation_ms = self.record.preparation_ms.max(preparation);
        self.record.generation_ms = self.record.generation_ms.max(generation);
    }
}

/// The relative paths of the plain files below a folder; for a file, the empty path.
fn plain_files(root: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Error> {
    let mut found = Vec::new();
    let tree = WalkDir::new(root).follow_root_links(false).into_iter();
    for entry in tree.take_while(|_| root.exists()) {
        let entry = entry.at(root)?;
        let path = Utf8Path::from_path(entry.path()).filter(|_| entry.file_type().is_file());
        found.extend(
            path.and_then(|path| path.strip_prefix(root).ok())
                .map(Utf8Path::to_owned),
        );
    }
    Ok(found)
}

/// Links where the disk allows, since thousands of runs have the same jars. What is there stays.
fn share(from: &Utf8Path, to: &Utf8Path, wanted: fn(&Utf8Path) -> bool) -> Result<(), Error> {
    for path in plain_files(from)?.into_iter().filter(|path| wanted(path)) {
        let [from, to] = [from, to].map(|root| {
            root.components()
                .chain(path.components())
                .collect::<Utf8PathBuf>()
        });
        if to.exists() {
            continue;
        }
        fs::create_dir_all(to.with_file_name("")).at(&to)?;
        fs::hard_link(&from, &to)
            .or_else(|_| fs::copy(&from, &to).map(drop))
            .at(&from)?;
    }
    Ok(())
}
