//! A run of the tests in a JVM of its own.

use super::reader::RunReader;
use super::runner::{RunUntil, TestRunner};
use super::test_run::{TestRun, broken};
use crate::jvm_process::JvmProcess;
use crate::load::Attempt;
use crate::setup::TestSetup;
use crate::target::ClassVersion;
use crate::test_dirs::TestDirs;
use crate::test_method::{self, TestMethod};
use crate::{Error, MutantResult, repeat, unstable};

/// If a signal ends the JVM in the same test this often in a row, the test is the cause.
const SIGNALS: usize = 3;

pub(crate) struct FreshJvm<'a>(pub(crate) &'a TestSetup<'a>);

impl FreshJvm<'_> {
    /// A run of stable tests without a mutant. A failure is [`Error::Unstable`], and `when` goes into its reason.
    pub(crate) fn passing(
        &mut self,
        tests: &[TestMethod],
        version: ClassVersion,
        when: &str,
    ) -> Result<TestRun, Error> {
        let run = self.run(tests, version, RunUntil::default())?;
        if run.failures.is_empty() {
            return Ok(run);
        }
        Err(match run.invalid_class {
            Some(why) => Error::Measuring(format!("our copy of the class is not valid: {why}")),
            None => unstable::error(broken(tests, &run.failures), when),
        })
    }
}

impl TestRunner for FreshJvm<'_> {
    type Error = Error;

    fn run(
        &mut self,
        tests: &[TestMethod],
        version: ClassVersion,
        until: RunUntil<'_>,
    ) -> Result<TestRun, Error> {
        if tests.is_empty() {
            return Ok(TestRun::default());
        }
        let setup = self.0;
        let once = |attempt: Attempt| {
            let mut dirs = TestDirs::new(setup.context)?;
            dirs.fill_work(setup)?;
            dirs.list(tests)?;
            dirs.fill_slot(setup, version)?;
            let command = dirs
                .command(setup, &setup.classpath, "tiltyard.reference.Main")
                .arg(setup.target.mutants().len().to_string())
                .arg(attempt.limit_percent.to_string())
                .args(&setup.frameworks);
            let mut jvm = JvmProcess::start(&command)?;
            let mut reader = RunReader::new(setup, tests, until, attempt);
            let stop = reader.follow(&mut jvm)?;
            reader.finish(stop)
        };
        let run = || {
            setup
                .context
                .load_gate
                .retry_under_load(once, |run| run.retry)
        };
        let mut last = run()?;
        for _ in 1..SIGNALS {
            let Some(fatal) = last.fatal().filter(|_| last.was_killed) else {
                break;
            };
            let again = run()?;
            if again.was_killed && again.fatal().is_some_and(|it| it.tests != fatal.tests) {
                return Err(Error::Measuring(fatal.reason.clone()));
            }
            last = again;
        }
        Ok(last)
    }
}

/// The results of all mutants, with each kill repeated; see [`repeat::confirmed`].
pub(crate) fn confirmed(
    setup: &TestSetup<'_>,
    tests: &[TestMethod],
    judge: impl FnMut(&[usize]) -> Result<Vec<MutantResult>, Error>,
) -> Result<Vec<MutantResult>, Error> {
    let control = || FreshJvm(setup).passing(tests, ClassVersion::Untouched, "in a later run");
    let mutants = setup.target.mutants().len();
    let is_random = |mutant, result: &_| setup.is_random(mutant, result);
    repeat::confirmed(mutants, is_random, judge, || control().map(drop))
}

/// The error for tests that ran the class under coverage, and then did not run another copy of it.
pub(crate) fn erratic_tests_error(setup: &TestSetup<'_>, tests: &[TestMethod]) -> Error {
    let covering = match FreshJvm(setup).passing(tests, ClassVersion::Coverage, "under coverage") {
        Ok(run) => run,
        Err(error) => return error,
    };
    let mut covered = Vec::from_iter(covering.hits_by_test.into_keys());
    if covered.is_empty() {
        covered.push(0..tests.len());
    }
    let reason = "it runs the class in some runs and not in others";
    let reasons = covered.into_iter().map(|tests| (tests, reason.into()));
    unstable::error(test_method::broken_in(tests, reasons), "a control")
}
