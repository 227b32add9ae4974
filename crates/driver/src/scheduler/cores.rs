//! Handing out cores, so that no tool's time depends on who else is running.

use std::num::NonZeroUsize;
use std::sync::Once;
use std::time::{Duration, Instant};
use tiltyard_results::{Event, Progress};
use tiltyard_supervisor::{CorePool, Cores};

use crate::Error;

const RETRY: Duration = Duration::from_millis(20);
/// A core that was just given up can stay claimed for a moment, in another thread's fork.
const QUIET_WAIT: Duration = Duration::from_secs(1);

/// Gives each run cores of its own.
pub(super) struct CoreAllocator {
    pool: CorePool,
    each: NonZeroUsize,
    oversubscribe: bool,
    warned: Once,
}

impl CoreAllocator {
    /// For `jobs` runs at a time, with `each` cores. Unless they may `oversubscribe`, they must fit.
    pub(super) fn new(
        jobs: NonZeroUsize,
        each: NonZeroUsize,
        oversubscribe: bool,
    ) -> Result<Self, Error> {
        let pool = CorePool::new()?;
        let wanted = jobs.saturating_mul(each).get();
        let cores = pool.capacity();
        if wanted > cores && !oversubscribe {
            return Err(Error::TooFewCores { wanted, cores });
        }
        Ok(Self {
            pool,
            each,
            oversubscribe,
            warned: Once::new(),
        })
    }

    /// Cores for one run. Unless runs may share them, it waits for other Tiltyard processes to give some up.
    pub(super) fn take(&self, progress: Progress<'_>) -> Result<Cores, Error> {
        if self.oversubscribe {
            let cores = self.pool.share(self.each)?;
            if cores.are_shared() || cores.numbers().len() < self.each.get() {
                let warning = "runs share cores, so their times and scores depend on each other";
                self.warned.call_once(|| progress(Event::Warning(warning)));
            }
            return Ok(cores);
        }
        let start = Instant::now();
        while !tiltyard_supervisor::interrupted() {
            if let Some(cores) = self.pool.claim(self.each)? {
                return Ok(cores);
            }
            if start.elapsed() > QUIET_WAIT {
                let waiting =
                    "waiting for cores that another Tiltyard holds (--oversubscribe shares them)";
                self.warned.call_once(|| progress(Event::Waiting(waiting)));
            }
            std::thread::sleep(RETRY);
        }
        Err(Error::Interrupted)
    }
}
