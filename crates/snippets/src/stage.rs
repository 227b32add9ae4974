//! Working through snippets in parallel, until the user interrupts.

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use tiltyard_contest::{self as contest, Progress};

use crate::Error;

/// [`contest::each`], for work that fails with this crate's errors.
pub(crate) fn stage<T: Sync, R: Send>(
    title: &str,
    items: &[T],
    jobs: NonZeroUsize,
    progress: Progress<'_>,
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

/// Turns a failure that concerns one snippet into text, so that the others go on. An interruption
/// stays an error.
pub(crate) fn unless_interrupted<T>(result: Result<T, Error>) -> Result<Result<T, String>, Error> {
    match result {
        Err(_) if tiltyard_supervisor::interrupted() => Err(contest::Error::Interrupted.into()),
        other => Ok(other.map_err(|error| error.to_string())),
    }
}
