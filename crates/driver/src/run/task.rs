//! What a run is asked to do.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_supervisor::Cores;

use super::Listener;
use crate::Progress;

/// A class under test. All paths are absolute.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Subject {
    /// Its binary name, such as `com.example.Stack`.
    pub class: String,
    /// The folder of the sources.
    pub src: Utf8PathBuf,
    /// The folder of the compiled classes.
    pub bin: Utf8PathBuf,
    /// `bin`, and then all that it needs.
    pub classpath: Vec<Utf8PathBuf>,
    /// What no tool may read: the version before a fix, and the developers' tests.
    pub hidden: Vec<Utf8PathBuf>,
}

impl Subject {
    /// `bin` need not be among the `libraries`.
    pub fn new(class: &str, src: &Utf8Path, bin: &Utf8Path, libraries: &[Utf8PathBuf]) -> Self {
        let others = libraries.iter().filter(|entry| *entry != bin).cloned();
        Self {
            class: class.into(),
            src: src.into(),
            bin: bin.into(),
            classpath: [bin.into()].into_iter().chain(others).collect(),
            hidden: Vec::new(),
        }
    }

    /// Those of [`Self::hidden`] that exist and are no part of the subject, without links.
    pub(crate) fn real_hidden(&self) -> Vec<Utf8PathBuf> {
        let real = |path: &Utf8PathBuf| path.canonicalize_utf8().ok();
        let own = Vec::from_iter(self.classpath.iter().chain([&self.src]).filter_map(real));
        let hidden = self.hidden.iter().filter_map(real);
        hidden.filter(|path| !own.contains(path)).collect()
    }

    /// Naming a hidden file in a command, or linking to it, does not open it.
    pub(crate) fn without_hidden(&self, paths: &[Utf8PathBuf]) -> Vec<Utf8PathBuf> {
        let hidden = self.real_hidden();
        let is_hidden = |path: &&Utf8PathBuf| {
            let real = || path.canonicalize_utf8().unwrap_or_default();
            hidden.iter().any(|dir| real().starts_with(dir))
        };
        paths
            .iter()
            .filter(|path| !is_hidden(path))
            .cloned()
            .collect()
    }
}

/// One run to make.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Task {
    /// What it tests.
    pub subject: Subject,
    /// The run's folder, which appears by one rename. Its parent must exist.
    pub run: Utf8PathBuf,
    /// The tool's `TILTYARD_SEED`.
    pub seed: u32,
    /// The tests that a dynamic tool starts from.
    pub given: Option<Source>,
    /// A folder from [`crate::write_mutants`], for a tool that sees the mutants.
    pub mutants: Option<Utf8PathBuf>,
}

impl Task {
    /// A run of a static tool.
    pub fn new(subject: Subject, run: impl Into<Utf8PathBuf>, seed: u32) -> Self {
        Self {
            subject,
            run: run.into(),
            seed,
            given: None,
            mutants: None,
        }
    }

    pub(super) fn name(&self) -> &str {
        self.run.file_name().unwrap_or("run")
    }
}

/// A finished run whose tests are given to a dynamic tool.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Source {
    /// Whose they are.
    pub from: String,
    /// The run's folder.
    pub run: Utf8PathBuf,
}

impl Source {
    /// The tests of the run in the folder `run`, which `from` made.
    pub fn new(from: &str, run: &Utf8Path) -> Self {
        let from = from.into();
        let run = run.into();
        Self { from, run }
    }
}

/// What some runs share.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Turn<'a> {
    /// Seconds for a class.
    pub budget: u32,
    /// From [`crate::Seating`].
    pub cores: &'a Cores,
    /// From a [`crate::Ticket`].
    pub gpus: &'a [String],
    /// Gets the warnings.
    pub progress: Progress<'a>,
    /// Gets the lines of `log.txt` as they pass.
    pub listener: Listener<'a>,
}

impl<'a> Turn<'a> {
    /// Without GPUs, and with nobody listening.
    pub fn new(budget: u32, cores: &'a Cores) -> Self {
        Self {
            budget,
            cores,
            gpus: &[],
            progress: &|_| (),
            listener: &|_, _, _| (),
        }
    }
}
