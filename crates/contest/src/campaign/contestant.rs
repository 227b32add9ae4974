//! A `[[tool]]`, found on this machine.

use std::fs;
use std::sync::Arc;

use camino::Utf8Path;
use tiltyard_driver::{self as driver, Drivers, Source, Staging};
use tiltyard_files::At;
use tiltyard_jvm::Jdk;

use super::existing::Existing;
use super::field::find_jdk;
use super::file::{BUILT_IN, Campaign, DEVELOPERS, Driver, Tool};
use super::subjects::{Class, Finder};
use crate::Error;
use crate::benchmarks::nearest;
use crate::results::Results;

/// A tool that is ready to enter.
pub(super) struct Contestant<'a> {
    pub(super) tool: &'a Tool,
    /// It and its tests run on this.
    pub(super) jdk: Jdk,
    pub(super) means: Means<'a>,
    /// The subjects' own tests, if it starts from those.
    pub(super) own_tests: Option<Existing<'a>>,
}

/// Where a tool's suites come from.
pub(super) enum Means<'a> {
    Driver(Box<driver::Tool>),
    Existing(Existing<'a>),
}

/// Where tools are looked for. What is wrong goes to the finder's problems.
#[derive(Clone, Copy)]
pub(super) struct Stable<'a> {
    pub(super) finder: Finder<'a>,
    pub(super) drivers: &'a Drivers,
    /// Built-in tools are installed below it, unless they are there.
    pub(super) shed: &'a Utf8Path,
}

impl<'a> Contestant<'a> {
    pub(super) fn find(
        tool: &'a Tool,
        campaign: &'a Campaign,
        classes: &[Class],
        stable: Stable<'_>,
    ) -> Result<Option<Self>, Error> {
        let existing = |line| Existing::find(tool, line, campaign, classes, stable.finder);
        let jdk = stable.jdk(tool)?;
        let means = match tool.driver.value {
            Driver::Suites => existing(tool.driver.line)?.map(Means::Existing),
            _ => stable
                .tool(tool, jdk.as_ref())?
                .map(Box::new)
                .map(Means::Driver),
        };
        // A tool of that name comes first.
        let is_entered = campaign.tools.iter().any(|other| other.name == DEVELOPERS);
        if let Some(given) = tool
            .given
            .as_ref()
            .filter(|_| is_entered && !tool.suites.only.is_empty())
        {
            let text = "`given` names the tool `developers` here, with all its tests; remove `only`, or rename that tool";
            stable.finder.problems.add(given.line, text);
        }
        let given = tool
            .given
            .as_ref()
            .filter(|given| given.value == DEVELOPERS && !is_entered);
        let own_tests = match given.map(|given| existing(given.line)).transpose()? {
            Some(None) => return Ok(None),
            found => found.flatten(),
        };
        Ok(jdk.zip(means).map(|(jdk, means)| Self {
            tool,
            jdk,
            means,
            own_tests,
        }))
    }

    /// Unless its suites exist already.
    pub(super) fn driven(&self) -> Option<&driver::Tool> {
        match &self.means {
            Means::Driver(tool) => Some(tool),
            Means::Existing(_) => None,
        }
    }

    /// The subject's own tests as a run in `staging`, if it starts from those.
    pub(super) fn own_tests(
        &self,
        class: &Class,
        staging: &Staging,
    ) -> Result<Option<Source>, Error> {
        let Some(existing) = &self.own_tests else {
            return Ok(None);
        };
        let results = Results::within(&staging.dir("")?, DEVELOPERS, 1);
        let run = results.run(&class.benchmark.id, 1);
        fs::create_dir_all(&results.dir).at(&results.dir)?;
        existing.enter(class, results.budget, &run, &self.tool.terms, &results.dir)?;
        Ok(Some(Source::new(DEVELOPERS, &run.dir)))
    }
}

impl Stable<'_> {
    pub(super) fn jdk(self, tool: &Tool) -> Result<Option<Jdk>, Error> {
        let Finder { jdk, problems, .. } = self.finder;
        match (&tool.java, &tool.driver.value) {
            (Some(java), _) => find_jdk(java, problems),
            (None, Driver::Builtin(builtin)) => problems.note(tool.driver.line, builtin.jdk(jdk)),
            (None, _) => Ok(Some(jdk.clone())),
        }
    }

    /// A tool that runs, with its driver. Without its `jdk` it is only looked at for mistakes.
    pub(super) fn tool(
        self,
        tool: &Tool,
        jdk: Option<&Jdk>,
    ) -> Result<Option<driver::Tool>, Error> {
        let finder = self.finder;
        let line = tool.driver.line;
        let Tool {
            name,
            terms,
            suites,
            ..
        } = tool;
        let Finder {
            problems, progress, ..
        } = finder;
        if tool
            .dir
            .as_ref()
            .is_some_and(|dir| !finder.exists(&dir.value, dir.line))
        {
            return Ok(None);
        }
        let with = |driver| self.in_folder(tool, driver, jdk.unwrap_or(finder.jdk));
        let found = match &tool.driver.value {
            Driver::Runtool => {
                let runs = |found: driver::Tool| Ok(driver::check_runtool(&found.dir).map(|()| found)?);
                Some(with(Arc::new(driver::Runtool)).and_then(runs))
            }
            Driver::Builtin(builtin) => jdk
                .filter(|_| builtin.jar().is_none_or(|jar| finder.exists(jar, line)))
                .map(|jdk| Ok(builtin.tool(name, self.shed, jdk, terms, progress)?)),
            Driver::Commands(commands) => finder.classpath(&suites.classpath, &suites.dependencies)?.map(|classpath| {
                let mut commands = commands.clone();
                commands.classpath = classpath;
                with(Arc::new(commands))
            }),
            Driver::Registered(named) => self.drivers.get(named).map(with).or_else(|| {
                let known = Vec::from_iter(BUILT_IN.into_iter().chain(self.drivers.names()));
let all = known.join(", ");
let nearest = nearest(named, known.iter().copied());
                problems.add(line, format_args!("this program has no driver `{named}`, only {all}; the nearest is \"{nearest}\""));
                None
            }),
            Driver::Suites => {
                problems.add(line, format_args!("the suites of `{name}` exist already; name a tool that runs"));
                None
            }
        };
        let found = found.map(|found| problems.note(line, found)).transpose()?;
        Ok(found.flatten().map(|mut found| {
            found.args = tool.args.clone();
            found.bin_dir = tool.bin_dir.clone();
            found
        }))
    }

    /// In its `dir`, or in an empty folder.
    fn in_folder(
        self,
        tool: &Tool,
        driver: Arc<dyn driver::Driver>,
        jdk: &Jdk,
    ) -> Result<driver::Tool, Error> {
        let empty = self.shed.join(&tool.name);
        let dir = match &tool.dir {
            Some(dir) if dir.value.is_dir() => &dir.value,
            Some(dir) => {
                return Err(Error::input(
                    &dir.value,
                    "it is not a folder; name the one that holds the tool",
                ));
            }
            None => fs::create_dir_all(&empty).at(&empty).map(|()| &empty)?,
        };
        Ok(driver::Tool::new(
            &tool.name,
            driver,
            dir,
            jdk,
            &tool.terms,
        )?)
    }
}
