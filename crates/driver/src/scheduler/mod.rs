//! Deciding when each run begins, and which cores and GPUs it has. Each run has cores of its own,
//! so that no tool's time depends on who else is running.

mod queue;

use std::num::NonZeroUsize;
use std::sync::Once;
use std::time::{Duration, Instant};

use tiltyard_results::{Event, Progress};
use tiltyard_supervisor::{CorePool, Cores};

use self::queue::RunQueue;
use crate::{Error, RunResources, Settings, Tool, gpus, parallel};

const RETRY: Duration = Duration::from_millis(20);
/// A core that was just given up can stay claimed for a moment, in another thread's fork.
const QUIET_WAIT: Duration = Duration::from_secs(1);

/// Runs tools side by side. Every command that runs a tool goes through this.
pub struct RunScheduler<'a> {
    jobs: NonZeroUsize,
    pool: CorePool,
    cores_per_run: NonZeroUsize,
    oversubscribe: bool,
    warned: Once,
    progress: Progress<'a>,
}

impl<'a> RunScheduler<'a> {
    /// For `jobs` runs at a time, which must fit the machine unless they may `oversubscribe`.
    pub fn new(
        jobs: NonZeroUsize,
        cores_per_run: NonZeroUsize,
        oversubscribe: bool,
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        let pool = CorePool::new()?;
        let wanted = jobs.saturating_mul(cores_per_run).get();
        let cores = pool.capacity();
        if wanted > cores && !oversubscribe {
            return Err(Error::TooFewCores { wanted, cores });
        }
        Ok(Self {
            jobs,
            pool,
            cores_per_run,
            oversubscribe,
            warned: Once::new(),
            progress,
        })
    }

    /// How many runs with these settings this machine has the cores and the memory for.
    pub fn jobs_that_fit(settings: &Settings) -> NonZeroUsize {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let by_cores = NonZeroUsize::new(cores / settings.cores).unwrap_or(NonZeroUsize::MIN);
        let bytes_per_run = settings.limits.memory_bytes.unwrap_or(1);
        by_cores.min(parallel::jobs_that_fit(bytes_per_run))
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
        for (_, settings) in items.iter().map(&tool_of) {
            gpus::require(settings.gpus, &devices)?;
        }
        let queue = RunQueue::new(items.iter().map(tool_of), devices);
        // The queue chooses the item, so each call only stands for "one more run".
        let done = parallel::map(items, self.jobs, |_| {
            let Some(permit) = queue.take() else {
                return Ok(None);
            };
            let run = || {
                let cores = self.take_cores()?;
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
        let cores = tool.settings.cores;
        let scheduler = Self::new(NonZeroUsize::MIN, cores, oversubscribe, progress)?;
        let tool_of = |_| (tool.name.as_str(), &tool.settings);
        let mut results = scheduler.run_all(&[()], tool_of, |(), resources| work(resources))?;
        Ok(results.remove(0))
    }

    /// Cores for one run. Unless runs may share them, it waits for other Tiltyard processes to give some up.
    fn take_cores(&self) -> Result<Cores, Error> {
        let tell_once = |event| self.warned.call_once(|| (self.progress)(event));
        if self.oversubscribe {
            let cores = self.pool.share(self.cores_per_run)?;
            if cores.are_shared() || cores.numbers().len() < self.cores_per_run.get() {
                let warning = "runs share cores, so their times and scores depend on each other";
                tell_once(Event::Warning(warning));
            }
            return Ok(cores);
        }
        let start = Instant::now();
        while !tiltyard_supervisor::interrupted() {
            if let Some(cores) = self.pool.claim(self.cores_per_run)? {
                return Ok(cores);
            }
            if start.elapsed() > QUIET_WAIT {
                let waiting =
                    "waiting for cores that another Tiltyard holds (--oversubscribe shares them)";
                tell_once(Event::Waiting(waiting));
            }
            std::thread::sleep(RETRY);
        }
        Err(Error::Interrupted)
    }
}

#[test]
fn no_run_begins_after_one_has_failed() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    let mut settings = Settings::new(tiltyard_supervisor::Layers::KEEPER);
    settings.max_parallel = NonZeroUsize::new(1);
    let jobs = NonZeroUsize::new(4).unwrap();
    let scheduler = RunScheduler::new(jobs, settings.cores, true, &|_| ()).unwrap();
    let begun = AtomicUsize::new(0);
    let fail = |(): &(), _: &RunResources| -> Result<(), Error> {
        begun.fetch_add(1, Ordering::SeqCst);
        // Meanwhile the other workers come to wait for the tool's only slot.
        std::thread::sleep(RETRY);
        Err(Error::Interrupted)
    };
    let result = scheduler.run_all(&[(); 4], |()| ("tool", &settings), fail);
    assert!(result.is_err());
    assert_eq!(begun.into_inner(), 1);
}
