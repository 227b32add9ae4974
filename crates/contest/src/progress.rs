//! Running a step's pieces of work side by side, and telling the caller how far it is.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::Error;

/// What a step reports as it goes.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something slow that happens once, such as a download.
    Waiting(&'a str),
    /// A stage with this many pieces of work begins, and ends when all have finished.
    Stage(&'a str, usize),
    /// A piece of work has begun.
    Started(&'a str),
    /// A piece of work has finished, perhaps with something that the user would not expect.
    Finished(&'a str, Option<&'a str>),
    /// Something that the user should know.
    Warning(&'a str),
}

/// Receives events, from any thread.
pub type Progress<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// What a step did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Runs that it finished.
    pub finished: usize,
    /// Runs that were finished already.
    pub skipped: usize,
    /// Runs that the harness failed to measure. The next call tries them again.
    pub unmeasured: usize,
}

/// Does `work` on every item as one stage, and reports each under its name.
pub(crate) fn each<T: Sync, R: Send>(
    stage: &str,
    items: &[T],
    jobs: NonZeroUsize,
    progress: Progress<'_>,
    name: impl Fn(&T) -> String + Sync,
    work: impl Fn(&T) -> Result<(R, Option<String>), Error> + Sync,
) -> Result<Vec<R>, Error> {
    if !items.is_empty() {
        progress(Event::Stage(stage, items.len()));
    }
    spread(items, jobs, |item| {
        let name = name(item);
        progress(Event::Started(&name));
        let (result, surprise) = work(item)?;
        progress(Event::Finished(&name, surprise.as_deref()));
        Ok(result)
    })
}

/// Does `work` on every item, beginning them in order, and stops at the first error.
///
/// Each thread takes items until none is left, and only then helps with other threads' nested
/// rayon jobs: sharing one item costs more than starting the next.
pub(crate) fn spread<T: Sync, R: Send>(
    items: &[T],
    jobs: NonZeroUsize,
    work: impl Fn(&T) -> Result<R, Error> + Sync,
) -> Result<Vec<R>, Error> {
    if items.is_empty() {
        return Ok(Vec::new());
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.get())
        .build();
    let pool = pool.map_err(|cause| Error::Jobs(cause.to_string()))?;
    let (next, failure, results) = (AtomicUsize::new(0), OnceLock::new(), Mutex::new(Vec::new()));
    pool.broadcast(|_| {
        while failure.get().is_none() {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(number) else {
                return;
            };
            match work(item) {
                Ok(result) => results
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push((number, result)),
                Err(error) => drop(failure.set(error)),
            }
        }
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by_key(|(number, _)| *number);
    failure.into_inner().map_or(
        Ok(results.into_iter().map(|(_, result)| result).collect()),
        Err,
    )
}
