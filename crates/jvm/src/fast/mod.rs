//! The fast engine: the reference engine's verdicts, from forks of a warm JVM.
//!
//! A *parent* is a JVM that has warmed up on tests of our own. Every run of a suite is a forked
//! child of it, so no run sees what another left behind. A *leader* is such a child that runs the
//! tests unmutated, and is itself forked just before a mutant first makes a difference: a *late
//! fork*. `docs/engines.md` has the design.

mod class_path_copies;
mod fallback;
mod judge;
mod late;
mod leader;
mod parent;
mod pool;
mod preview;
mod queue;
mod skipping;

mod stretches;
mod unmutated;

use self::fallback::ForkError;
use self::pool::Forker;
pub(crate) use self::pool::ParentPool;
pub(crate) use self::preview::preview;
use crate::run::FreshJvm;
use crate::setup::TestSetup;
use crate::test_method::TestMethod;
use crate::{BrokenTest, Error, Measurement, flaky, run};

/// See [`flaky::among`].
pub(crate) fn flaky_among(
    broken: &[BrokenTest],
    all: &[TestMethod],
    setup: &TestSetup<'_>,
    parents: &ParentPool,
) -> Result<Vec<String>, Error> {
    match flaky::among(broken, all, &mut Forker::new(setup, parents)) {
        Ok(found) => Ok(found),
        Err(ForkError::Fallback(_)) => flaky::among(broken, all, &mut FreshJvm(setup)),
        Err(ForkError::Fatal(error)) => Err(error),
    }
}

/// Does the stages that `out` lacks.
pub(crate) fn measure(
    setup: &TestSetup<'_>,
    parents: &ParentPool,
    mut tests: Vec<TestMethod>,
    out: &mut Measurement,
) -> Result<(), Error> {
    let profile = unmutated::profile(setup, parents, &mut tests, out)?;
    if setup.context.settings.skip_mutation {
        return Ok(());
    }
    // Only the first round's fallbacks are kept, so that no mutant is counted twice.
    let mut fallbacks = None;
    let judge = |mutants: &[usize]| {
        let judged = judge::judge_all(setup, parents, &tests, &profile, mutants)?;
        fallbacks.get_or_insert(judged.fallbacks);
        Ok(judged.mutant_results)
    };
    out.mutant_results = Some(out.timed("mutants", || run::confirmed(setup, &tests, judge))?);
    out.fallbacks.extend(fallbacks.unwrap_or_default());
    Ok(())
}
