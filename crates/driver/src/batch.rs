//! What a driver works with while it runs tests that are not JUnit's.

use std::fs;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{self as files, At};
use tiltyard_results::layout::{DATA, TESTS};
use tiltyard_supervisor::{Command, Containment, Event};

use crate::secrets::Secrets;
use crate::{Error, Ran, Tool};

const LONGEST_OUTPUT: usize = 16 << 20;

/// What all the batches of one run have in common.
pub(crate) struct RunTests {
    pub(crate) tool: Tool,
    pub(crate) class: String,
    pub(crate) time_zone: Option<String>,
    /// The run's folder, without links.
    pub(crate) run: Utf8PathBuf,
    /// What the tool's commands and scripts lead to.
    pub(crate) readable: Vec<Utf8PathBuf>,
}

/// A finished run's tests, and one build of the class to run them against.
///
/// Its programs start in the tool's folder, may write only in [`Batch::work`], and have the limits
/// of tests. They get the tool's `env`, but neither its secrets nor its wrapper.
pub struct Batch<'a> {
    pub(crate) tests: &'a RunTests,
    pub(crate) classpath: &'a [Utf8PathBuf],
    pub(crate) work: &'a Utf8Path,
    pub(crate) containment: &'a Containment,
    pub(crate) limit: Duration,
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

    /// The run's `temp/data`, which must not be changed either.
    pub fn data(&self) -> Utf8PathBuf {
        self.tests.run.join(DATA)
    }

    /// A folder to write in, which is fresh for each batch.
    pub fn work(&self) -> &Utf8Path {
        self.work
    }

    /// The files below [`Batch::tests`], by their paths from it.
    pub fn files(&self) -> Result<Vec<String>, Error> {
        let paths = files::plain_files(&self.tests())?;
        Ok(paths.into_iter().map(String::from).collect())
    }

    /// Runs a program: in `execute` for as long as one test may take, and otherwise for the tool's
    /// `preparation_limit`.
    pub fn run(&self, words: &[impl AsRef<str>]) -> Result<Ran, Error> {
        Ran::of_attempt(words, self.command(words)?.run_fairly(self.limit))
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
        let ran = Ran::of_attempt(words, outcome)?;
        if printed.len() > LONGEST_OUTPUT {
            let mib = LONGEST_OUTPUT >> 20;
            return Err(Error::Tool(format!("it printed more than {mib} MiB")));
        }
        ran.success()?;
        String::from_utf8(printed).map_err(|_| Error::tool("what it printed is not UTF-8"))
    }

    fn command(&self, words: &[impl AsRef<str>]) -> Result<Command, Error> {
        let tool = self.tool();
        let tmp = self.work.join(".tmp");
        fs::create_dir_all(&tmp).at(&tmp)?;
        let seen = self.classpath.iter().chain([&self.tests.run]);
        let mut containment =
            tool.grant_access(self.containment.clone(), &tmp, &self.tests.readable);
        // A campaign's folder may lie in the tool's.
        let mut around = self.tests.run.ancestors();
        if let Some(results) = around.find(|dir| dir.parent() == Some(&tool.dir)) {
            containment = containment.hidden(results);
        }
        let containment = seen.fold(containment, Containment::read_only);
        let mut command = tool.command(words, &tool.dir, self.work, &tmp)?;
        if let Some(zone) = &self.tests.time_zone {
            command = command.env("TZ", zone);
        }
        Ok(command
            .masking(Secrets::in_env(&tool.settings).mask)
            .contained(containment))
    }
}
