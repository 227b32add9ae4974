//! What all of a campaign's measurements share: a lab for each JDK, and its prepared classes.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;

use camino::Utf8PathBuf;
use tiltyard_jvm::{Jdk, Measurer, Target, Toolkit};

use super::agenda::Cell;
use super::field::Field;
use super::problem::Problems;
use super::subjects::Class;
use crate::benchmarks::nearest;
use crate::check::Scratch;
use crate::progress::spread;
use crate::{Error, Event, Progress};

pub(super) struct Labs<'a> {
    field: &'a Field<'a>,
    /// The default JDK's is first.
    labs: Vec<(&'a Jdk, Measurer)>,
    /// By the places of the lab and of the class.
    targets: HashMap<(usize, usize), Target>,
    /// Likewise, the folders of mutants for the tools that see them.
    shown: HashMap<(usize, usize), Scratch>,
}

impl<'a> Labs<'a> {
    /// No JVM starts until one is needed.
    pub(super) fn open(field: &'a Field<'a>, toolkit: &Toolkit) -> Result<Self, Error> {
        let mut labs = Vec::new();
        for jdk in [&field.jdk]
            .into_iter()
            .chain(field.contestants.iter().map(|contestant| &contestant.jdk))
        {
            if labs.iter().all(|(known, _)| *known != jdk) {
                // Left to itself, a lab finds the JDK 8 that suites of EvoSuite 1.0 need.
                let named = (field.jdk_is_named || *jdk != field.jdk).then(|| jdk.clone());
                labs.push((
                    jdk,
                    Measurer::open(toolkit.clone(), named, field.campaign.measure.clone())?,
                ));
            }
        }
        Ok(Self {
            field,
            labs,
            targets: HashMap::new(),
            shown: HashMap::new(),
        })
    }

    /// Loads classes, given by their places, for some JDKs. What cannot be measured goes to `problems`.
    pub(super) fn prepare<'j>(
        &mut self,
        wanted: impl IntoIterator<Item = (&'j Jdk, usize)>,
        jobs: NonZeroUsize,
        problems: &Problems,
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        let wanted = wanted
            .into_iter()
            .map(|(jdk, class)| (self.place(jdk), class));
        let open = Vec::from_iter(BTreeSet::from_iter(
            wanted.filter(|key| !self.targets.contains_key(key)),
        ));
        if open.is_empty() {
            return Ok(());
        }
        progress(Event::Stage("loading classes", open.len()));
        let prepared = spread(&open, jobs, |&(lab, class)| {
            let class = &self.field.classes[class];
            let (jdk, lab) = &self.labs[lab];
            let name = format!("{} on JDK {}", class.benchmark.id, jdk.feature());
            progress(Event::Started(&name));
            let target = load(lab, jdk, class, problems)?;
            let missing = target.as_ref().and_then(|target| target.missing().first());
            let mend = "unless it is optional, add its library to the subject's `dependencies`";
            let remark = missing.map(|missing| format!("{missing}; {mend}"));
            progress(Event::Finished(&name, remark.as_deref()));
            Ok(target)
        })?;
        self.targets.extend(
            open.into_iter()
                .zip(prepared)
                .filter_map(|(key, target)| Some((key, target?))),
        );
        Ok(())
    }

    /// Writes out the mutants that the tools of these runs see.
    pub(super) fn prepare_to_generate<'c>(
        &mut self,
        cells: impl IntoIterator<Item = &'c Cell>,
        jobs: NonZeroUsize,
        problems: &Problems,
    ) -> Result<(), Error> {
        let tools = &self.field.contestants;
        let seeing = cells
            .into_iter()
            .filter(|cell| tools[cell.tool].tool.sees_mutants.is_some());
        let shown = Vec::from_iter(seeing.map(|cell| (&tools[cell.tool].jdk, cell.class)));
        self.prepare_quietly(shown.iter().copied(), jobs, problems)?;
        shown
            .into_iter()
            .try_for_each(|(jdk, class)| self.show_mutants(jdk, class))
    }

    /// Loads the classes of these runs.
    pub(super) fn prepare_to_measure(
        &mut self,
        cells: &[Cell],
        jobs: NonZeroUsize,
        problems: &Problems,
    ) -> Result<(), Error> {
        let tools = &self.field.contestants;
        let wanted = cells.iter().map(|cell| (&tools[cell.tool].jdk, cell.class));
        self.prepare_quietly(wanted, jobs, problems)
    }

    /// Like [`Labs::prepare`] without a stage of its own, for classes that have been measured before.
    pub(super) fn prepare_quietly<'j>(
        &mut self,
        wanted: impl IntoIterator<Item = (&'j Jdk, usize)>,
        jobs: NonZeroUsize,
        problems: &Problems,
    ) -> Result<(), Error> {
        self.prepare(wanted, jobs, problems, &|_| ())?;
        problems.settle()
    }

    /// Writes out the mutants of a prepared class, once.
    pub(super) fn show_mutants(&mut self, jdk: &Jdk, class: usize) -> Result<(), Error> {
        let key = (self.place(jdk), class);
        if let Some(target) = self
            .targets
            .get(&key)
            .filter(|_| !self.shown.contains_key(&key))
        {
            let scratch = Scratch::new()?;
            tiltyard_driver::write_mutants(self.lab(jdk), target, &scratch.0)?;
            self.shown.insert(key, scratch);
        }
        Ok(())
    }

    /// Their folder, if the tool in this place sees them.
    pub(super) fn mutants(&self, tool: usize, class: usize) -> Option<Utf8PathBuf> {
        let contestant = &self.field.contestants[tool];
        contestant.tool.sees_mutants?;
        Some(
            self.shown
                .get(&(self.place(&contestant.jdk), class))?
                .0
                .clone(),
        )
    }

    pub(super) fn lab(&self, jdk: &Jdk) -> &Measurer {
        &self.labs[self.place(jdk)].1
    }

    pub(super) fn target(&self, jdk: &Jdk, class: usize) -> Option<&Target> {
        self.targets.get(&(self.place(jdk), class))
    }

    fn place(&self, jdk: &Jdk) -> usize {
        self.labs
            .iter()
            .position(|(known, _)| *known == jdk)
            .unwrap_or(0)
    }
}

fn load(
    lab: &Measurer,
    jdk: &Jdk,
    Class {
        benchmark, line, ..
    }: &Class,
    problems: &Problems,
) -> Result<Option<Target>, Error> {
    let id = &benchmark.id;
    let class = &benchmark.class;
    let reason = match lab.prepare(&benchmark.subject()) {
        Err(tiltyard_jvm::Error::Unmeasurable { reason, .. }) => reason,
        other => return problems.note(*line, other),
    };
    let known = lab.survey(&benchmark.bin).unwrap_or_default();
    let own = known.iter().find(|known| known.name == *class);
    // A name in the wrong package is as likely as a slip in it.
    let simple = |name: &str| name.rsplit('.').next().map(str::to_lowercase);
    let names = || known.iter().map(|known| known.name.as_str());
    let moved = names().find(|name| simple(name) == simple(class));
    let is_listed = |entry: &camino::Utf8PathBuf| {
        lab.survey(entry)
            .is_ok_and(|all| all.iter().any(|one| one.name == *class))
    };
    problems.add(*line, match own {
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
