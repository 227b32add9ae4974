//! The time and the disk that a campaign needs, scaled up from one trial of each tool.

use std::num::NonZeroUsize;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use camino::Utf8Path;
use tiltyard_contest::campaign::resolve::Jobs;
use tiltyard_jvm::Measurement;

/// `metrics/` and its small files, a block each.
const METRICS_BYTES: f64 = 5.0 * 4096.0;
/// A line of `mutants.csv`.
const MUTANT_BYTES: f64 = 160.0;

/// What a whole campaign needs on this machine, roughly.
#[derive(Debug, Clone, Default)]
pub struct Estimate {
    /// How many tools run side by side.
    pub jobs: usize,
    /// The time if each tool uses the share of its budgets that it used in its trial.
    pub generating: Duration,
    /// The time if each tool runs until it is stopped.
    pub generating_at_most: Duration,
    /// The time if suites are like those of the trials, and mutants cost what they did there.
    pub measuring: Duration,
    /// The size of the results.
    pub disk_bytes: u64,
}

/// What one trial cost.
#[derive(Debug, Clone, Default)]
pub(super) struct TrialCost {
    pub(super) preparation: Duration,
    /// The share of its budget that the tool used, and the most that it may.
    pub(super) budget_used: f64,
    pub(super) budget_allowed: f64,
    suite_seconds: f64,
    mutant_seconds: f64,
    run_bytes: u64,
    /// The size of the jars, which all runs share.
    shared_bytes: u64,
}

/// What each tool has to do.
pub(super) struct Workload<'a> {
    pub(super) budgets: &'a [u32],
    /// For each tool, in the order of the costs.
    pub(super) runs_per_budget: Vec<usize>,
    pub(super) mean_mutants: f64,
}

impl TrialCost {
    /// The cost of measuring and keeping the run in the folder `run`.
    pub(super) fn of(run: &Utf8Path, measurement: &Measurement) -> Self {
        let judged = measurement.mutant_results.as_ref();
        let mutants = judged.map_or(0, Vec::len).max(1);
        let all: u128 = measurement.stage_ms.values().sum();
        let mutating = measurement.stage_ms.get("mutants").copied().unwrap_or(0);
        let size = |dir: &Utf8Path| -> u64 {
            let entries = walkdir::WalkDir::new(dir).into_iter().flatten();
            entries
                .filter_map(|entry| Some(entry.metadata().ok()?.blocks() * 512))
                .sum()
        };
        let shared_bytes = size(&run.join("extra"));
        Self {
            suite_seconds: (all - mutating) as f64 / 1000.0,
            mutant_seconds: mutating as f64 / 1000.0 / mutants as f64,
            run_bytes: size(run).saturating_sub(shared_bytes),
            shared_bytes,
            ..Self::default()
        }
    }
}

impl Estimate {
    pub(super) fn new(costs: &[TrialCost], workload: &Workload<'_>, jobs: Jobs) -> Self {
        let budget_count = workload.budgets.len() as f64;
        let budgets = workload.budgets.iter().copied().map(f64::from).sum::<f64>();
        // Over all the tools' runs at one budget.
        let sum = |of: &dyn Fn(&TrialCost) -> f64| {
            let tools = costs.iter().zip(&workload.runs_per_budget);
            tools
                .map(|(cost, &runs)| of(cost) * runs as f64)
                .sum::<f64>()
        };
        let shared_bytes: u64 = costs.iter().map(|cost| cost.shared_bytes).sum();
        let wall = |seconds: f64, jobs: NonZeroUsize| {
            Duration::try_from_secs_f64(seconds / jobs.get() as f64).unwrap_or(Duration::MAX)
        };
        let preparing = budget_count * sum(&|cost| cost.preparation.as_secs_f64());
        let run_bytes = sum(&|cost| {
            cost.run_bytes as f64 + METRICS_BYTES + MUTANT_BYTES * workload.mean_mutants
        });
        let likely = preparing + budgets * sum(&|cost| cost.budget_used);
        let at_most = preparing + budgets * sum(&|cost| cost.budget_allowed);
        let measuring = sum(&|it| it.suite_seconds + it.mutant_seconds * workload.mean_mutants);
        Self {
            jobs: jobs.generating.get(),
            generating: wall(likely, jobs.generating),
            generating_at_most: wall(at_most, jobs.generating),
            measuring: wall(budget_count * measuring, jobs.measuring),
            disk_bytes: ((budget_count * run_bytes) as u64).saturating_add(shared_bytes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trial_is_scaled_by_runs_budgets_mutants_and_jobs() {
        let cost = TrialCost {
            preparation: Duration::from_secs(1),
            budget_used: 0.5,
            budget_allowed: 2.0,
            suite_seconds: 3.0,
            mutant_seconds: 0.25,
            run_bytes: 1000,
            shared_bytes: 7,
        };
        let workload = Workload {
            budgets: &[10, 30],
            runs_per_budget: vec![8, 2],
            mean_mutants: 8.0,
        };
        let jobs = Jobs {
            generating: NonZeroUsize::new(2).unwrap(),
            measuring: NonZeroUsize::new(5).unwrap(),
        };
        let estimate = Estimate::new(&[cost.clone(), cost], &workload, jobs);
        assert_eq!(estimate.generating.as_secs(), 110);
        assert_eq!(estimate.generating_at_most.as_secs(), 410);
        assert_eq!(estimate.measuring.as_secs(), 20);
        assert_eq!(estimate.disk_bytes, 20 * (1000 + 20480 + 1280) + 14);
    }
}
