//! A finished run as a suite to measure. Tests that are not JUnit's are run through their driver.

use std::sync::Arc;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, ScratchDir};
use tiltyard_jvm::{self as jvm, Suite, TestEnvironment, TestExecutor, TestOutcome};
use tiltyard_results::Generation;
use tiltyard_results::layout::{TESTS, WRITTEN};
use tiltyard_supervisor::{self as supervisor, Containment};

use crate::batch::{Batch, RunTests};
use crate::{DrivenTool, Driver, Error, Subject};

const MOST_TESTS: usize = 100_000;
const LONGEST_NAME: usize = 1000;

/// The suite of the run in the folder `run`. If its `record` has [`Generation::executed_by`], then
/// `tool` must be that tool.
pub fn suite_of(
    record: &Generation,
    run: &Utf8Path,
    subject: &Subject,
    tool: Option<&DrivenTool>,
) -> Result<Suite, Error> {
    let mut suite = Suite::new(run.join(TESTS));
    suite.classpath = Vec::from_iter(record.extra_classpath.iter().map(|entry| run.join(entry)));
    suite.network = record.network;
    suite.mounts.clone_from(&record.mounts);
    suite.hidden = subject.real_hidden();
    suite.files = Some(run.join(WRITTEN)).filter(|dir| dir.is_dir());
    let Some(name) = &record.executed_by else {
        return Ok(suite);
    };
    let Some(DrivenTool { tool, driver }) = tool.filter(|it| it.driver.runs_its_tests()) else {
        let problem = format!(
            "its tests are run by the driver of `{name}`; name the campaign file in which that tool has its `execute`"
        );
        return Err(Error::input(run, problem));
    };
    suite.executor = Some(Arc::new(DriverExecutor {
        driver: driver.clone(),
        classpath: [&subject.classpath[..], &suite.classpath].concat(),
        tests: RunTests {
            tool: tool.clone(),
            class: subject.class.clone(),
            time_zone: subject.time_zone.clone(),
            run: run.canonicalize_utf8().at(run)?,
            readable: subject
                .without_hidden(&[tool.inferred_paths(), tool.jars_in_scripts()].concat()),
        },
    }));
    Ok(suite)
}

/// Lets the measuring crate list and run one run's tests through a driver.
struct DriverExecutor {
    driver: Arc<dyn Driver>,
    tests: RunTests,
    /// The unmutated subject, with what the tests need.
    classpath: Vec<Utf8PathBuf>,
}

impl std::fmt::Debug for DriverExecutor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "DriverExecutor({})", self.tests.run)
    }
}

impl DriverExecutor {
    fn batch<'a>(&'a self, build: &'a TestEnvironment) -> Batch<'a> {
        Batch {
            tests: &self.tests,
            classpath: &build.classpath,
            work: &build.work,
            containment: &build.containment,
            limit: self.tests.tool.settings.preparation_limit,
        }
    }

    fn list(&self) -> Result<Vec<String>, Error> {
        let work = ScratchDir::new()?;
        let settings = &self.tests.tool.settings;
        let containment = Containment::new(settings.layers, settings.limits);
        let batch = Batch {
            tests: &self.tests,
            classpath: &self.classpath,
            work: work.path(),
            containment: &containment.network(settings.network).writable(work.path()),
            limit: settings.preparation_limit,
        };
        // A tool that wrote nothing scores 0, even if its list then fails.
        if batch.files()?.is_empty() {
            return Ok(Vec::new());
        }
        let names = self.driver.tests(&batch)?;
        let is_odd = |name: &&String| {
            !(1..=LONGEST_NAME).contains(&name.len()) || name.contains(char::is_control)
        };
        match names.iter().find(is_odd) {
            Some(name) => Err(Error::Tool(format!(
                "{:?} is no name of 1 to {LONGEST_NAME} bytes of plain text",
                format!("{name:.60}")
            ))),
            None if names.len() > MOST_TESTS => Err(Error::Tool(format!(
                "there are more than {MOST_TESTS} tests"
            ))),
            None => Ok(names),
        }
    }

    fn failed(&self, operation: &str) -> impl Fn(Error) -> jvm::Error {
        let tool = &self.tests.tool.name;
        move |error| match error {
            Error::Interrupted => jvm::Error::Interrupted,
            _ if supervisor::interrupted() => jvm::Error::Interrupted,
            other => jvm::Error::Measuring(format!("`{operation}` of {tool} failed: {other}")),
        }
    }
}

impl TestExecutor for DriverExecutor {
    /// Its tests may read anything in their run's folder, so no two runs are alike.
    fn identity(&self) -> String {
        format!("{} {}", self.tests.run, self.driver.identity())
    }

    fn tests(&self) -> Result<Vec<String>, jvm::Error> {
        self.list().map_err(self.failed("list"))
    }

    fn prepare(&self, build: &TestEnvironment) -> Result<(), jvm::Error> {
        let prepared = self.driver.prepare(&self.batch(build));
        prepared.map_err(self.failed("prepare"))
    }

    fn execute(
        &self,
        build: &TestEnvironment,
        test: &str,
        limit: Duration,
    ) -> Result<TestOutcome, jvm::Error> {
        let mut batch = self.batch(build);
        batch.limit = limit;
        let verdict = self.driver.execute(&batch, test);
        verdict.map_err(self.failed("execute"))
    }

    fn restore(&self, build: &TestEnvironment) -> Result<(), jvm::Error> {
        let restored = self.driver.restore(&self.batch(build));
        restored.map_err(self.failed("restore"))
    }
}
