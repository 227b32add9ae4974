//! A `[[tool]]`, found on this machine.

use std::fs;
use std::sync::Arc;

use camino::Utf8Path;
use tiltyard_driver::{DrivenTool, Driver, Drivers, GivenTests, Runtool, check_runtool};
use tiltyard_files::{At, nearest};
use tiltyard_jdk::Jdk;
use tiltyard_results::{ResultsDir, StagingDir};

use super::benchmarks::ResolvedBenchmark;
use super::jdks::find_jdk;
use super::resolver::SubjectResolver;
use super::stored_suites::StoredSuites;
use crate::Error;
use crate::campaign::config::{BUILT_IN, Config, DEVELOPERS, DriverKind, ToolConfig};

/// A tool whose JDK, programs or suites have been found.
pub struct ResolvedTool {
    /// What the campaign file says of it.
    pub config: ToolConfig,
    /// It and its tests run on this.
    pub jdk: Jdk,
    /// Where its suites come from.
    pub source: SuiteSource,
    /// The developers' tests, if it starts from those and they are no tool of the campaign.
    pub(crate) developer_tests: Option<StoredSuites>,
}

/// Where a tool's suites come from.
pub enum SuiteSource {
    /// It runs, and generates them.
    Driver(Box<DrivenTool>),
    /// They exist already.
    Stored(StoredSuites),
}

impl ResolvedTool {
    /// The tool with its driver, unless its suites exist already.
    pub fn driven(&self) -> Option<&DrivenTool> {
        match &self.source {
            SuiteSource::Driver(tool) => Some(tool),
            SuiteSource::Stored(_) => None,
        }
    }

    /// If it starts from the developers' tests, imports those as a run in `staging`.
    pub fn import_developer_tests(
        &self,
        class: &ResolvedBenchmark,
        staging: &StagingDir,
    ) -> Result<Option<GivenTests>, Error> {
        let Some(stored) = &self.developer_tests else {
            return Ok(None);
        };
        let results = ResultsDir::within(staging.path(), DEVELOPERS, 1);
        let run = results.run(&class.benchmark.id, 1);
        fs::create_dir_all(&results.dir).at(&results.dir)?;
        let settings = &self.config.settings;
        stored.import(class, results.budget, &run, settings, &results.dir)?;
        Ok(Some(GivenTests {
            from: DEVELOPERS.into(),
            run: run.dir,
        }))
    }
}

/// Finds tools. What cannot be found goes to the campaign's problems, and is `None`.
#[derive(Clone, Copy)]
pub(super) struct ToolResolver<'a> {
    pub(super) subjects: SubjectResolver<'a>,
    pub(super) drivers: &'a Drivers,
    /// Built-in tools are installed below it, unless they are there.
    pub(super) tools_dir: &'a Utf8Path,
}

impl ToolResolver<'_> {
    pub(super) fn resolve(
        self,
        tool: &ToolConfig,
        config: &Config,
        benchmarks: &[ResolvedBenchmark],
    ) -> Result<Option<ResolvedTool>, Error> {
        let stored = |line| StoredSuites::find(tool, line, config, benchmarks, self.subjects);
        let jdk = self.jdk(tool)?;
        let source = match tool.driver.value {
            DriverKind::Suites => stored(tool.line())?.map(SuiteSource::Stored),
            _ => self
                .driven(tool, jdk.as_ref())?
                .map(|it| SuiteSource::Driver(Box::new(it))),
        };
        let mut developer_tests = None;
        if let Some(given) = &tool.given {
            // If a tool is called `developers`, then `given = "developers"` means that tool.
            let is_a_tool = config.tools.iter().any(|other| other.name == DEVELOPERS);
            if is_a_tool && !tool.suites.only.is_empty() {
                let problem = "`given` names the tool `developers` here, with all its tests; remove `only`, or rename that tool";
                config.problems.add(given.line, problem);
            } else if !is_a_tool && given.value == DEVELOPERS {
                let Some(found) = stored(given.line)? else {
                    return Ok(None);
                };
                developer_tests = Some(found);
            }
        }
        Ok(jdk.zip(source).map(|(jdk, source)| ResolvedTool {
            config: tool.clone(),
            jdk,
            source,
            developer_tests,
        }))
    }

    pub(super) fn jdk(self, tool: &ToolConfig) -> Result<Option<Jdk>, Error> {
        let SubjectResolver { builder, problems } = self.subjects;
        match (&tool.java, &tool.driver.value) {
            (Some(java), _) => find_jdk(java, problems),
            (None, DriverKind::Builtin(builtin)) => {
                problems.note(tool.line(), builtin.jdk(builder.jdk))
            }
            (None, _) => Ok(Some(builder.jdk.clone())),
        }
    }

    /// A tool that runs, with its driver. If its `jdk` was not found, it is only checked for mistakes.
    pub(super) fn driven(
        self,
        tool: &ToolConfig,
        jdk: Option<&Jdk>,
    ) -> Result<Option<DrivenTool>, Error> {
        let SubjectResolver { builder, problems } = self.subjects;
        let line = tool.line();
        if let Some(dir) = &tool.dir
            && !self.subjects.exists(&dir.value, dir.line)
        {
            return Ok(None);
        }
        let with = |driver| self.in_folder(tool, driver, jdk.unwrap_or(builder.jdk));
        let found = match &tool.driver.value {
            DriverKind::Runtool => with(Arc::new(Runtool)).and_then(|found| {
                check_runtool(&found.dir)?;
                Ok(found)
            }),
            DriverKind::Builtin(builtin) => {
                let exists = |jar| self.subjects.exists(jar, line);
                let Some(jdk) = jdk.filter(|_| builtin.jar().is_none_or(exists)) else {
                    return Ok(None);
                };
                let ToolConfig { name, settings, .. } = tool;
                let installed = builtin.tool(name, self.tools_dir, jdk, settings, builder.progress);
                installed.map_err(Error::from)
            }
            DriverKind::Commands(commands) => {
                let suites = &tool.suites;
                let found = self
                    .subjects
                    .classpath(&suites.classpath, &suites.dependencies)?;
                let Some(classpath) = found else {
                    return Ok(None);
                };
                let mut commands = commands.clone();
                commands.classpath = classpath;
                with(Arc::new(commands))
            }
            DriverKind::Registered(name) => self.registered(name).and_then(with),
            DriverKind::Suites => Err(Error::Refused(format!(
                "the suites of `{}` exist already; name a tool that runs",
                tool.name
            ))),
        };
        Ok(problems.note(line, found)?.map(|mut found| {
            found.args.clone_from(&tool.args);
            found.bin_dir.clone_from(&tool.bin_dir);
            found
        }))
    }

    fn registered(self, name: &str) -> Result<Arc<dyn Driver>, Error> {
        self.drivers.get(name).ok_or_else(|| {
            let known = Vec::from_iter(BUILT_IN.into_iter().chain(self.drivers.names()));
            Error::Refused(format!(
                "this program has no driver `{name}`, only {}; the nearest is \"{}\"",
                known.join(", "),
                nearest(name, known.iter().copied())
            ))
        })
    }

    /// The tool in its `dir`, or in an empty folder if it has none.
    fn in_folder(
        self,
        tool: &ToolConfig,
        driver: Arc<dyn Driver>,
        jdk: &Jdk,
    ) -> Result<DrivenTool, Error> {
        let empty = self.tools_dir.join(&tool.name);
        let dir = match &tool.dir {
            Some(dir) if dir.value.is_dir() => &dir.value,
            Some(dir) => {
                let problem = "it is not a folder; name the one that holds the tool";
                return Err(Error::input(&dir.value, problem));
            }
            None => fs::create_dir_all(&empty).at(&empty).map(|()| &empty)?,
        };
        let driven = DrivenTool::new(&tool.name, driver, dir, jdk, &tool.settings)?;
        Ok(driven)
    }
}
