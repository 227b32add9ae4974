//! A whole contest from one file: checking it, running it, and saying how far it is.

mod agenda;
mod check;
mod contestant;
mod crew;
mod entry;
pub(crate) mod env;
mod estimate;
mod existing;
mod field;
mod file;
pub(crate) mod fingerprint;
mod hold;
mod init;
pub(crate) mod invocation;
mod labs;
mod ledger;
pub(crate) mod manifest;
mod outdated;
mod presence;
mod problem;
mod redo;
mod run;
pub mod slurm;
mod start;
mod status;
mod subjects;

use std::num::NonZeroUsize;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::{Drivers, Tool};
use tiltyard_jvm::Jdk;

pub use self::check::{Checked, check};
pub use self::entry::{Entry, Symptoms};
pub use self::env::hash_plain_env;
pub use self::estimate::Estimate;
pub use self::hold::Hold;
pub(crate) use self::hold::Pause;
pub use self::init::{Draft, Drafted, init};
pub use self::manifest::{Facts, change};
pub use self::problem::Problems;
pub use self::run::{Outcome, run};
pub use self::status::{Counts, Failure, Status, ToolStatus, status};
use crate::benchmarks::Benchmarks;
use crate::{Error, Progress};

/// The name that commands look for when they are given none.
pub const FILE: &str = "tiltyard.toml";
/// The folder of the built-in tools, and of those that have none of their own.
pub(crate) const SHED: &str = ".tools";

/// What is particular to a machine or to one call, and so is not in the file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Takes the place of the file's `java`.
    pub jdk: Option<Jdk>,
    /// Takes the place of the file's `benchmarks_root`.
    pub benchmarks_root: Option<Utf8PathBuf>,
    /// Runs side by side; by default as many as the cores and the memory allow.
    pub jobs: Option<NonZeroUsize>,
    /// Whether runs may share cores when there are too few.
    pub oversubscribe: bool,
    /// Patterns for finished runs that are to be made again.
    pub redo: Vec<String>,
    /// The calling program's own drivers.
    pub drivers: Drivers,
    /// The words of the command that was typed, for the record.
    pub command: Vec<String>,
}

/// Whether a file's name is that of a campaign file, and not of a `benchmarks.list`.
pub fn is_file(path: &Utf8Path) -> bool {
    path.extension()
        .is_some_and(|kind| kind.eq_ignore_ascii_case("toml"))
}

/// The `[[tool]]` of this name, on the terms of its file, which needs no subject and no budget.
///
/// A built-in tool is installed below `shed`. [`Tool::faults`] says whether the tool can run.
pub fn tool(
    file: &Utf8Path,
    name: &str,
    shed: &Utf8Path,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Tool, Error> {
    Ok(Entry::read(file, name, shed, options, progress)?.tool)
}

/// A campaign file's benchmarks, fetched and built if need be, for the single steps.
pub fn benchmarks(
    file: &Utf8Path,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Benchmarks, Error> {
    let problems = Problems::new(file);
    let campaign = file::Campaign::read(file, &problems)?;
    let jdk = field::default_jdk(&campaign, options, &problems)?;
    let finder = subjects::Finder {
        jdk: &jdk,
        problems: &problems,
        progress,
    };
    let classes = finder.classes(&campaign, options.benchmarks_root.as_deref())?;
    problems.settle()?;
    Ok(Benchmarks::new(
        file,
        classes.into_iter().map(|class| class.benchmark).collect(),
    ))
}
