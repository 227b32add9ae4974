//! Keeps machine load from deciding a verdict.
//!
//! Our own limits are on a clock that load does not advance, but `@Test(timeout)` is on the wall
//! clock. When such a limit runs out while the JVM was short of cores, the run is repeated with our
//! other runs held back, and with the limit stretched by as much as the JVM is slowed down.

use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use crate::Error;

const ATTEMPTS: usize = 6;
/// A test that is shorter than this says too little about the share of a core that it had.
pub(crate) const RELIABLE_SAMPLE: Duration = Duration::from_millis(500);

/// The conditions of one run.
#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    /// The tests' own time limits, in percent of what they ask for.
    pub(crate) limit_percent: u32,
    alone: bool,
}

/// A time limit ran out, and load may be why. Holds the next attempt's `limit_percent`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Retry(u32);

impl Attempt {
    pub(crate) const FIRST: Self = Self {
        limit_percent: 100,
        alone: false,
    };

    /// Decides whether to retry after a limit ran out that had been stretched to `stretch` percent.
    /// The JVM had `share` of the processor time that it wanted: during the test if `is_reliable`,
    /// and otherwise since its start.
    pub(crate) fn retry(self, stretch: u32, share: f64, is_reliable: bool) -> Option<Retry> {
        let enough = share * f64::from(stretch) >= if is_reliable { 90.0 } else { 75.0 };
        match (is_reliable || self.alone, enough) {
            (true, true) => None,
            (true, false) => Some(Retry((125.0 / share.max(0.01)) as u32)),
            (false, _) => Some(Retry(self.limit_percent)),
        }
    }
}

/// A lock that all runs of tests share, and that a retry holds alone so that the machine is quiet.
#[derive(Default)]
pub(crate) struct LoadGate(RwLock<()>);

impl LoadGate {
    /// Runs tests beside the other runs of tests.
    pub(crate) fn run_shared<T>(&self, run: impl FnOnce() -> T) -> T {
        let _shared = self.0.read().unwrap_or_else(PoisonError::into_inner);
        run()
    }

    /// Runs tests until load cannot have spoilt the result.
    pub(crate) fn retry_under_load<T, E: From<Error>>(
        &self,
        mut run: impl FnMut(Attempt) -> Result<T, E>,
        retry: impl Fn(&T) -> Option<Retry>,
    ) -> Result<T, E> {
        let mut result = self.run_shared(|| run(Attempt::FIRST))?;
        for _ in 1..ATTEMPTS {
            let Some(Retry(limit_percent)) = retry(&result) else {
                break;
            };
            let _alone = self.0.write().unwrap_or_else(PoisonError::into_inner);
            result = run(Attempt {
                limit_percent,
                alone: true,
            })?;
        }
        match retry(&result) {
            None => Ok(result),
            Some(_) => Err(Error::Measuring(
                "a test's own time limit runs out, and the machine is too busy to tell why; \
                 measure again when it is quieter"
                    .into(),
            )
            .into()),
        }
    }
}
