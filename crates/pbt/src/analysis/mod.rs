//! What a store says: which tasks each strategy solved, how fast, and who beats whom.
//!
//! Here a *task* is a workload, a set of mutations and a property.

mod significance;
mod trials;

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use rayon::prelude::*;
use serde::Serialize;

pub use self::significance::{Pair, Significance, TaskComparison};
use self::significance::{Sample, mean};
use self::trials::{StrategyId, Tasks, Trial};
use crate::Error;
use crate::error::choices;
use crate::formats::result::Status;
use crate::store::Contents;

/// How to analyse. The default is as in ETNA's study of 2023.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Options {
    /// The seconds between buckets, rising.
    pub bounds: Vec<f64>,
    /// Whether a task is placed by the mean of its trials, and not by the slowest.
    pub by_mean: bool,
    /// Seconds within which a bug must be found, where that is less than a trial's timeout.
    pub limit: Option<f64>,
    /// Whether significance compares the number of inputs, and not time.
    pub by_inputs: bool,
    /// Strategies that always try the same inputs.
    pub deterministic: Vec<String>,
    /// The strategies to look at; empty for all.
    pub strategies: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            bounds: vec![0.1, 1.0, 10.0, 60.0],
            by_mean: false,
            limit: None,
            by_inputs: false,
            deterministic: Vec::new(),
            strategies: Vec::new(),
        }
    }
}

/// The outcome of an experiment.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    format: u32,
    /// By workload, and then by strategy.
    pub workloads: BTreeMap<String, BTreeMap<String, Tally>>,
    /// By workload.
    pub significance: BTreeMap<String, Significance>,
    /// How it was made.
    pub options: Options,
    /// What the numbers leave out or cannot be sure of.
    pub warnings: Vec<String>,
}

/// One strategy on one workload.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// Tasks on which every trial found the bug in time.
    pub solved: usize,
    /// Tasks on which some did, but not all.
    pub partial: usize,
    /// Tasks below each bound and not below the one before, and then all others.
    pub buckets: Vec<usize>,
}

/// Analyses a store that Tiltyard or ETNA wrote.
pub fn analyse(store: &Utf8Path, options: &Options) -> Result<Analysis, Error> {
    let positive = |seconds: &f64| seconds.is_finite() && *seconds > 0.0;
    if !options.bounds.is_sorted_by(|a, b| a < b)
        || !options.bounds.iter().chain(&options.limit).all(positive)
    {
        return Err(Error::Request("the bounds and the limit must be seconds above 0, and the bounds must rise, as in 0.1,1,10,60".into()));
    }
    let contents = Contents::read(store)?;
    let (records, cut_off) = contents.records()?;
    let mut analysis = Analysis {
        format: 1,
        workloads: BTreeMap::new(),
        significance: BTreeMap::new(),
        options: options.clone(),
        warnings: cut_off.into_iter().collect(),
    };
    let (searches, others): (Vec<_>, Vec<_>) = records
        .iter()
        .partition(|record| matches!(record.mode(), "solve" | "cross"));
    analysis.warn(
        others.len(),
        "",
        "record(s) are of the modes Sample, Test or Shrink, and are left out",
    );
    let mut known = BTreeSet::new();
    for (name, mut tasks) in trials::gather(searches.into_iter(), options.limit) {
        let mut labels = trials::labels(&tasks);
        known.extend(
            labels
                .iter()
                .flat_map(|(id, label)| [id.name.to_owned(), label.clone()]),
        );
        labels.retain(|id, label| {
            options.strategies.is_empty() || is_among(id, label, &options.strategies)
        });
        tasks
            .values_mut()
            .for_each(|cells| cells.retain(|id, _| labels.contains_key(id)));
        tasks.retain(|_, cells| !cells.is_empty());
        analysis.add(name, tasks, &labels);
    }
    let mut named = options.strategies.iter().chain(&options.deterministic);
    if let Some(name) = named.find(|&name| !known.contains(name)) {
        let known = choices(name, known.iter().map(String::as_str));
        return Err(Error::Request(format!(
            "{store} has no strategy `{name}`; {known}"
        )));
    }
    Ok(analysis)
}

fn is_among(id: &StrategyId<'_>, label: &str, names: &[String]) -> bool {
    names.iter().any(|name| name == id.name || name == label)
}

impl Analysis {
    /// As `tiltyard pbt analyse --json` prints it.
    pub fn json(&self) -> String {
        // Nothing here has a key that is not a string, which is the one way to fail.
        serde_json::to_string(self).unwrap_or_default()
    }

    fn warn(&mut self, count: usize, workload: &str, what: &str) {
        if count > 0 {
            let colon = if workload.is_empty() { "" } else { ": " };
            self.warnings
                .push(format!("{workload}{colon}{count} {what}"));
        }
    }

    fn add(&mut self, name: &str, mut tasks: Tasks<'_>, labels: &BTreeMap<StrategyId<'_>, String>) {
        let trials = || tasks.values().flat_map(BTreeMap::values).flatten();
        let with = |status| trials().filter(|trial| trial.status == status).count();
        let untimed = trials()
            .filter(|trial| trial.solved && trial.seconds.is_none())
            .count();
        self.warn(
            with(Status::Aborted),
            name,
            "trial(s) aborted, and count as not finding the bug; their `error` says why",
        );
        self.warn(
            with(Status::Unknown),
            name,
            "trial(s) have no known status, and count as not finding the bug",
        );
        self.warn(
            untimed,
            name,
            "trial(s) found the bug but have no time, so their tasks are in the last bucket",
        );

        // The correct program is no task, unless it turns out to have a bug.
        let before = tasks.len();
        tasks.retain(|(mutations, _), cells| {
            !mutations.is_empty()
                || cells
                    .values()
                    .flatten()
                    .any(|trial| trial.status == Status::FoundBug)
        });
        let falsified = tasks
            .keys()
            .filter(|(mutations, _)| mutations.is_empty())
            .count();
        self.warn(
            before - tasks.len(),
            name,
            "task(s) without mutations had no counterexample, and are left out",
        );
        self.warn(
            falsified,
            name,
            "task(s) without mutations had a counterexample: the correct program is not correct",
        );

        let mut tallies: BTreeMap<_, Tally> = BTreeMap::new();
        let cells = || tasks.values().flatten();
        let most = cells()
            .map(|(_, trials)| trials.len() as u64)
            .max()
            .unwrap_or(0);
        let mut unfinished = 0;
        for (id, trials) in cells() {
            let tally = tallies.entry(id).or_default();
            let solved = trials.iter().filter(|trial| trial.solved).count();
            tally.solved += usize::from(solved == trials.len());
            tally.partial += usize::from((1..trials.len()).contains(&solved));
            tally.buckets.resize(self.options.bounds.len() + 1, 0);
            tally.buckets[self.bucket(trials)] += 1;
            let planned = trials
                .iter()
                .filter_map(|trial| trial.planned)
                .max()
                .unwrap_or(most);
            unfinished += usize::from(solved == trials.len() && (solved as u64) < planned);
        }
        self.warn(
            unfinished,
            name,
            "task(s) count as solved on fewer trials than were planned, or than others had",
        );
        let partly_run = tallies
            .values()
            .filter(|tally| tally.buckets.iter().sum::<usize>() < tasks.len());
        self.warn(
            partly_run.count(),
            name,
            "strategy(ies) were not run on every task, so their counts cannot be compared",
        );
        if tallies.is_empty() {
            return;
        }
        let mut strategies: Vec<_> = tallies.keys().map(|&id| (&labels[id], id)).collect();
        strategies.sort();
        self.compare(name, &tasks, &strategies);
        let tallies = tallies
            .into_iter()
            .map(|(id, tally)| (labels[id].clone(), tally));
        self.workloads.insert(name.into(), tallies.collect());
    }

    fn bucket(&self, trials: &[Trial]) -> usize {
        let times: Option<Vec<_>> = trials
            .iter()
            .map(|trial| trial.seconds.filter(|_| trial.solved))
            .collect();
        let time = match times {
            None => f64::INFINITY,
            Some(times) if self.options.by_mean => mean(&times),
            Some(times) => times.into_iter().fold(0.0, f64::max),
        };
        self.options.bounds.partition_point(|&bound| bound <= time)
    }

    fn compare(
        &mut self,
        name: &str,
        tasks: &Tasks<'_>,
        strategies: &[(&String, &StrategyId<'_>)],
    ) {
        let Options {
            by_inputs,
            deterministic,
            ..
        } = &self.options;
        let solved_by_all = tasks.par_iter().filter(|(_, cells)| {
            cells.len() == strategies.len() && cells.values().flatten().all(|trial| trial.solved)
        });
        let compared = solved_by_all.map(|((mutations, property), cells)| {
            let sample = |&(label, id): &(&String, &StrategyId<'_>)| {
                let value = |trial: &Trial| {
                    if *by_inputs {
                        trial.inputs
                    } else {
                        trial.seconds
                    }
                };
                Some(Sample {
                    values: cells[id].iter().map(value).collect::<Option<_>>()?,
                    deterministic: is_among(id, label, deterministic),
                })
            };
            let samples = strategies.iter().map(sample).collect::<Option<Vec<_>>>()?;
            Some(TaskComparison::new(mutations, property, &samples))
        });
        let compared: Vec<_> = compared.collect();
        let unmeasured = compared.iter().filter(|task| task.is_none()).count();
        self.warn(
            unmeasured,
            name,
            "task(s) are left out of the comparison, because a trial lacks its time or count",
        );
        let names = strategies
            .iter()
            .map(|(label, _)| label.to_string())
            .collect();
        let significance = Significance::new(names, compared.into_iter().flatten().collect());
        self.significance.insert(name.into(), significance);
    }
}
