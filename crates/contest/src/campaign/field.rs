//! A campaign with its JDKs, subjects and tools found on this machine.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use camino::Utf8Path;
use tiltyard_driver::{Driver, Job, Settings, Tool};
use tiltyard_jvm::Jdk;

use super::Options;
use super::agenda::Cell;
use super::contestant::{Contestant, Stable};
use super::file::{Campaign, Java};
use super::problem::{Placed, Problems};
use super::subjects::{Class, Finder};
use crate::results::{Results, Run};
use crate::{Error, Progress, compute};

/// What could not be found is left out, and is among the problems.
pub(super) struct Field<'a> {
    pub(super) campaign: &'a Campaign,
    pub(super) jdk: Jdk,
    pub(super) jdk_is_named: bool,
    pub(super) classes: Vec<Class>,
    pub(super) contestants: Vec<Contestant<'a>>,
}

/// The driver of a tool that is installed on other machines.
struct Elsewhere;

impl Driver for Elsewhere {
    fn generate(&self, _: &mut Job<'_>) -> Result<(), tiltyard_driver::Error> {
        Err(tiltyard_driver::Error::Settings(
            "it runs on other machines".into(),
        ))
    }
}

impl<'a> Field<'a> {
    /// Built-in tools are installed below `shed`, unless they are there.
    pub(super) fn gather(
        campaign: &'a Campaign,
        shed: &Utf8Path,
        options: &Options,
        problems: &Problems,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        if !campaign.names_tools {
            problems.add(None, "it has no tool; add a [[tool]] with a `name`, and `driver = \"baseline\"`, a `dir` or `generate`");
        }
        let jdk = default_jdk(campaign, options, problems)?;
        let finder = Finder {
            jdk: &jdk,
            problems,
            progress,
        };
        let classes = finder.classes(campaign, options.benchmarks_root.as_deref())?;
        let mut contestants = Vec::new();
        let drivers = &options.drivers;
        let stable = Stable {
            finder,
            drivers,
            shed,
        };
        for tool in &campaign.tools {
            contestants.extend(Contestant::find(tool, campaign, &classes, stable)?);
        }
        let jdk_is_named = options.jdk.is_some() || campaign.java.is_some();
        Ok(Self {
            campaign,
            jdk,
            jdk_is_named,
            classes,
            contestants,
        })
    }

    /// Whether the tool in this place is installed, and has its secrets and all else that it needs.
    pub(super) fn is_fit(&self, place: usize, problems: &Problems) -> Result<bool, Error> {
        self.examine(place, self.contestants[place].driven(), problems)
    }

    /// Likewise, on a machine that makes none of its runs. Only the secrets can be looked at of a
    /// tool that needs a GPU, or on the login node of one that the jobs' `setup` or a wrapper brings.
    pub(super) fn seems_fit(
        &self,
        place: usize,
        is_login: bool,
        problems: &Problems,
    ) -> Result<bool, Error> {
        let is_elsewhere = |Tool { settings, .. }: &&Tool| {
            let is_brought = !self.campaign.slurm.setup.is_empty() || !settings.wrapper.is_empty();
            settings.gpus > 0 || is_login && is_brought
        };
        let Some(mut tool) = self.contestants[place]
            .driven()
            .filter(is_elsewhere)
            .cloned()
        else {
            return self.is_fit(place, problems);
        };
        let mut settings = Settings::new(tool.settings.layers);
        settings.secrets = tool.settings.secrets;
        tool.driver = Arc::new(Elsewhere);
        tool.settings = settings;
        tool.bin_dir = None;
        self.examine(place, Some(&tool), problems)
    }

    /// Likewise, on a machine that only measures. What it lacks would look like failing tests.
    pub(super) fn can_run_its_tests(
        &self,
        place: usize,
        problems: &Problems,
    ) -> Result<bool, Error> {
        let is_asked = |tool: &&Tool| tool.driver.runs_its_tests() && tool.settings.gpus == 0;
        let mut tool = self.contestants[place].driven().filter(is_asked).cloned();
        tool.iter_mut()
            .for_each(|tool| tool.settings.secrets.clear());
        self.examine(place, tool.as_ref(), problems)
    }

    fn examine(
        &self,
        place: usize,
        driven: Option<&Tool>,
        problems: &Problems,
    ) -> Result<bool, Error> {
        let Contestant { tool, .. } = self.contestants[place];
        let faults = driven.map(Tool::faults).transpose()?.unwrap_or_default();
        for fault in faults.iter().flat_map(|fault| fault.lines()) {
            problems.add(
                tool.driver.line,
                format_args!("the tool `{}` cannot run: {fault}", tool.name),
            );
        }
        Ok(faults.is_empty())
    }

    /// The place of the tool of this name.
    pub(super) fn place(&self, name: &str) -> Option<usize> {
        self.contestants
            .iter()
            .position(|one| one.tool.name == name)
    }

    /// The place of the tool whose runs this one starts from.
    pub(super) fn source(&self, contestant: &Contestant<'_>) -> Option<usize> {
        self.place(&contestant.tool.given.as_ref()?.value)
    }

    /// The run that this one starts from.
    pub(super) fn given(&self, cell: &Cell) -> Option<Cell> {
        let tool = self.source(&self.contestants[cell.tool])?;
        let number = self.contestants[tool].tool.run_given_to(cell.number);
        Some(Cell {
            tool,
            number,
            ..*cell
        })
    }

    /// A run's place in the campaign's folder. A number beyond the tool's `runs` is a dynamic
    /// tool's, and stands for the run that it starts from.
    pub(super) fn run(&self, out: &Utf8Path, cell: &Cell) -> Run {
        let tool = self.contestants[cell.tool].tool;
        let benchmark = &self.classes[cell.class].benchmark.id;
        Results::within(out, &tool.name, cell.budget).run(benchmark, tool.run_given_to(cell.number))
    }

    /// The runs that one process makes, at the place of the first of them.
    pub(super) fn processes(&self, cells: &[Cell]) -> Vec<Vec<Cell>> {
        let mut batches = Vec::<Vec<_>>::new();
        let mut places = HashMap::new();
        for &cell in cells {
            let benchmark = &self.classes[cell.class].benchmark;
            let shared = (
                Cell { class: 0, ..cell },
                &benchmark.src,
                &benchmark.bin,
                &benchmark.classpath,
            );
            let shares = self.contestants[cell.tool].tool.terms.multi_class;
            let place = shares.then(|| *places.entry(shared).or_insert(batches.len()));
            match place.and_then(|place| batches.get_mut(place)) {
                Some(batch) => batch.push(cell),
                None => batches.push(vec![cell]),
            }
        }
        batches
    }

    /// The tool of this name, to run tests that are not JUnit's.
    pub(super) fn executor(&self, name: &str) -> Result<Option<Tool>, Error> {
        Ok(self
            .place(name)
            .and_then(|place| self.contestants[place].driven())
            .cloned())
    }

    /// How many tools run side by side, and how many JVMs measure.
    pub(super) fn jobs(&self, options: &Options) -> [NonZeroUsize; 2] {
        let Campaign { terms, measure, .. } = self.campaign;
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let seats = NonZeroUsize::new(cores / terms.cores).unwrap_or(NonZeroUsize::MIN);
        let room = compute::jobs_that_fit(terms.limits.memory_bytes.unwrap_or(1));
        [
            seats.min(room),
            compute::jobs_that_fit(measure.bytes_per_job()),
        ]
        .map(|jobs| options.jobs.unwrap_or(jobs))
    }
}

/// The JDK of the tools that ask for none.
pub(super) fn default_jdk(
    campaign: &Campaign,
    options: &Options,
    problems: &Problems,
) -> Result<Jdk, Error> {
    let named = match (&options.jdk, &campaign.java) {
        (None, Some(java)) => find_jdk(java, problems)?,
        (jdk, _) => jdk.clone(),
    };
    Ok(named.map_or_else(|| Jdk::choose(None), Ok)?)
}

pub(super) fn find_jdk(
    Placed { value, line }: &Placed<Java>,
    problems: &Problems,
) -> Result<Option<Jdk>, Error> {
    let release = match value {
        Java::Home(home) => return problems.note(*line, Jdk::at(home)),
        Java::Release(release) => *release,
    };
    let found = Jdk::find(|feature| feature == release);
    if found.is_none() {
        let mend =
            "put one (Temurin, or conda-forge's openjdk) in ~/.jdks, or give its path in quotes";
        problems.add(*line, format_args!("no JDK {release} was found; {mend}"));
    }
    Ok(found)
}
