//! The set-up: settings, versions, machines, and the commands that repeat it all.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use tiltyard_results::Facts;
use tiltyard_scoring::Options;

use super::conditions::{GENERATING, MEASURING, VERSIONS};
use super::table::Table;
use super::{Report, commands};
use crate::wording::{counted, grouped, json_as_text};

#[derive(Serialize)]
pub(super) struct Setup<'a> {
    /// Titles, each with its names and values.
    groups: Vec<(&'static str, Vec<(String, String)>)>,
    tools: Option<Table>,
    benchmarks: Option<Table>,
    campaign_command: Option<String>,
    campaign_file: Option<&'a str>,
    report_command: String,
}

impl<'a> Setup<'a> {
    pub(super) fn of(report: &'a Report<'_>) -> Self {
        let mut groups = vec![("Scoring", scoring(&report.scores.options))];
        groups.extend([GENERATING, MEASURING, VERSIONS].map(|title| (title, group(report, title))));
        groups.push(("Machines", machines(report)));
        groups.retain(|(_, facts)| !facts.is_empty());
        let invocation = report.campaign.invocation.as_ref();
        Self {
            groups,
            tools: facts_table("Tool", &report.campaign.manifest.tools),
            benchmarks: facts_table("Benchmark", &report.campaign.manifest.benchmarks),
            campaign_command: commands::campaign(report),
            campaign_file: invocation.map(|run| &*run.campaign),
            report_command: commands::report(report),
        }
    }
}

fn scoring(options: &Options) -> Vec<(String, String)> {
    let weights = options.formula.effective(options.weights);
    let missing = options
        .missing
        .map_or("0 if JUGE's, else left out", |missing| missing.name());
    let budgets: Vec<_> = options.only_budgets.iter().map(u32::to_string).collect();
    let facts = [
        ("formula", options.formula.to_string()),
        ("weights", weights.to_string()),
        ("missing runs", missing.to_owned()),
        ("resamples", grouped(options.resamples.into())),
        ("bootstrap seed", options.seed.to_string()),
        ("only budgets", budgets.join(", ")),
        ("only tools", options.only_tools.join(", ")),
        ("only benchmarks", options.only_benchmarks.join(", ")),
    ];
    let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
    facts
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

/// Each name with every value that it had in some run.
fn group(report: &Report<'_>, title: &str) -> Vec<(String, String)> {
    let seen = report
        .classes
        .iter()
        .flat_map(|class| &class.conditions.seen);
    let objects = seen.filter(|(group, _)| *group == title);
    let of_runs = objects.filter_map(|(_, facts)| facts.as_object()).flatten();
    let planned = report.campaign.manifest.generation.iter();
    let planned = planned.filter(|_| title == GENERATING);
    let mut all: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (name, value) in of_runs.chain(planned) {
        let (name, value) = fact(name, value);
        all.entry(name).or_default().insert(value);
    }
    let joined = |(name, values)| (name, Vec::from_iter(values).join("; "));
    all.into_iter().map(joined).collect()
}

fn machines(report: &Report<'_>) -> Vec<(String, String)> {
    let mut all: BTreeMap<_, usize> = BTreeMap::new();
    for (machine, runs) in report
        .classes
        .iter()
        .flat_map(|class| &class.conditions.machines)
    {
        *all.entry(machine).or_default() += runs;
    }
    let line = |((node, cpu), runs): (&(String, Option<String>), usize)| {
        let cpu = cpu
            .as_ref()
            .map_or(String::new(), |cpu| format!(" on {cpu}"));
        (node.clone(), counted(runs, "run") + &cpu)
    };
    all.into_iter().map(line).collect()
}

fn facts_table(kind: &str, all: &BTreeMap<String, Facts>) -> Option<Table> {
    let mut table = Table::of(kind, all.keys());
    let rows: Vec<_> = all.values().collect();
    // Imported suites have a hash for every run's folder.
    let names = rows
        .iter()
        .flat_map(|facts| facts.keys())
        .filter(|name| !name.contains(' '));
    for name in BTreeSet::from_iter(names) {
        table.column(name.replace('_', " "), |row| {
            let value = rows[row].get(name).filter(|value| !value.is_null())?;
            let shown = if name.ends_with("sha256") {
                12
            } else {
                usize::MAX
            };
            Some(json_as_text(value).chars().take(shown).collect())
        });
    }
    table.filled()
}

/// Moves a unit from the name to the value.
fn fact(name: &str, value: &Value) -> (String, String) {
    let units = [
        ("_bytes", 1 << 20, "MiB"),
        ("_mib", 1, "MiB"),
        ("_seconds", 1, "s"),
    ];
    for (suffix, size, unit) in units {
        if let Some(name) = name.strip_suffix(suffix) {
            let scaled = |amount| format!("{} {unit}", grouped(amount / f64::from(size)));
            let text = value.as_f64().map_or_else(|| json_as_text(value), scaled);
            return (name.replace('_', " "), text);
        }
    }
    match (name, value) {
        ("operators", Value::Array(named)) if named.is_empty() => (name.into(), "PIT's own".into()),
        _ => (name.replace('_', " "), json_as_text(value)),
    }
}
