//! The fast engine: the reference engine's verdicts, without a JVM per mutant.
//!
//! A shortcut is taken only where it can be shown to change nothing; see `docs/engines.md`.

mod docket;
mod judge;
mod pass;
mod profile;
mod rehearsal;
mod session;
mod worker;

use self::rehearsal::Rehearsal;
use crate::trial::{Test, Trial};
use crate::{Error, Measurement};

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
    let (profile, session) = match rehearsal::rehearse(trial, &mut tests, out)? {
        Ok(Rehearsal { profile, session }) => (profile, session),
        Err(reason) => return Ok(Finish::ControlFailed(reason)),
    };
    if !trial.lab.settings().skip_mutation {
        let (judgements, fallbacks) =
            out.timed("mutants", || judge::all(trial, &tests, &profile, session))?;
        out.judgements = Some(judgements);
        out.fallbacks.extend(fallbacks);
    }
    Ok(Finish::Measured)
}
