//! What checking a project and running a tool on it have in common.

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::time::Duration;

use camino::Utf8PathBuf;
use tiltyard_contest::{self as contest, Progress, compute};
use tiltyard_jvm::{Jdk, Settings};
use tiltyard_supervisor::Layers;

use crate::Error;

/// Which snippets, and on what.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The project's folder; without it, the built-in catalogue.
    pub project: Option<Utf8PathBuf>,
    /// A regular expression that a snippet's id must match in full.
    pub filter: Option<String>,
    /// The JDK, in the place of the default one.
    pub jdk: Option<Jdk>,
    /// Snippets side by side; by default as many as the cores and the memory allow.
    pub jobs: Option<NonZeroUsize>,
    /// A test is stopped after this, and counts for what it has run.
    pub test_limit: Duration,
    /// The tests' containment, in the place of what the environment allows.
    pub(crate) layers: Option<Layers>,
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
            .unwrap_or_else(|| compute::jobs_that_fit(Settings::default().bytes_per_job()))
    }
}

/// [`contest::each`], for work that fails with this crate's errors.
pub(crate) fn stage<T: Sync, R: Send>(
    title: &str,
    items: &[T],
    (jobs, progress): (NonZeroUsize, Progress<'_>),
    name: impl Fn(&T) -> String + Sync,
    work: impl Fn(&T) -> Result<(R, Option<String>), Error> + Sync,
) -> Result<Vec<R>, Error> {
    let first = OnceLock::new();
    let done = contest::each(title, items, jobs, progress, name, |item| {
        let result = if tiltyard_supervisor::interrupted() {
            Err(contest::Error::Interrupted.into())
        } else {
            work(item)
        };
        result.map_err(|error| {
            let _ = first.set(error);
            contest::Error::Interrupted
        })
    });
    done.map_err(|error| first.into_inner().unwrap_or(error.into()))
}

/// Sets a failure that concerns one snippet apart from the user's wish to stop.
pub(crate) fn spare<T>(result: Result<T, Error>) -> Result<Result<T, String>, Error> {
    match result {
        Err(_) if tiltyard_supervisor::interrupted() => Err(contest::Error::Interrupted.into()),
        other => Ok(other.map_err(|error| error.to_string())),
    }
}
