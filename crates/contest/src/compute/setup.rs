//! What measuring or auditing some runs needs, with all bad input refused before any suite runs.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_jvm::{Jdk, Measurer, Suite, Target};

use super::origin::Origin;
use super::{Options, toolkit};
use crate::Staging;
use crate::benchmarks::{Benchmark, Benchmarks};
use crate::campaign::{self, SHED};
use crate::generate::{ask_classpath, check_runtool};
use crate::progress::each;
use crate::results::{Results, Run};
use crate::{Error, Event, Progress};

pub(super) struct Setup {
    pub(super) lab: Measurer,
    /// By benchmark, with the class path that the tool names today.
    prepared: HashMap<String, (Target, Vec<Utf8PathBuf>)>,
    _asked: Staging,
}

/// A run, and what is known of its generation.
pub(crate) struct Entry {
    pub(crate) run: Run,
    pub(crate) origin: Origin,
}

impl Entry {
    pub(super) fn all(
        results: &Results,
        runs: Vec<Run>,
        benchmarks: &Benchmarks,
        options: &Options,
    ) -> Result<Vec<Self>, Error> {
        let found = RefCell::new(HashMap::new());
        let executor = |name: &str| {
            let Some(file) = benchmarks.campaign() else {
                return Ok(None);
            };
            if !found.borrow().contains_key(name) {
                let theirs = campaign::Options {
                    drivers: options.drivers.clone(),
                    ..campaign::Options::default()
                };
                let mut tool =
                    campaign::tool(file, name, &results.dir.join(SHED), &theirs, &|_| ())?;
                // That of the lab, as for any other test.
                tool.jdk = options.jdk.clone().map_or_else(|| Jdk::choose(None), Ok)?;
                found.borrow_mut().insert(name.to_owned(), tool);
            }
            Ok(found.borrow().get(name).cloned())
        };
        let entry = |run: Run| {
            let origin = Origin::of(&run, benchmarks.get(&run.benchmark)?, &executor)?;
            Ok(Self { run, origin })
        };
        runs.into_iter().map(entry).collect()
    }
}

impl Setup {
    pub(super) fn new(
        results: &Results,
        entries: &[Entry],
        benchmarks: &Benchmarks,
        options: &Options,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let mut needed: BTreeMap<&str, (&Benchmark, bool)> = BTreeMap::new();
        for Entry { run, origin } in entries {
            let benchmark = benchmarks.get(&run.benchmark)?;
            needed.entry(&run.benchmark).or_insert((benchmark, false)).1 |= origin.is_juges();
        }
        let needed: Vec<_> = needed.into_values().collect();
        let any_to_ask = needed.iter().any(|(_, to_ask)| *to_ask);
        let tool = any_to_ask.then(|| tool_folder(results)).transpose()?;

        let jdk = options.jdk.clone().map_or_else(|| Jdk::choose(None), Ok)?;
        let lab = Measurer::open(
            toolkit(&jdk, progress)?,
            options.jdk.clone(),
            options.settings.clone(),
        )?;
        Staging::sweep(&results.dir)?;
        let asked = Staging::new(&results.dir)?;
        let prepare = |(benchmark, to_ask): &(&Benchmark, bool)| {
            let extra = match tool.as_ref().filter(|_| *to_ask) {
                Some(tool) => ask_classpath(tool, benchmark, &jdk, &asked)?,
                None => Vec::new(),
            };
            let target = lab.prepare(&benchmark.subject())?;
            if let Some(missing) = target.missing().first() {
                progress(Event::Warning(&format!(
                    "{}: {missing}; unless it is optional, add its library to the class path",
                    benchmark.id
                )));
            }
            Ok(((benchmark.id.clone(), (target, extra)), None))
        };
        let name = |(benchmark, _): &(&Benchmark, bool)| benchmark.id.clone();
        let prepared = each(
            "making mutants",
            &needed,
            options.jobs(),
            progress,
            name,
            prepare,
        )?;
        Ok(Self {
            lab,
            prepared: prepared.into_iter().collect(),
            _asked: asked,
        })
    }

    pub(super) fn target(&self, entry: &Entry) -> &Target {
        &self.prepared[&entry.run.benchmark].0
    }

    pub(super) fn suite(&self, entry: &Entry) -> Suite {
        entry
            .origin
            .suite(&entry.run, &self.prepared[&entry.run.benchmark].1)
    }
}

/// JUGE keeps no record of a tool's class path, so its `runtool` must be asked.
fn tool_folder(results: &Results) -> Result<Utf8PathBuf, Error> {
    let here = Utf8Path::new(".").canonicalize_utf8().at(".")?;
    let candidates = [results.dir.parent().map(Utf8Path::to_owned), Some(here)];
    let Some(dir) = candidates
        .into_iter()
        .flatten()
        .find(|dir| dir.join("runtool").exists())
    else {
        let problem = "JUGE made these runs, so the tool must be asked for their class path, and there is no \
            `runtool` beside them or here; run this in the tool's folder";
        return Err(Error::input(&results.dir, problem));
    };
    check_runtool(&dir)?;
    Ok(dir)
}
