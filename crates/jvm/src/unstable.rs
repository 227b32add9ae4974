//! Tests that passed five times and then fail without a mutant: by chance, or because they notice
//! our copy of the class. They are broken too, and the measurement begins again without them.

use crate::{BrokenTest, Error, Measurement};

/// How often in a row the stable tests must pass.
pub(crate) const STABLE_RUNS: usize = 5;
/// How the reason begins for a test that has passed before.
pub(crate) const FAILS_LATER: &str = "it fails";

/// Calls `measure` with the tests that are known to be broken, until it finds no more. `measure`
/// does the stages that `out` lacks, and lists only the broken tests that it finds itself.
pub(crate) fn measure_without(
    mut known: Vec<BrokenTest>,
    out: &mut Measurement,
    mut measure: impl FnMut(&[BrokenTest], &mut Measurement) -> Result<(), Error>,
) -> Result<(), Error> {
    if out.stability.is_some() {
        // An earlier attempt has listed them.
        known.clear();
    }
    loop {
        let result = measure(&known, out);
        if let Some(stability) = &mut out.stability {
            stability.broken.splice(..0, known.drain(..));
        }
        let Err(Error::Unstable(found)) = result else {
            return result;
        };
        known.extend(out.stability.take().unwrap_or_default().broken);
        known.extend(found);
        out.coverage = None;
        out.faults = None;
        out.incompatible.clear();
        out.mutant_results = None;
        out.fallbacks.clear();
    }
}

/// The error for these tests, each with what went wrong and `when`.
pub(crate) fn error(mut tests: Vec<BrokenTest>, when: &str) -> Error {
    if tests.is_empty() {
        return Error::Measuring(format!("a failure {when} is that of no test"));
    }
    for test in &mut tests {
        test.reason = format!("{FAILS_LATER} {when}: {}", test.reason);
    }
    Error::Unstable(tests)
}
