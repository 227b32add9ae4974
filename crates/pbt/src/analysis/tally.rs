//! The result of an analysis, and how each workload's counts, buckets and comparison are made.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::significance::{Sample, Significance, TaskComparison, mean};
use super::trials::{StrategyId, Tasks, Trial, discount_false_finds};
use crate::formats::result::Status;

/// How to analyse. The default is as in ETNA's study of 2023.
#[derive(Debug, Clone, PartialEq, Serialize)]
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
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Analysis {
    pub(super) format: u32,
    /// By workload, and then by strategy.
    pub workloads: BTreeMap<String, BTreeMap<String, Tally>>,
    /// By workload.
    pub significance: BTreeMap<String, Significance>,
    /// The options that it was made with.
    pub options: Options,
    /// What the numbers leave out or cannot be sure of.
    pub warnings: Vec<String>,
}

/// One strategy on one workload.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// Tasks on which every trial found the bug in time.
    pub solved: usize,
    /// Tasks on which some did, but not all.
    pub partial: usize,
    /// How many tasks took less than each bound but not less than the one before; then all others.
    pub buckets: Vec<usize>,
}

impl Analysis {
    /// As `tiltyard pbt analyse --json` prints it.
    pub fn json(&self) -> String {
        // Nothing here has a key that is not a string, which is the one way to fail.
        serde_json::to_string(self).unwrap_or_default()
    }

    /// Adds a warning about `count` things, if there are any. `workload` may be empty.
    pub(super) fn warn(&mut self, workload: &str, count: usize, what: &str) {
        let colon = if workload.is_empty() { "" } else { ": " };
        let warning = (count > 0).then(|| format!("{workload}{colon}{count} {what}"));
        self.warnings.extend(warning);
    }

    /// Adds the workload `name`.
    pub(super) fn add(
        &mut self,
        name: &str,
        mut tasks: Tasks<'_>,
        labels: &BTreeMap<StrategyId<'_>, String>,
    ) {
        let trials = || tasks.values().flat_map(BTreeMap::values).flatten();
        let with = |status| trials().filter(|trial| trial.status == status).count();
        let what = "trial(s) aborted, and count as not finding the bug; their `error` says why";
        self.warn(name, with(Status::Aborted), what);
        let what = "trial(s) have no known status, and count as not finding the bug";
        self.warn(name, with(Status::Unknown), what);
        let untimed = trials().filter(|trial| trial.solved && trial.seconds.is_none());
        let what = "trial(s) found the bug but have no time, so their tasks are in the last bucket";
        self.warn(name, untimed.count(), what);
        let what = "trial(s) count as not finding the bug: their strategy also fails the correct program, with no input; their `counterexample` may say why";
        self.warn(name, discount_false_finds(&mut tasks), what);

        // Where bugs are injected, the correct program is a control, and is a task only if it fails.
        // Where none are, the bugs are the program's own, and one that nobody found counts too.
        let injected = tasks.keys().any(|(mutations, _)| !mutations.is_empty());
        let before = tasks.len();
        let mut falsified = 0;
        tasks.retain(|(mutations, _), by_strategy| {
            let mut trials = by_strategy.values().flatten();
            let failed = mutations.is_empty() && trials.any(|one| one.status == Status::FoundBug);
            falsified += usize::from(failed);
            failed || !mutations.is_empty() || !injected
        });
        let what = "task(s) without mutations had no counterexample, and are left out";
        self.warn(name, before - tasks.len(), what);
        let what =
            "task(s) without mutations had a counterexample: the program has a bug of its own";
        self.warn(name, falsified, what);

        let mut tallies: BTreeMap<_, Tally> = BTreeMap::new();
        let attempts = || tasks.values().flatten();
        let most_trials = attempts().map(|(_, trials)| trials.len() as u64).max();
        let mut unfinished = 0;
        for (id, trials) in attempts() {
            let tally = tallies.entry(id).or_default();
            let solved = trials.iter().filter(|trial| trial.solved).count();
            tally.solved += usize::from(solved == trials.len());
            tally.partial += usize::from((1..trials.len()).contains(&solved));
            tally.buckets.resize(self.options.bounds.len() + 1, 0);
            tally.buckets[self.bucket(trials)] += 1;
            let planned = trials.iter().filter_map(|trial| trial.planned).max();
            let planned = planned.or(most_trials).unwrap_or(0);
            unfinished += usize::from(solved == trials.len() && (solved as u64) < planned);
        }
        let what = "task(s) count as solved on fewer trials than were planned, or than others had";
        self.warn(name, unfinished, what);
        let is_partly_run = |tally: &&Tally| tally.buckets.iter().sum::<usize>() < tasks.len();
        let what = "strategy(ies) were not run on every task, so their counts cannot be compared";
        self.warn(name, tallies.values().filter(is_partly_run).count(), what);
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
        let options = &self.options;
        let value = |trial: &Trial| match options.by_inputs {
            true => trial.inputs,
            false => trial.seconds,
        };
        let solved_by_all = tasks.par_iter().filter(|(_, by_strategy)| {
            by_strategy.len() == strategies.len()
                && by_strategy.values().flatten().all(|trial| trial.solved)
        });
        let compared = solved_by_all.map(|((mutations, property), by_strategy)| {
            let sample = |&(label, id): &(&String, &StrategyId<'_>)| {
                Some(Sample {
                    values: by_strategy[id].iter().map(value).collect::<Option<_>>()?,
                    deterministic: id.is_among(label, &options.deterministic),
                })
            };
            let samples = strategies.iter().map(sample).collect::<Option<Vec<_>>>()?;
            Some(TaskComparison::new(mutations, property, &samples))
        });
        let compared: Vec<_> = compared.collect();
        let unmeasured = compared.iter().filter(|task| task.is_none()).count();
        let what =
            "task(s) are left out of the comparison, because a trial lacks its time or count";
        self.warn(name, unmeasured, what);
        let names = Vec::from_iter(strategies.iter().map(|&(label, _)| label.clone()));
        let significance = Significance::new(names, compared.into_iter().flatten().collect());
        self.significance.insert(name.into(), significance);
    }
}
