//! Tells the broken tests that sometimes pass from those that always fail.

use crate::BrokenTest;
use crate::run::{self, HANGS, TestRunner};
use crate::target::ClassVersion;
use crate::test_method::TestMethod;
use crate::unstable::{FAILS_LATER, STABLE_RUNS};

/// The names of the broken tests that have passed before, or pass when they are run again by
/// themselves.
/// Those that hang are not tried, since each try would take the whole time limit.
pub(crate) fn among<R: TestRunner>(
    broken: &[BrokenTest],
    all: &[TestMethod],
    runner: &mut R,
) -> Result<Vec<String>, R::Error> {
    let is_among = |test: &TestMethod, list: &[BrokenTest]| {
        let name = test.declared();
        list.iter()
            .any(|it| it.test == name && !it.reason.starts_with(HANGS))
    };
    let mut failing = all.to_vec();
    failing.retain(|test| test.unsupported.is_none() && is_among(test, broken));
    let has_passed = broken
        .iter()
        .filter(|it| it.reason.starts_with(FAILS_LATER));
    let mut flaky = Vec::from_iter(has_passed.map(|it| it.test.clone()));
    failing.retain(|test| !flaky.contains(&test.declared()));
    for _ in 1..STABLE_RUNS {
        let failures = runner.all_failures(&failing, ClassVersion::Untouched, &[])?;
        let again = run::broken(&failing, &failures);
        let names = failing.iter().map(TestMethod::declared);
        flaky.extend(names.filter(|name| again.iter().all(|it| it.test != *name)));
        failing.retain(|test| is_among(test, &again));
    }
    flaky.sort();
    flaky.dedup();
    Ok(flaky)
}
