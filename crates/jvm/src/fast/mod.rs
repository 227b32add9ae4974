//! The fast engine: the reference engine's verdicts, without a JVM per mutant.
//!
//! A shortcut is taken only where it can be shown to change nothing; see `docs/measurement.md`.

mod judge;
mod rehearsal;
mod worker;

use crate::trial::{Test, Trial};
use crate::{Error, Measurement, Stability};

pub(crate) enum Finish {
    Measured,
    /// The stable tests fail with our probes in place, so the reference engine must try.
    ControlFailed(String),
}

pub(crate) fn measure(
    trial: &Trial<'_>,
    mut tests: Vec<Test>,
    out: &mut Measurement,
) -> Result<Finish, Error> {
    let mut broken = Vec::new();
    let mut shared = out.timed("stabilise", || rehearsal::shared(trial, &tests))?;
    if shared.is_err() {
        // Only fresh JVMs may call a test broken.
        broken = out.timed("stabilise", || rehearsal::stabilise(trial, &mut tests))?;
        if !broken.is_empty() {
            shared = out.timed("stabilise", || rehearsal::shared(trial, &tests))?;
        }
    }
    let (profile, worker) = match shared {
        Ok(shared) => shared,
        Err(reason) => {
            out.fallbacks.insert(reason, 1);
            match out.timed("coverage", || rehearsal::apart(trial, &tests))? {
                Ok(profile) => (profile, None),
                Err(reason) => return Ok(Finish::ControlFailed(reason)),
            }
        }
    };
    out.stability = Some(Stability {
        broken,
        execution_ms: profile.took.as_millis() as u64,
    });
    out.coverage = Some(trial.target.count(trial.lab, &profile.coverage)?);

    let (judgements, fallbacks) =
        out.timed("mutants", || judge::all(trial, &tests, &profile, worker))?;
    out.judgements = Some(judgements);
    out.fallbacks.extend(fallbacks);
    Ok(Finish::Measured)
}
