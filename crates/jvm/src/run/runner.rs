//! What fresh and forked JVMs have in common: how they are asked to run tests.

use super::test_run::{Failure, TestRun};
use super::timeout::TimeLimit;
use crate::target::ClassVersion;
use crate::test_method::TestMethod;

/// When a run ends.
#[derive(Clone, Copy, Default)]
pub(crate) struct RunUntil<'a> {
    /// If this is empty, only the limit for a test that hangs applies.
    pub(crate) limits: &'a [TimeLimit<'a>],
    pub(crate) stop_at_failure: bool,
}

/// A way to run tests from their start, in fresh state and fresh folders.
pub(crate) trait TestRunner {
    type Error;

    fn run(
        &mut self,
        tests: &[TestMethod],
        version: ClassVersion,
        until: RunUntil<'_>,
    ) -> Result<TestRun, Self::Error>;

    /// Every failure, in order. After one that ends the JVM, the other tests run again without that
    /// test.
    fn all_failures(
        &mut self,
        tests: &[TestMethod],
        version: ClassVersion,
        limits: &[TimeLimit<'_>],
    ) -> Result<Vec<Failure>, Self::Error> {
        let until = RunUntil {
            limits,
            stop_at_failure: false,
        };
        let mut failures = Vec::new();
        let mut left = Vec::from_iter(0..tests.len());
        loop {
            let subset = Vec::from_iter(left.iter().map(|&test| tests[test].clone()));
            let run = self.run(&subset, version, until)?;
            let fatal = run.fatal().map(|failure| failure.tests.clone());
            for failure in run.failures {
                if let Some(numbers @ [first, ..]) = left.get(failure.tests.clone()) {
                    let tests = *first..numbers[numbers.len() - 1] + 1;
                    failures.push(Failure { tests, ..failure });
                }
            }
            match fatal.filter(|fatal| !fatal.is_empty() && fatal.end <= left.len()) {
                Some(fatal) => drop(left.drain(fatal)),
                None => return Ok(failures),
            }
        }
    }

    /// The failures that decide a mutant's verdict: the first, or all for a full matrix.
    fn failures_on(
        &mut self,
        tests: &[TestMethod],
        mutant: usize,
        limit: TimeLimit<'_>,
        full_matrix: bool,
    ) -> Result<Vec<Failure>, Self::Error> {
        let version = ClassVersion::Mutant(mutant);
        if full_matrix {
            return self.all_failures(tests, version, &[limit]);
        }
        let until = RunUntil {
            limits: &[limit],
            stop_at_failure: true,
        };
        Ok(self.run(tests, version, until)?.failures)
    }
}
