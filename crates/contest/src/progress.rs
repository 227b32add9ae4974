//! Running a step's pieces of work side by side, and telling the caller how far it is.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use tiltyard_driver::{Queue, Settings};

use crate::{Error, Event, Progress};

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
pub fn each<T: Sync, R: Send>(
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

/// Like [`spread`], for runs that begin only as their tool's `max_parallel` and the GPUs allow.
/// `tool` gives an item's tool and its settings; `work` gets the item's devices.
pub(crate) fn admit<'a, T: Sync, R: Send>(
    items: &'a [T],
    jobs: NonZeroUsize,
    tool: impl Fn(&'a T) -> (&'a str, &'a Settings),
    work: impl Fn(&'a T, &[String]) -> Result<R, Error> + Sync,
) -> Result<Vec<R>, Error> {
    let queue = Queue::new(items.iter().map(tool))?;
    let done = spread(items, jobs, |_| {
        let Some(ticket) = queue.take() else {
            return Ok(None);
        };
        let result = work(&items[ticket.place], &ticket.gpus).inspect_err(|_| queue.close());
        Ok(Some((ticket.place, result?)))
    })?;
    let mut done = Vec::from_iter(done.into_iter().flatten());
    done.sort_by_key(|(place, _)| *place);
    Ok(done.into_iter().map(|(_, result)| result).collect())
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
    let next = AtomicUsize::new(0);
    let failure = OnceLock::new();
    let results = Mutex::new(Vec::new());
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
