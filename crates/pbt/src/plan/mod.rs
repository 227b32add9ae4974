//! A test description, checked and resolved down to its commands before anything is built.

mod entry;
pub(crate) mod invocation;
mod listing;
pub(crate) mod resume;
mod task;
mod version;
mod workload;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;

use self::invocation::{Invocation, Variables};
use crate::error::choices;
use crate::json::Document;
use crate::{Error, Mutations, files, git};

/// The store's name in an experiment's folder.
pub const STORE: &str = "store.jsonl";

/// In an experiment's folder, what `run` keeps beside the store. It can be removed at any time.
pub(crate) const WORK: &str = ".tiltyard";

/// How to run a test.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The store, if not [`STORE`] in the experiment's folder.
    pub store: Option<Utf8PathBuf>,
    /// Variables that take the place of the entries' `params`.
    pub params: BTreeMap<String, String>,
    /// Whether a timeout ends its task.
    pub short_circuit: bool,
    /// Whether a trial that is stored as `aborted` is made again.
    pub retry_aborted: bool,
    /// Trials at one time.
    pub jobs: NonZeroUsize,
    /// The resident memory that a trial may use.
    pub memory_bytes: Option<u64>,
    /// The names of the caller's variables that trials get, beside those that languages need.
    pub env: Vec<String>,
    /// Absolute paths that trials may read, beside the experiment and the languages' own.
    pub mounts: Vec<Utf8PathBuf>,
    /// Whether trials can reach the network.
    pub network: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            store: None,
            params: BTreeMap::new(),
            short_circuit: false,
            retry_aborted: false,
            jobs: NonZeroUsize::MIN,
            memory_bytes: None,
            env: Vec::new(),
            mounts: Vec::new(),
            network: false,
        }
    }
}

/// A test that is ready to run.
#[derive(Debug)]
pub struct Plan {
    pub(crate) experiment: Utf8PathBuf,
    pub(crate) name: String,
    /// The experiment's git commit.
    pub(crate) hash: String,
    pub(crate) store: Utf8PathBuf,
    /// The copy of the experiment's folder.
    pub(crate) copy: Utf8PathBuf,
    pub(crate) options: Options,
    pub(crate) entries: Vec<Entry>,
    /// Each workload's blocks, with the correct code active, by its path in the experiment.
    pub(crate) sources: BTreeMap<Utf8PathBuf, Mutations>,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) language: String,
    pub(crate) workload: String,
    pub(crate) mutations: Vec<String>,
    /// The language and name of the workload that generates, where it is not the entry's own.
    pub(crate) producer: Option<(String, String)>,
    pub(crate) cross: bool,
    pub(crate) trials: u32,
    pub(crate) timeout: f64,
    /// The hashes of its workloads' source, and of its variables.
    pub(crate) source: String,
    pub(crate) params: String,
    pub(crate) builds: Vec<Build>,
    pub(crate) tasks: Vec<Task>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Build {
    pub(crate) workload: Utf8PathBuf,
    /// Sorted.
    pub(crate) mutations: Vec<String>,
    pub(crate) commands: Vec<Invocation>,
}

#[derive(Debug)]
pub(crate) struct Task {
    pub(crate) fields: Variables,
    /// The trial, or in cross mode the sampler.
    pub(crate) commands: Vec<Invocation>,
    /// In cross mode, with [`INPUTS`] in the place of the file.
    pub(crate) checker: Vec<Invocation>,
}

/// Stands for the file of one batch of samples until a trial has made it.
pub(crate) const INPUTS: &str = "<file of inputs>";

impl Plan {
    /// Reads `test`, which is a name in the experiment's `tests/` or a path, and all that it needs.
    pub fn read(experiment: &Utf8Path, test: &str, options: Options) -> Result<Self, Error> {
        let document = Document::read(&find_test(experiment, test)?)?;
        let whole = experiment.canonicalize_utf8().at(experiment)?;
        let folder = whole.file_name().unwrap_or_default();
        let mut plan = Self {
            name: files::manifest(experiment, "name")?.unwrap_or(folder.into()),
            hash: git::commit(&whole),
            store: (options.store.clone()).unwrap_or(whole.join(STORE)),
            copy: whole.join(WORK).join("copy"),
            experiment: whole,
            options,
            entries: Vec::new(),
            sources: BTreeMap::new(),
        };
        entry::read_all(&mut plan, &document)?;
        Ok(plan)
    }

    /// Where the records go.
    pub fn store(&self) -> &Utf8Path {
        &self.store
    }
}

fn find_test(experiment: &Utf8Path, test: &str) -> Result<Utf8PathBuf, Error> {
    let tests = experiment.join("tests");
    let tests = tests.strip_prefix(".").unwrap_or(&tests);
    let places = [
        tests.join(format!("{test}.json")),
        tests.join(test),
        test.into(),
    ];
    places.into_iter().find(|path| path.is_file()).ok_or_else(|| {
        let Ok(entries) = tests.read_dir_utf8() else {
            return Error::Request(format!(
                "there is no folder {tests}; run this in an experiment's folder, or write one with `tiltyard init pbt`"
            ));
        };
        let entries: Vec<_> = entries.flatten().collect();
        let names = entries.iter().filter_map(|entry| entry.file_name().strip_suffix(".json"));
        Error::Request(format!("{tests} has no test `{test}`; {}", choices(test, names)))
    })
}

impl Entry {
    pub(crate) fn limit(&self) -> Duration {
        Duration::from_secs_f64(self.timeout)
    }

    pub(crate) fn name(&self, task: &Task) -> String {
        let (language, workload) = (&self.language, &self.workload);
        let mut words = vec![format!("{language}/{workload}"), self.mutations.join("+")];
        words.extend(task.fields.values().cloned());
        words.extend(self.cross.then(|| "(cross)".into()));
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }
}

impl Build {
    pub(crate) fn name(&self) -> String {
        match &self.mutations[..] {
            [] => format!("{} without mutations", self.workload),
            mutations => format!("{} with {}", self.workload, mutations.join(", ")),
        }
    }
}
