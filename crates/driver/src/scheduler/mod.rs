//! Deciding when each run begins, and which cores and GPUs it has.

mod cores;
mod queue;

use std::num::NonZeroUsize;

use tiltyard_results::Progress;

use self::cores::CoreAllocator;
use self::queue::RunQueue;
use crate::{Error, RunResources, Settings, Tool, gpus, parallel};

/// Runs tools side by side. Every command that runs a tool goes through this.
pub struct RunScheduler<'a> {
    jobs: NonZeroUsize,
    cores: CoreAllocator,
    progress: Progress<'a>,
}

impl<'a> RunScheduler<'a> {
    /// For `jobs` runs at a time, each with so many `cores`. Unless they may `oversubscribe`, the
    /// machine must have that many.
    pub fn new(
        jobs: NonZeroUsize,
        cores: NonZeroUsize,
        oversubscribe: bool,
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        Ok(Self {
            cores: CoreAllocator::new(jobs, cores, oversubscribe)?,
            jobs,
            progress,
        })
    }

    /// How many runs with these settings this machine has the cores and the memory for.
    pub fn jobs_that_fit(settings: &Settings) -> NonZeroUsize {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let by_cores = NonZeroUsize::new(cores / settings.cores).unwrap_or(NonZeroUsize::MIN);
        by_cores.min(parallel::jobs_that_fit(
            settings.limits.memory_bytes.unwrap_or(1),
        ))
    }

    /// Does `work` for each item with the resources of one run, and stops at the first error.
    ///
    /// `tool_of` gives an item's tool by its name and settings. Items begin in their order, as far
    /// as each tool's `max_parallel` and the GPUs allow, and their results keep that order.
    pub fn run_all<'t, T: Sync, R: Send, E: From<Error> + Send>(
        &self,
        items: &'t [T],
        tool_of: impl Fn(&'t T) -> (&'t str, &'t Settings),
        work: impl Fn(&'t T, &RunResources) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let devices = gpus::visible();
        items
            .iter()
            .try_for_each(|item| gpus::require(tool_of(item).1.gpus, &devices))?;
        let queue = RunQueue::new(items.iter().map(tool_of), devices);
        // The queue chooses the item, so each call only stands for "one more run".
        let done = parallel::map(items, self.jobs, |_| {
            let Some(permit) = queue.take() else {
                return Ok(None);
            };
            let run = || {
                let cores = self.cores.take(self.progress)?;
                let gpus = permit.gpus.clone();
                work(&items[permit.index], &RunResources { cores, gpus })
            };
            // The queue closes while the permit is held, or a waiting run could still begin.
            let result = run().inspect_err(|_| queue.close());
            result.map(|result| Some((permit.index, result)))
        })?;
        let mut done = Vec::from_iter(done.into_iter().flatten());
        done.sort_by_key(|(index, _)| *index);
        Ok(done.into_iter().map(|(_, result)| result).collect())
    }

    /// Like [`RunScheduler::run_all`], for a single run of `tool`.
    pub fn run_one<R: Send, E: From<Error> + Send>(
        tool: &Tool,
        oversubscribe: bool,
        progress: Progress<'a>,
        work: impl Fn(&RunResources) -> Result<R, E> + Sync,
    ) -> Result<R, E> {
        let scheduler = Self::new(
            NonZeroUsize::MIN,
            tool.settings.cores,
            oversubscribe,
            progress,
        )?;
        let tool_of = |_| (tool.name.as_str(), &tool.settings);
        let mut results = scheduler.run_all(&[()], tool_of, |(), resources| work(resources))?;
        Ok(results.remove(0))
    }
}
