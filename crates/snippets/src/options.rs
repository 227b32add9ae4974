//! What checking a project and running a tool on it have in common.

use std::num::NonZeroUsize;
use std::time::Duration;

use camino::Utf8PathBuf;
use tiltyard_driver::parallel::jobs_that_fit;
use tiltyard_jdk::Jdk;
use tiltyard_jvm::Settings;
use tiltyard_supervisor::Layers;

/// Which snippets, and on what.
#[derive(Debug, Clone)]
pub struct Options {
    /// The project's folder; without it, the built-in catalogue.
    pub project: Option<Utf8PathBuf>,
    /// A regular expression that a snippet's id must match in full.
    pub filter: Option<String>,
    /// The JDK, in place of the default one.
    pub jdk: Option<Jdk>,
    /// Snippets side by side; by default as many as the cores and the memory allow.
    pub jobs: Option<NonZeroUsize>,
    /// A test is stopped after this, and counts for what it has run.
    pub test_limit: Duration,
    /// The tests' containment, in place of what the environment allows.
    pub layers: Option<Layers>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            project: None,
            filter: None,
            jdk: None,
            jobs: None,
            test_limit: Duration::from_secs(30),
            layers: None,
        }
    }
}

impl Options {
    /// For compiling and measuring.
    pub(crate) fn measuring_jobs(&self) -> NonZeroUsize {
        self.jobs
            .unwrap_or_else(|| jobs_that_fit(Settings::default().bytes_per_job()))
    }
}
