//! The fast engine: the reference engine's verdicts, from forks of a warm JVM.
//!
//! No run sees what another left behind, since each is a process of its own. `docs/engines.md` has
//! the design.

mod judge;
mod leader;
mod parent;
mod pool;
mod queue;
mod skipping;
mod snapshot;
mod unmutated;

pub(crate) use self::pool::Parents;
use crate::trial::{Test, Trial};
use crate::{Error, Measurement};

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

pub(crate) enum Finish {
    Measured,
    /// The stable tests fail with our probes in place, so the reference engine must try.
    ControlFailed(String),
}

/// Does the stages that `out` lacks.
pub(crate) fn measure(
    trial: &Trial<'_>,
    mut tests: Vec<Test>,
    out: &mut Measurement,
) -> Result<Finish, Error> {
    let profile = match unmutated::profile(trial, &mut tests, out) {
        Ok(profile) => profile,
        Err(Setback::Fallback(reason)) => return Ok(Finish::ControlFailed(reason)),
        Err(Setback::Failure(error)) => return Err(error),
    };
    if !trial.lab.settings().skip_mutation {
        let judged = out.timed("mutants", || judge::all(trial, &tests, &profile))?;
        out.judgements = Some(judged.judgements);
        out.fallbacks.extend(judged.fallbacks);
    }
    Ok(Finish::Measured)
}
