//! Measuring tests that are not JUnit's through their driver.

use std::fs;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_jvm::{self as jvm, TestEnvironment, TestExecutor, TestOutcome};
use tiltyard_supervisor::{self as supervisor, Command, Containment, Event};

use crate::layout::{DATA, TESTS};
use crate::secrets::Secrets;
use crate::{Error, Ran, Subject, Tool, Verdict, files, tool};

const MOST_TESTS: usize = 100_000;
const LONGEST_NAME: usize = 1000;
const LONGEST_OUTPUT: usize = 16 << 20;

/// A finished run's tests, and one build of the class to run them against.
///
/// Its programs start in the tool's folder, may write only in [`Batch::work`], and have the limits
/// of tests. They get the tool's `env`, but neither its secrets nor its wrapper.
pub struct Batch<'a> {
    tests: &'a Tests,
    classpath: &'a [Utf8PathBuf],
    work: &'a Utf8Path,
    containment: &'a Containment,
    limit: Duration,
}

impl Batch<'_> {
    /// The tool, with the settings and arguments of its alias.
    pub fn tool(&self) -> &Tool {
        &self.tests.tool
    }

    /// The binary name of the class under test.
    pub fn class(&self) -> &str {
        &self.tests.class
    }

    /// The mutated or instrumented class first, then the subject, then what the tests need.
    pub fn classpath(&self) -> &[Utf8PathBuf] {
        self.classpath
    }

    /// The folder of the tests. Other runs may share its files, so nothing may be changed there.
    pub fn tests(&self) -> Utf8PathBuf {
        self.tests.run.join(TESTS)
    }

    /// Likewise, the run's `temp/data`.
    pub fn data(&self) -> Utf8PathBuf {
        self.tests.run.join(DATA)
    }

    /// A folder to write in, which is fresh for each batch.
    pub fn work(&self) -> &Utf8Path {
        self.work
    }

    /// The files below [`Batch::tests`], by their paths from it.
    pub fn files(&self) -> Result<Vec<String>, Error> {
        Ok(files::plain_files(&self.tests())?
            .into_iter()
            .map(String::from)
            .collect())
    }

    /// Runs a program: in `execute` for as long as one test may take, and otherwise for the tool's
    /// `preparation_limit`.
    pub fn run(&self, words: &[impl AsRef<str>]) -> Result<Ran, Error> {
        tool::ran(words, self.command(words)?.run_fairly(self.limit))
    }

    /// The standard output of a program, which must exit with 0.
    pub fn output(&self, words: &[impl AsRef<str>]) -> Result<String, Error> {
        let mut printed = Vec::new();
        let deadline = Instant::now() + self.limit;
        let outcome = self.command(words)?.start().and_then(|mut process| {
            process.close_input();
            while printed.len() <= LONGEST_OUTPUT
                && let Event::Received(bytes) = process.receive(deadline)?
            {
                printed.extend(bytes);
            }
            if printed.len() <= LONGEST_OUTPUT {
                process.await_end(deadline)?;
            }
            process.stop_over_budget(Duration::ZERO)
        });
        let ran = tool::ran(words, outcome)?;
        if printed.len() > LONGEST_OUTPUT {
            return Err(Error::Tool(format!(
                "it printed more than {} MiB",
                LONGEST_OUTPUT >> 20
            )));
        }
        ran.success()?;
        String::from_utf8(printed).map_err(|_| Error::tool("what it printed is not UTF-8"))
    }

    fn command(&self, words: &[impl AsRef<str>]) -> Result<Command, Error> {
        let tool = self.tool();
        let tmp = self.work.join(".tmp");
        fs::create_dir_all(&tmp).at(&tmp)?;
        let seen = self.classpath.iter().chain([&self.tests.run]);
        let mut containment = tool.furnish(self.containment.clone(), &tmp, &self.tests.inferred);
        // A campaign's folder may lie in the tool's.
        let mut around = self.tests.run.ancestors();
        if let Some(results) = around.find(|dir| dir.parent() == Some(&tool.dir)) {
            containment = containment.hidden(results);
        }
        let containment = seen.fold(containment, Containment::read_only);
        Ok(tool
            .command(words, &tool.dir, [self.work, &tmp])?
            .masking(Secrets::in_env(&tool.settings).mask)
            .contained(containment))
    }
}

/// One run's tests, as the measuring crate sees them.
#[derive(Debug)]
pub(crate) struct Tests {
    tool: Tool,
    class: String,
    /// Of the subject as it is, with what the tests need.
    classpath: Vec<Utf8PathBuf>,
    run: Utf8PathBuf,
    inferred: Vec<Utf8PathBuf>,
}

impl Tests {
    pub(crate) fn of(
        tool: &Tool,
        subject: &Subject,
        run: &Utf8Path,
        extra: &[Utf8PathBuf],
    ) -> Result<Self, Error> {
        Ok(Self {
            tool: tool.clone(),
            class: subject.class.clone(),
            classpath: [&subject.classpath, extra].concat(),
            run: run.canonicalize_utf8().at(run)?,
            inferred: subject
                .without_hidden(&[tool.inferred_paths(), tool.jars_in_scripts()].concat()),
        })
    }

    fn batch<'a>(&'a self, build: &'a TestEnvironment) -> Batch<'a> {
        Batch {
            tests: self,
            classpath: &build.classpath,
            work: &build.work,
            containment: &build.containment,
            limit: self.tool.settings.preparation_limit,
        }
    }

    fn list(&self) -> Result<Vec<String>, Error> {
        let work = tool::scratch()?;
        let settings = &self.tool.settings;
        let containment = Containment::new(settings.layers, settings.limits);
        let batch = Batch {
            tests: self,
            classpath: &self.classpath,
            work: work.path(),
            containment: &containment.network(settings.network).writable(work.path()),
            limit: settings.preparation_limit,
        };
        // A tool that wrote nothing scores 0, even if its list then fails.
        if batch.files()?.is_empty() {
            return Ok(Vec::new());
        }
        let names = self.tool.driver.tests(&batch)?;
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
        move |error| match error {
            Error::Interrupted => jvm::Error::Interrupted,
            _ if supervisor::interrupted() => jvm::Error::Interrupted,
            other => jvm::Error::Measuring(format!(
                "`{operation}` of {} failed: {other}",
                self.tool.name
            )),
        }
    }
}

impl TestExecutor for Tests {
    /// Its tests may read anything in their run's folder, so no two runs are alike.
    fn identity(&self) -> String {
        format!("{} {}", self.run, self.tool.driver.identity())
    }

    fn tests(&self) -> Result<Vec<String>, jvm::Error> {
        self.list().map_err(self.failed("list"))
    }

    fn prepare(&self, build: &TestEnvironment) -> Result<(), jvm::Error> {
        self.tool
            .driver
            .prepare(&self.batch(build))
            .map_err(self.failed("prepare"))
    }

    fn execute(
        &self,
        build: &TestEnvironment,
        test: &str,
        limit: Duration,
    ) -> Result<TestOutcome, jvm::Error> {
        let verdict = self.tool.driver.execute(
            &Batch {
                limit,
                ..self.batch(build)
            },
            test,
        );
        Ok(match verdict.map_err(self.failed("execute"))? {
            Verdict::Passed => TestOutcome::Passed,
            Verdict::Failed(reason) => TestOutcome::Failed(reason),
            Verdict::TimedOut => TestOutcome::TimedOut,
            Verdict::Uncertain => TestOutcome::Uncertain,
            Verdict::Error(reason) => TestOutcome::Error(reason),
        })
    }

    fn restore(&self, build: &TestEnvironment) -> Result<(), jvm::Error> {
        self.tool
            .driver
            .restore(&self.batch(build))
            .map_err(self.failed("restore"))
    }
}
