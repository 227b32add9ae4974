//! What all of a campaign's measurements share: a measurer for each JDK, and the classes that it has
//! loaded with their mutants.

use std::collections::{BTreeSet, HashMap};

use camino::Utf8PathBuf;
use tiltyard_driver::{parallel, write_mutants};
use tiltyard_files::{ScratchDir, nearest};
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{Measurer, Target, Toolkit};

use super::benchmarks::ResolvedBenchmark;
use super::campaign::ResolvedCampaign;
use crate::campaign::config::Problems;
use crate::steps::measure::toolkit;
use crate::{Error, Progress};

/// The index of a measurer, and that of a benchmark.
type TargetKey = (usize, usize);

/// A campaign's measurers. No JVM starts until one is needed.
pub struct Measurers<'a> {
    pub(crate) campaign: &'a ResolvedCampaign,
    /// One for each JDK in use, beginning with the default one.
    by_jdk: Vec<(&'a Jdk, Measurer)>,
    targets: HashMap<TargetKey, Target>,
    /// The mutants as files, for the tools that see them.
    mutant_folders: HashMap<TargetKey, ScratchDir>,
}

impl<'a> Measurers<'a> {
    /// Builds Tiltyard's Java part if this is its first use.
    pub fn open(campaign: &'a ResolvedCampaign, progress: Progress<'_>) -> Result<Self, Error> {
        let toolkit = toolkit(&campaign.jdk, progress)?;
        let mut by_jdk = Vec::new();
        let of_tools = campaign.tools.iter().map(|tool| &tool.jdk);
        for jdk in [&campaign.jdk].into_iter().chain(of_tools) {
            if by_jdk.iter().all(|(known, _)| *known != jdk) {
                // If it is given no JDK, a measurer finds the JDK 8 that EvoSuite 1.0's suites need.
                let named = (campaign.jdk_is_named || *jdk != campaign.jdk).then(|| jdk.clone());
                let settings = campaign.config.measure.clone();
                by_jdk.push((jdk, Measurer::open(toolkit.clone(), named, settings)?));
            }
        }
        Ok(Self {
            campaign,
            by_jdk,
            targets: HashMap::new(),
            mutant_folders: HashMap::new(),
        })
    }

    /// The measurer on the default JDK.
    pub fn default_measurer(&self) -> &Measurer {
        self.measurer(&self.campaign.jdk)
    }

    /// Tiltyard's Java part, which all the measurers share.
    pub fn toolkit(&self) -> &Toolkit {
        self.default_measurer().toolkit()
    }

    /// Loads benchmarks, given by their indexes, on some JDKs. One that cannot be measured is added
    /// to the campaign's problems.
    pub fn load<'j>(
        &mut self,
        wanted: impl IntoIterator<Item = (&'j Jdk, usize)>,
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        let campaign = self.campaign;
        let wanted = wanted.into_iter();
        let keys = wanted.map(|(jdk, benchmark)| (self.index(jdk), benchmark));
        let open = BTreeSet::from_iter(keys.filter(|key| !self.targets.contains_key(key)));
        let open = Vec::from_iter(open);
        let name = |&(index, benchmark): &TargetKey| {
            let (jdk, _) = &self.by_jdk[index];
            let id = &campaign.benchmark(benchmark).id;
            format!("{id} on JDK {}", jdk.feature())
        };
        let load = |&(index, benchmark): &TargetKey| {
            let (jdk, measurer) = &self.by_jdk[index];
            let resolved = &campaign.benchmarks[benchmark];
            let target = load_class(measurer, jdk, resolved, &campaign.config.problems)?;
            let missing = target.as_ref().and_then(|target| target.missing().first());
            let fix = "unless it is optional, add its library to the subject's `dependencies`";
            let remark = missing.map(|missing| format!("{missing}; {fix}"));
            Ok::<_, Error>((target, remark))
        };
        let jobs = campaign.jobs.measuring;
        let loaded = parallel::stage("loading classes", &open, jobs, progress, name, load)?;
        let loaded = open.into_iter().zip(loaded);
        self.targets
            .extend(loaded.filter_map(|(key, target)| Some((key, target?))));
        Ok(())
    }

    /// Writes out the mutants of a loaded benchmark, once.
    pub fn write_mutants(&mut self, jdk: &Jdk, benchmark: usize) -> Result<(), Error> {
        let key = (self.index(jdk), benchmark);
        if let Some(target) = self.targets.get(&key)
            && !self.mutant_folders.contains_key(&key)
        {
            let folder = ScratchDir::new()?;
            write_mutants(self.measurer(jdk), target, folder.path())?;
            self.mutant_folders.insert(key, folder);
        }
        Ok(())
    }

    /// The folder of a benchmark's mutants, if the tool with this index sees them.
    pub fn mutants_for(&self, tool: usize, benchmark: usize) -> Option<Utf8PathBuf> {
        let tool = &self.campaign.tools[tool];
        tool.config.sees_mutants?;
        let key = (self.index(&tool.jdk), benchmark);
        Some(self.mutant_folders.get(&key)?.path().to_owned())
    }

    /// The measurer on the JDK of one of the tools.
    pub fn measurer(&self, jdk: &Jdk) -> &Measurer {
        &self.by_jdk[self.index(jdk)].1
    }

    /// The benchmark with its mutants, if it has been loaded on this JDK.
    pub fn target(&self, jdk: &Jdk, benchmark: usize) -> Option<&Target> {
        self.targets.get(&(self.index(jdk), benchmark))
    }

    fn index(&self, jdk: &Jdk) -> usize {
        let found = self.by_jdk.iter().position(|(known, _)| *known == jdk);
        found.unwrap_or(0)
    }
}

/// `None` if the class cannot be measured. The likeliest cause is then among the `problems`.
fn load_class(
    measurer: &Measurer,
    jdk: &Jdk,
    resolved: &ResolvedBenchmark,
    problems: &Problems,
) -> Result<Option<Target>, Error> {
    let benchmark = &resolved.benchmark;
    let id = &benchmark.id;
    let class = &benchmark.class;
    let reason = match measurer.prepare(&benchmark.class_under_test()) {
        Err(tiltyard_jvm::Error::Unmeasurable { reason, .. }) => reason,
        other => return problems.note(resolved.line, other),
    };
    let known = measurer.survey(&benchmark.bin).unwrap_or_default();
    let own = known.iter().find(|known| known.name == *class);
    // A name in the wrong package is as likely as a misspelt one.
    let simple = |name: &str| name.rsplit('.').next().map(str::to_lowercase);
    let names = || known.iter().map(|known| known.name.as_str());
    let moved = names().find(|name| simple(name) == simple(class));
    let is_listed = |entry: &Utf8PathBuf| {
        let listed = measurer.survey(entry).unwrap_or_default();
        listed.iter().any(|one| one.name == *class)
    };
    problems.add(resolved.line, match own {
        Some(own) if own.java > jdk.feature() => format!(
            "{id}: {class} was compiled for Java {}, and a tool has JDK {}; give that tool a newer `java`, or take an older release of the subject",
            own.java,
            jdk.feature()
        ),
        None if !known.is_empty() && !benchmark.classpath.iter().any(is_listed) => {
            format!("{id}: its subject has no class {class}; the nearest is {}", moved.unwrap_or_else(|| nearest(class, names())))
        }
        _ => format!("{id}: cannot measure {class}: {reason}"),
    });
    Ok(None)
}
