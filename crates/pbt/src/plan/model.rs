//! The types of a plan: its entries, and each entry's builds and tasks.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use camino::{Utf8Path, Utf8PathBuf};

use super::invocation::{Invocation, Variables};
use crate::Mutations;

/// The store's name in an experiment's folder.
pub const STORE: &str = "store.jsonl";

/// In an experiment's folder, what `run` keeps beside the store. It can be removed at any time.
pub(crate) const WORK: &str = ".tiltyard";

/// How to run a test.
#[derive(Debug, Clone)]
pub struct Options {
    /// The store, if not [`STORE`] in the experiment's folder.
    pub store: Option<Utf8PathBuf>,
    /// Variables that take the place of the entries' `params`.
    pub params: BTreeMap<String, String>,
    /// The strategies to run. Empty means all.
    pub strategies: Vec<String>,
    /// Takes the place of the entries' `trials`.
    pub trials: Option<u32>,
    /// Takes the place of the entries' `timeout`, in seconds.
    pub timeout: Option<f64>,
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
            strategies: Vec::new(),
            trials: None,
            timeout: None,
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
    pub(crate) commit: String,
    pub(crate) store: Utf8PathBuf,
    /// The copy of the experiment's folder.
    pub(crate) copy: Utf8PathBuf,
    pub(crate) options: Options,
    pub(crate) entries: Vec<PlannedEntry>,
    /// Each workload's mutations, with the correct code active, by its path in the experiment.
    pub(crate) sources: BTreeMap<Utf8PathBuf, Mutations>,
}

/// A workload as records name it.
#[derive(Debug, Clone, Default)]
pub(crate) struct WorkloadId {
    pub(crate) language: String,
    pub(crate) name: String,
}

/// One entry of the test description: tasks that share a workload and a set of mutations.
#[derive(Debug)]
pub(crate) struct PlannedEntry {
    pub(crate) workload: WorkloadId,
    pub(crate) mutations: Vec<String>,
    /// The workload that generates the inputs, where it is not the entry's own.
    pub(crate) producer: Option<WorkloadId>,
    pub(crate) cross: bool,
    /// What `Record::program` gives for the entry's records.
    pub(crate) program: String,
    pub(crate) trials: u32,
    /// In seconds.
    pub(crate) timeout: f64,
    pub(crate) source_hash: String,
    pub(crate) params_hash: String,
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
    /// Where the records go.
    pub fn store(&self) -> &Utf8Path {
        &self.store
    }
}

impl Task {
    /// The names of its fields other than `strategy` and `property`.
    pub(crate) fn extra_fields(&self) -> impl Iterator<Item = &str> {
        let names = self.fields.keys().map(String::as_str);
        names.filter(|name| !matches!(*name, "strategy" | "property"))
    }
}

impl PlannedEntry {
    pub(crate) fn mode(&self) -> &'static str {
        if self.cross { "cross" } else { "solve" }
    }

    pub(crate) fn name(&self, task: &Task) -> String {
        let WorkloadId { language, name } = &self.workload;
        let mut words = vec![format!("{language}/{name}"), self.mutations.join("+")];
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
