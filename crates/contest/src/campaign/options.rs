//! The options of one call.

use std::num::NonZeroUsize;

use camino::Utf8PathBuf;
use tiltyard_driver::Drivers;
use tiltyard_jdk::Jdk;

use crate::steps::idle::QueueCheck;

/// What is particular to a machine or to one call, and so is not in the file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Takes the place of the file's `java`.
    #[doc(hidden)]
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
    #[doc(hidden)]
    pub command: Vec<String>,
    /// Asks a cluster whether it still has jobs for the folder. Without it, a folder is refused
    /// while its records show a submission that has not ended.
    #[doc(hidden)]
    pub check_queue: Option<QueueCheck>,
}
