//! The fast engine: the reference engine's verdicts, from forks of a warm JVM.
//!
//! No run sees what another left behind, since each is a process of its own. `docs/engines.md` has
//! the design.

mod judge;
mod leader;
mod lending;
mod parent;
mod pool;
mod queue;
mod skipping;
mod snapshot;
mod unmutated;

pub(crate) use self::pool::Parents;
use crate::trial::{Test, Trial};
use crate::{Error, Measurement, run};

/// Why a shortcut was not taken, or a failure that no other way of running the tests would avoid.
enum Setback {
    Fallback(String),
    Failure(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Failure(error)
    }
}

/// Does the stages that `out` lacks.
pub(crate) fn measure(
    trial: &Trial<'_>,
    mut tests: Vec<Test>,
    out: &mut Measurement,
) -> Result<(), Error> {
    let profile = unmutated::profile(trial, &mut tests, out)?;
    if trial.measurer.settings().skip_mutation {
        return Ok(());
    }
    // Those of the first round, in which each mutant is counted once.
    let mut fallbacks = None;
    let judge = |mutants: &[usize]| {
        let judged = judge::some(trial, &tests, &profile, mutants)?;
        fallbacks.get_or_insert(judged.fallbacks);
        Ok(judged.judgements)
    };
    out.judgements = Some(out.timed("mutants", || run::confirmed(trial, &tests, judge))?);
    out.fallbacks.extend(fallbacks.unwrap_or_default());
    Ok(())
}
