//! What a driver provides so that tests of any kind can be measured.

use std::fmt::Debug;
use std::time::Duration;

use camino::Utf8PathBuf;
use tiltyard_supervisor::Containment;

use crate::Error;

/// Lists and runs the tests of one suite. An `Err` leaves the suite unmeasured.
///
/// Tests run in batches, one batch at a time: `prepare`, `execute` for each test, and `restore`,
/// which is called after a failure too.
pub trait TestExecutor: Debug + Send + Sync {
    /// Suites with the same files and the same identity are measured once.
    fn identity(&self) -> String;

    /// The names of all the tests.
    fn tests(&self) -> Result<Vec<String>, Error>;

    /// Called before a batch, to make the tool use the classes of `environment`.
    fn prepare(&self, _environment: &TestEnvironment) -> Result<(), Error> {
        Ok(())
    }

    /// Runs one test. Its JVMs must use the environment's class path, and must end by themselves.
    fn execute(
        &self,
        environment: &TestEnvironment,
        test: &str,
        limit: Duration,
    ) -> Result<TestOutcome, Error>;

    /// Undoes `prepare`.
    fn restore(&self, _environment: &TestEnvironment) -> Result<(), Error> {
        Ok(())
    }
}

/// What a batch of tests runs against, and where.
#[derive(Debug)]
pub struct TestEnvironment {
    /// With the mutated or instrumented classes first.
    pub classpath: Vec<Utf8PathBuf>,
    /// The JDK to run them on.
    pub java_home: Utf8PathBuf,
    /// Empty at the start of a batch. Tests must be able to write below it, by this path.
    pub work: Utf8PathBuf,
    /// The sandbox: the measurer's limits, with the class path and the JDK readable and `work`
    /// writable.
    pub containment: Containment,
}

/// How one execution of a test went.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum TestOutcome {
    /// It passed.
    Passed,
    /// It failed, as described.
    Failed(String),
    /// It had not ended within the limit, which is a failure.
    TimedOut,
    /// It gave no verdict; for example, it was skipped.
    Uncertain,
    /// It could not be executed, as described. That is no verdict either.
    Error(String),
}
