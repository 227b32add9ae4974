//! The changes to a campaign that its existing runs forbid, since old and new runs could not be compared.

use std::collections::{BTreeMap, BTreeSet};

use tiltyard_results::facts::first_change;
use tiltyard_results::{Facts, Inventory, Manifest, MetricsState};

use crate::campaign::resolve::ResolvedCampaign;

/// The tools, benchmarks and budgets that have runs.
#[derive(Default)]
pub(super) struct ExistingRuns {
    /// Each with the number of its last run.
    pub(super) tools: BTreeMap<String, u32>,
    benchmarks: BTreeSet<String>,
    budgets: BTreeSet<u32>,
    any_measured: bool,
}

impl ExistingRuns {
    /// With `has_queued_jobs`, every run that `recorded` plans counts, since those jobs will make it.
    pub(super) fn new(
        inventory: &Inventory,
        recorded: &Manifest,
        current: &Manifest,
        has_queued_jobs: bool,
    ) -> Self {
        let mut existing = Self::default();
        // Runs of other tools, such as a combination, are not the campaign's.
        let is_known = |tool| recorded.tools.contains_key(tool) || current.tools.contains_key(tool);
        for (results, stored) in inventory.runs().filter(|(it, _)| is_known(&it.tool)) {
            existing.add_run(&results.tool, stored.run.number);
            existing.benchmarks.insert(stored.run.benchmark.clone());
            existing.budgets.insert(results.budget);
            existing.any_measured |= stored.metrics == MetricsState::Done;
        }
        if has_queued_jobs {
            for tool in recorded.tools.keys() {
                existing.add_run(tool, recorded.runs_of(tool));
            }
            existing
                .benchmarks
                .extend(recorded.benchmarks.keys().cloned());
            existing.budgets.extend(&recorded.budgets);
            existing.any_measured = true;
        }
        existing
    }

    fn add_run(&mut self, tool: &str, number: u32) {
        let last = self.tools.entry(tool.into()).or_default();
        *last = number.max(*last);
    }
}

/// Adds each forbidden difference between the manifest that `was` and the one that `is` to the
/// campaign's problems.
pub(super) fn report_forbidden(
    campaign: &ResolvedCampaign,
    was: &Manifest,
    is: &Manifest,
    existing: &ExistingRuns,
) {
    let problems = &campaign.config.problems;
    for (name, &last) in &existing.tools {
        let line = campaign
            .tool_index(name)
            .map(|index| campaign.tools[index].config.line());
        if let Some(change) = describe(name, was.tools.get(name), is.tools.get(name)) {
            problems.add(line, format_args!("the tool `{name}` {change}"));
        }
        let runs = is.runs_of(name);
        if last > runs && is.tools.contains_key(name) && !is.is_one_suite(name) {
            let line = line.filter(|_| is.tool_runs.contains_key(name));
            problems.add(
                line,
                format_args!("`runs` is {runs}, and run {last} is made already; raise it again"),
            );
        }
    }
    for id in &existing.benchmarks {
        if let Some(change) = describe(id, was.benchmarks.get(id), is.benchmarks.get(id)) {
            let resolved = campaign.benchmarks.iter().find(|it| it.benchmark.id == *id);
            let problem = format!("the benchmark `{id}` {change}");
            problems.add(resolved.map(|it| it.line), problem);
        }
    }
    let planned = BTreeSet::from_iter(is.budgets.iter().copied());
    for budget in existing.budgets.difference(&planned) {
        let fix = format!("put it back, or set them aside with --redo 'results_*_{budget}'");
        let problem = format!("the budget {budget} has runs, and is no longer in `budgets`; {fix}");
        problems.add(None, problem);
    }
    if !existing.tools.is_empty()
        && let Some(change) = first_change(&was.generation, &is.generation)
    {
        let fix = "restore them, or name another folder";
        let problem = format!("runs were made on other terms ({change}); {fix}");
        problems.add(None, problem);
    }
    if existing.any_measured
        && let Some(change) = first_change(&was.measurement, &is.measurement)
    {
        let fix = "restore that, or have all measured again with contest_clean_metrics";
        let problem = format!("runs were measured otherwise ({change}); {fix}");
        problems.add(None, problem);
    }
}

/// What has happened to a tool or a benchmark that has runs, and the fix. `None` if nothing has.
fn describe(name: &str, was: Option<&Facts>, is: Option<&Facts>) -> Option<String> {
    let redo = format!("set its runs aside with --redo '{name}'");
    Some(match (was, is) {
        (Some(was), Some(is)) => format!(
            "has changed since its runs were made ({}); restore it, enter it under a new name, or {redo}",
            first_change(was, is)?
        ),
        (Some(_), None) => {
            format!("has runs, and is no longer in the file; put it back, or {redo}")
        }
        (None, _) => format!(
            "has runs in the folder that this campaign did not make; name another folder, or {redo}"
        ),
    })
}
