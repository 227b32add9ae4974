//! What Tiltyard asks of a generator.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use camino::Utf8PathBuf;
use tiltyard_supervisor::{Ending, Outcome};

use crate::{Batch, Error, Job, Tool};

/// Adapts one kind of generator. Only [`Driver::generate`] is mandatory.
///
/// One driver serves runs side by side, and every alias that it is entered under: an alias's own
/// settings are in the [`Tool`] that each call is given.
pub trait Driver: Send + Sync {
    /// Fails, saying what is missing, unless the generator is there and works. It is asked before
    /// any budget is spent. [`Tool::find`] looks in the tool's custom directory first.
    fn installed(&self, _tool: &Tool) -> Result<(), Error> {
        Ok(())
    }

    /// Writes tests for one class into `temp/testcases`. The clock runs from the call.
    fn generate(&self, job: &mut Job<'_>) -> Result<(), Error>;

    /// Whether its tests are measured through the four methods below. Otherwise they are JUnit
    /// sources, which Tiltyard compiles, lists and runs itself.
    fn runs_its_tests(&self) -> bool {
        false
    }

    /// The test-case info: the unique names of a run's tests. By default each file is one test.
    fn tests(&self, batch: &Batch<'_>) -> Result<Vec<String>, Error> {
        batch.files()
    }

    /// Puts the batch's build in place, before its first test.
    fn prepare(&self, _batch: &Batch<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Runs one test against [`Batch::classpath`].
    fn execute(&self, _batch: &Batch<'_>, _test: &str) -> Result<Verdict, Error> {
        Err(Error::tool("its driver has no `execute`; write one"))
    }

    /// Undoes [`Driver::prepare`]. It is called after every batch, even one that failed.
    fn restore(&self, _batch: &Batch<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// A version, or whatever else tells one behaviour from another. A campaign refuses a change.
    fn identity(&self) -> String {
        String::new()
    }

    /// The programs and files that its commands name, as [`Tool::find`] takes them. Its runs may
    /// read them with their interpreters, and a campaign refuses a change to a program.
    fn programs(&self) -> Vec<String> {
        Vec::new()
    }

    /// What it reads outside the tool's folder. Its runs may read those paths, and a campaign
    /// refuses a change to any that is a file.
    fn paths(&self) -> Vec<Utf8PathBuf> {
        Vec::new()
    }
}

/// What became of one test.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It passed.
    Passed,
    /// It failed, for this reason.
    Failed(String),
    /// It reached its limit, which is a failure too.
    TimedOut,
    /// It was skipped, or did not tell. This kills no mutant.
    Uncertain,
    /// It could not be run, for this reason. This kills no mutant either.
    Error(String),
}

/// A program that has ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Ran {
    /// How it ended.
    pub ending: Ending,
    /// The start and the end of what it wrote on both streams, with secrets masked.
    pub output: String,
    program: String,
}

impl Ran {
    pub(crate) fn of(program: &str, outcome: &Outcome) -> Result<Self, Error> {
        if outcome.ending == Ending::Interrupted || tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted);
        }
        Ok(Self {
            ending: outcome.ending,
            output: outcome.output.text(),
            program: program.into(),
        })
    }

    /// Fails, quoting its last line, unless it exited with 0.
    pub fn success(self) -> Result<Self, Error> {
        match self.ending {
            Ending::Exited(0) => Ok(self),
            _ => Err(Error::Tool(self.to_string())),
        }
    }

    /// The verdict of a test by Automake's convention: 0 passes, 77 is a skip and 99 an error. So
    /// are a shell's 126 and 127, for a program that it cannot start. All else fails.
    pub fn verdict(&self) -> Verdict {
        match self.ending {
            Ending::Exited(0) => Verdict::Passed,
            Ending::Exited(77) => Verdict::Uncertain,
            Ending::Exited(99 | 126 | 127) => Verdict::Error(self.to_string()),
            Ending::OverBudget { .. } => Verdict::TimedOut,
            _ => Verdict::Failed(self.to_string()),
        }
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.program, self.ending)?;
        let mut lines = self.output.lines().map(str::trim);
        match lines.rfind(|line| !line.is_empty()) {
            Some(last) => write!(f, " (it said: {last:.300})"),
            None => Ok(()),
        }
    }
}

/// A program's own drivers, by the names that a campaign file gives as `driver`.
#[derive(Clone, Default)]
pub struct Drivers(BTreeMap<String, Arc<dyn Driver>>);

impl Drivers {
    /// Adds one. Letter case does not count, and the names of the built-in drivers stay theirs.
    pub fn register(&mut self, name: &str, driver: impl Driver + 'static) {
        self.0.insert(name.to_lowercase(), Arc::new(driver));
    }

    /// The driver of this name.
    pub fn get(&self, name: &str) -> Option<Arc<dyn Driver>> {
        self.0.get(&name.to_lowercase()).cloned()
    }

    /// Their names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

impl fmt::Debug for Drivers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
