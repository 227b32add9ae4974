//! Keeps machine load from deciding a verdict.
//!
//! Our own limits are on a clock that load does not advance, but `@Test(timeout)` is on the wall
//! clock. When such a limit runs out while the JVM was short of cores, the run is repeated with our
//! other runs held back, and with the limit stretched by as much as the JVM is slowed down.

use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use crate::Error;

const ATTEMPTS: usize = 6;
/// A shorter wait says too little about the share of a core that the JVM had.
pub(crate) const TELLING: Duration = Duration::from_millis(500);

/// The conditions of one run.
#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    /// The tests' own limits, in hundredths of what they ask for.
    pub(crate) patience: u32,
    alone: bool,
}

/// A limit ran out, and load may be why. The next attempt should have this patience.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Doubt(u32);

impl Attempt {
    pub(crate) const FIRST: Self = Self {
        patience: 100,
        alone: false,
    };

    /// Weighs a limit that ran out though stretched to `stretch` hundredths, in a JVM that had a
    /// `share` of the cores it wanted: during the test if that was `telling`, else since its start.
    pub(crate) fn doubt(self, stretch: u32, share: f64, telling: bool) -> Option<Doubt> {
        let enough = share * f64::from(stretch) >= if telling { 90.0 } else { 75.0 };
        match (telling || self.alone, enough) {
            (true, true) => None,
            (true, false) => Some(Doubt((125.0 / share.max(0.01)) as u32)),
            (false, _) => Some(Doubt(self.patience)),
        }
    }
}

/// Shared by every run of tests, and held alone by one that needs the machine quiet.
#[derive(Default)]
pub(crate) struct Floor(RwLock<()>);

impl Floor {
    /// Runs tests beside the other runs of tests.
    pub(crate) fn alongside<T>(&self, run: impl FnOnce() -> T) -> T {
        let _shared = self.0.read().unwrap_or_else(PoisonError::into_inner);
        run()
    }

    /// Runs tests until load cannot have spoilt the result.
    pub(crate) fn despite_load<T, E: From<Error>>(
        &self,
        mut run: impl FnMut(Attempt) -> Result<T, E>,
        doubt: impl Fn(&T) -> Option<Doubt>,
    ) -> Result<T, E> {
        let mut result = self.alongside(|| run(Attempt::FIRST))?;
        for _ in 1..ATTEMPTS {
            let Some(Doubt(patience)) = doubt(&result) else {
                break;
            };
            let _alone = self.0.write().unwrap_or_else(PoisonError::into_inner);
            result = run(Attempt {
                patience,
                alone: true,
            })?;
        }
        match doubt(&result) {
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
