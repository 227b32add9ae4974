//! The set-up: settings, versions, machines, and the commands that repeat it all.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use tiltyard_scoring::{Formula, Options, Row};

use super::Report;
use super::table::{Table, counted, grouped};
use crate::evidence::{Facts, RunFolder};

const GENERATING: &str = "Generating";
const MEASURING: &str = "Measuring";
const VERSIONS: &str = "Versions";

/// The distinct conditions under which some runs were made and measured.
#[derive(Default)]
pub(super) struct Conditions {
    /// Objects of named values, by the group that shows them.
    seen: Vec<(&'static str, Value)>,
    /// Runs by node and processor.
    machines: BTreeMap<(String, Option<String>), usize>,
}

impl Conditions {
    pub(super) fn add(&mut self, row: &Row, folder: &RunFolder) {
        if let Some(node) = &row.node {
            let cpu = folder.generation.as_ref().and_then(|run| run.cpu.clone());
            let cpu = cpu.or_else(|| row.processor.as_deref().map(str::to_owned));
            *self.machines.entry((node.to_string(), cpu)).or_default() += 1;
        }
        if let Some(run) = &folder.generation {
            self.see(GENERATING, &run.limits);
            if let Some(containment) = &run.containment {
                let facts = serde_json::json!({
                    "cores_shared": run.cores_shared,
                    "contained_by": containment.layers,
                    "limits_not_enforced": containment.not_enforced,
                });
                self.see(GENERATING, &facts);
            }
        }
        if let Some(metrics) = &folder.metrics {
            self.see(MEASURING, &metrics.settings);
            self.see(VERSIONS, &metrics.versions);
            if let Some(jdk) = &metrics.jdk {
                self.see(VERSIONS, &serde_json::json!({ "JDK": jdk.version }));
            }
        }
    }

    fn see(&mut self, group: &'static str, facts: &Value) {
        if !self.seen.iter().any(|(_, seen)| seen == facts) {
            self.seen.push((group, facts.clone()));
        }
    }
}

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
        let invocation = report.invocation.as_ref();
        let mut own =
            Vec::from(["tiltyard", "report", report.origin.path.as_str()].map(String::from));
        own.extend(flags(&report.scores.options));
        own.extend(
            report
                .origin
                .mixed
                .as_ref()
                .map(|_| "--allow-mixed".to_owned()),
        );
        Self {
            groups,
            tools: facts_table("Tool", &report.manifest.tools),
            benchmarks: facts_table("Benchmark", &report.manifest.benchmarks),
            campaign_command: invocation.map(|run| command(&run.command)),
            campaign_file: invocation.map(|run| &*run.campaign),
            report_command: command(&own),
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
    let planned = report
        .manifest
        .generation
        .iter()
        .filter(|_| title == GENERATING);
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
        let cpu = cpu.as_ref().map(|cpu| format!(" on {cpu}"));
        (
            node.clone(),
            counted(runs, "run") + &cpu.unwrap_or_default(),
        )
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
            Some(words(value).chars().take(shown).collect())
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
    let with_unit = units.into_iter().find_map(|(suffix, size, unit)| {
        let name = name.strip_suffix(suffix)?;
        let amount = value
            .as_f64()
            .map(|amount| grouped(amount / f64::from(size)));
        Some((
            name,
            amount.map_or_else(|| words(value), |amount| format!("{amount} {unit}")),
        ))
    });
    let (name, value) = with_unit.unwrap_or_else(|| match (name, value) {
        ("operators", Value::Array(named)) if named.is_empty() => (name, "PIT's own".into()),
        _ => (name, words(value)),
    });
    (name.replace('_', " "), value)
}

/// A JSON value without JSON's punctuation.
pub(super) fn words(value: &Value) -> String {
    let parts: Vec<_> = match value {
        Value::Null => Vec::new(),
        Value::Bool(yes) => return if *yes { "yes" } else { "no" }.to_owned(),
        Value::Number(number) => return number.to_string(),
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(words).collect(),
        Value::Object(fields) => {
            let each = fields
                .iter()
                .map(|(name, value)| format!("{name} {}", words(value)));
            each.collect()
        }
    };
    if parts.is_empty() {
        "none".to_owned()
    } else {
        parts.join(", ")
    }
}

/// The flags that give these options.
fn flags(options: &Options) -> Vec<String> {
    let all = |options: &Options| {
        let budgets: Vec<_> = options.only_budgets.iter().map(u32::to_string).collect();
        [
            ("formula", Formula::name(options.formula).to_owned()),
            (
                "missing",
                options
                    .missing
                    .map_or("", |missing| missing.name())
                    .to_owned(),
            ),
            ("only-budgets", budgets.join(",")),
            ("only-tools", options.only_tools.join(",")),
            ("only-benchmarks", options.only_benchmarks.join(",")),
            ("weight-lines", options.weights.lines.to_string()),
            ("weight-conditions", options.weights.conditions.to_string()),
            ("weight-mutants", options.weights.mutants.to_string()),
            ("weight-faults", options.weights.faults.to_string()),
            ("resamples", options.resamples.to_string()),
            ("bootstrap-seed", options.seed.to_string()),
        ]
    };
    let pairs = all(options).into_iter().zip(all(&Options::default()));
    let changed = pairs.filter(|(own, usual)| own != usual);
    changed
        .flat_map(|((flag, value), _)| [format!("--{flag}"), value])
        .collect()
}

fn command(words: &[String]) -> String {
    let words: Vec<_> = words
        .iter()
        .map(|word| crate::terminal::printable(word))
        .collect();
    // Only a NUL is refused, and none is printable.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
