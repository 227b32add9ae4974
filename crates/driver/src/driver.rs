//! The trait through which Tiltyard operates a test generator.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_jdk::Jdk;

use crate::secrets::Secrets;
use crate::{Batch, Error, Job, Settings, Tool, Verdict};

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

/// A tool together with the driver that operates it. The two are kept apart so that a driver can
/// be given its [`Tool`].
#[derive(Clone)]
pub struct DrivenTool {
    /// Its name, folder, JDK and settings, which can also be reached directly.
    pub tool: Tool,
    /// How it is operated.
    pub driver: Arc<dyn Driver>,
}

impl DrivenTool {
    /// A tool in the folder `dir`, which must exist and may be empty.
    pub fn new(
        name: &str,
        driver: Arc<dyn Driver>,
        dir: &Utf8Path,
        jdk: &Jdk,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let tool = Tool {
            name: name.into(),
            dir: dir.canonicalize_utf8().at(dir)?,
            jdk: jdk.clone(),
            settings: settings.clone(),
            args: Vec::new(),
            bin_dir: None,
            driver_programs: driver.programs(),
            driver_paths: driver.paths(),
        };
        Ok(Self { tool, driver })
    }

    /// All that keeps it from running on this machine, each with its fix.
    pub fn problems(&self) -> Result<Vec<String>, Error> {
        let mut problems = self.unmet_settings();
        let secrets = Secrets::read(&self.settings).unwrap_or_default();
        match self.driver.installed(self) {
            Ok(()) => {}
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(Error::Settings(_)) if !problems.is_empty() => {}
            Err(problem) => problems.push(secrets.mask.text(&problem.to_string())),
        }
        Ok(problems)
    }
}

impl Deref for DrivenTool {
    type Target = Tool;

    fn deref(&self) -> &Tool {
        &self.tool
    }
}

impl DerefMut for DrivenTool {
    fn deref_mut(&mut self) -> &mut Tool {
        &mut self.tool
    }
}

impl fmt::Debug for DrivenTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tool.fmt(f)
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
