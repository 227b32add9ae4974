//! One workload's counts, buckets and comparison.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::significance::{Sample, mean};
use super::trials::{StrategyId, Tasks, Trial};
use super::{Analysis, Options, Significance, Tally, TaskComparison, is_among};
use crate::formats::result::Status;

impl Analysis {
    pub(super) fn add(
        &mut self,
        name: &str,
        mut tasks: Tasks<'_>,
        labels: &BTreeMap<StrategyId<'_>, String>,
    ) {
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

        // Beside injected bugs the correct program is a control, and no task unless it fails.
        // Without any, the bugs are the program's own, and one that nobody found counts too.
        let injected = tasks.keys().any(|(mutations, _)| !mutations.is_empty());
        let (before, mut falsified) = (tasks.len(), 0);
        tasks.retain(|(mutations, _), cells| {
            let mut trials = cells.values().flatten();
            let failed = mutations.is_empty() && trials.any(|one| one.status == Status::FoundBug);
            falsified += usize::from(failed);
            failed || !mutations.is_empty() || !injected
        });
        self.warn(
            before - tasks.len(),
            name,
            "task(s) without mutations had no counterexample, and are left out",
        );
        self.warn(
            falsified,
            name,
            "task(s) without mutations had a counterexample: the program has a bug of its own",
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
