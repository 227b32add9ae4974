//! A campaign with its JDKs, subjects and tools found on this machine.

use std::num::NonZeroUsize;

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use tiltyard_jvm::Jdk;

use super::Options;
use super::existing::Existing;
use super::file::{Campaign, Driver, Java, Tool};
use super::fingerprint::Fingerprints;
use super::problem::{Placed, Problems};
use super::subjects::{Class, Finder};
use crate::entrants::{self, Builtin};
use crate::generate::{Settings, check_runtool};
use crate::{Error, Progress, compute};

/// What could not be found is left out, and is among the problems.
pub(super) struct Field<'a> {
    pub(super) campaign: &'a Campaign,
    pub(super) jdk: Jdk,
    pub(super) jdk_is_named: bool,
    pub(super) classes: Vec<Class>,
    pub(super) contestants: Vec<Contestant<'a>>,
}

/// A tool that is ready to enter.
pub(super) struct Contestant<'a> {
    pub(super) tool: &'a Tool,
    /// It and its tests run on this.
    pub(super) jdk: Jdk,
    pub(super) terms: Settings,
    pub(super) means: Means<'a>,
}

/// Where a tool's suites come from.
pub(super) enum Means<'a> {
    Runtool(Utf8PathBuf),
    Existing(Existing<'a>),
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
            problems.add(None, "it has no tool; add a [[tool]] with a `name`, and `driver = \"baseline\"` or a `dir`");
        }
        let jdk = default_jdk(campaign, options, problems)?;
        let finder = Finder {
            jdk: &jdk,
            problems,
            progress,
        };
        let classes = finder.classes(campaign, options.benchmarks_root.as_deref())?;
        let mut contestants = Vec::new();
        for tool in &campaign.tools {
            contestants.extend(Contestant::find(tool, campaign, &classes, shed, finder)?);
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

impl<'a> Contestant<'a> {
    fn find(
        tool: &'a Tool,
        campaign: &'a Campaign,
        classes: &[Class],
        shed: &Utf8Path,
        finder: Finder<'_>,
    ) -> Result<Option<Self>, Error> {
        let (
            Finder { problems, .. },
            Placed {
                value: driver,
                line,
            },
        ) = (finder, &tool.driver);
        let jdk = match (&tool.java, driver) {
            (Some(java), _) => find_jdk(java, problems)?,
            (None, Driver::Builtin(builtin)) => problems.note(*line, builtin.jdk(finder.jdk))?,
            (None, _) => Some(finder.jdk.clone()),
        };
        let usable = jdk.as_ref().unwrap_or(finder.jdk);
        let means = match driver {
            Driver::Folder(dir) if finder.exists(dir, *line) => problems
                .note(*line, check_runtool(dir))?
                .map(|()| Means::Runtool(dir.clone())),
            Driver::Builtin(Builtin::EvoSuiteJar(jar)) if !finder.exists(jar, *line) => None,
            Driver::Builtin(builtin) if jdk.is_some() => {
                let installed = install(&tool.name, builtin, usable, shed, finder.progress);
                problems.note(*line, installed)?.map(Means::Runtool)
            }
            Driver::Suites(suites) => {
                Existing::find(suites, *line, campaign, classes, finder)?.map(Means::Existing)
            }
            Driver::Folder(_) | Driver::Builtin(_) => None,
        };
        let mut terms = campaign.terms.clone();
        (terms.network, terms.multi_class) = (tool.network, tool.multi_class);
        Ok(jdk.zip(means).map(|(jdk, means)| Self {
            tool,
            jdk,
            terms,
            means,
        }))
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

fn find_jdk(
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

/// A campaign keeps the copy that it began with, whatever Tiltyard is upgraded to.
fn install(
    name: &str,
    builtin: &Builtin,
    jdk: &Jdk,
    shed: &Utf8Path,
    progress: Progress<'_>,
) -> Result<Utf8PathBuf, Error> {
    let what = match builtin {
        Builtin::EvoSuiteJar(jar) => Fingerprints::default().of(jar)?,
        other => format!("{other:?}"),
    };
    let dir = shed.join(format!(
        "{name}-{:.8x}",
        Sha256::digest(format!("{what} {}", jdk.feature()))
    ));
    if !dir.join("runtool").exists() {
        crate::files::remove(&dir)?;
        entrants::init(&dir, builtin, Some(jdk), progress)?;
    }
    Ok(dir)
}
