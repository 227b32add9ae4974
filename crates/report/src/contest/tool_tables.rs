//! The tables of how each tool's runs ended, what its suites are like, and what it used.

use std::collections::{BTreeMap, BTreeSet};

use tiltyard_scoring::{Options, Row};

use super::grid::RunGrid;
use super::table::Table;
use crate::records::{ADDITIONS, RunRecords};
use crate::wording::{fixed, grouped, listed, percent};

/// Tools name their own figures, and could name a new one in every run.
const MOST_FIGURES: usize = 24;

/// What some runs of one tool used, and what they were given.
#[derive(Default, Clone)]
pub(super) struct ToolUsage {
    cpu_ms: Vec<f64>,
    memory_bytes: Vec<f64>,
    /// The figures that the tool reports of itself, by name.
    figures: BTreeMap<String, Vec<f64>>,
    sees_mutants: bool,
    has_feedback: bool,
    has_departures: bool,
    given: BTreeSet<String>,
    additions: Vec<(&'static str, usize)>,
}

impl ToolUsage {
    pub(super) fn add(&mut self, folder: &RunRecords) {
        let Some(run) = &folder.generation else {
            return;
        };
        self.additions.extend(&folder.additions);
        // The CPU time is that of the tool's process, which may have made several runs.
        let shared_by = run
            .conditions
            .as_ref()
            .map_or(1, |it| it.classes_in_process.max(1));
        self.cpu_ms
            .extend(run.cpu_ms.map(|time| time as f64 / shared_by as f64));
        self.memory_bytes
            .extend(run.peak_memory_bytes.map(|bytes| bytes as f64));
        for (name, amount) in &run.usage {
            let amounts = self.figures.entry(name.clone()).or_default();
            amounts.extend(amount.as_f64());
        }
        self.sees_mutants |= run.sees_mutants;
        self.has_departures |= run.departures.is_some();
        self.has_feedback |= run.usage.contains_key(tiltyard_results::FEEDBACK_CALLS);
        self.given
            .extend(run.given.as_ref().map(|given| given.from.clone()));
    }

    pub(super) fn extend(&mut self, other: &Self) {
        self.cpu_ms.extend(&other.cpu_ms);
        self.memory_bytes.extend(&other.memory_bytes);
        for (name, amounts) in &other.figures {
            self.figures
                .entry(name.clone())
                .or_default()
                .extend(amounts);
        }
        self.additions.extend(&other.additions);
        self.sees_mutants |= other.sees_mutants;
        self.has_feedback |= other.has_feedback;
        self.has_departures |= other.has_departures;
        self.given.extend(other.given.iter().cloned());
    }

    /// What a reader of its score must know, such as what it was shown that others were not.
    pub(super) fn caveats(&self) -> Vec<String> {
        let given = Vec::from_iter(&self.given);
        let given = (!given.is_empty()).then(|| format!("given the tests of {}", listed(&given)));
        let feedback = self.has_feedback.then(|| "gets feedback".to_owned());
        let sees = self.sees_mutants.then(|| "sees the mutants".to_owned());
        let departs = self
            .has_departures
            .then(|| "departs from its usual settings".to_owned());
        [feedback, sees, given, departs]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// How the runs ended, and how many of them came to nothing.
pub(super) fn endings(grid: &RunGrid<'_>, options: &Options) -> Table {
    let mut table = Table::of("Tool", &grid.tools);
    let mut count = |head: &str, holds: &dyn Fn(&Row) -> bool| {
        table.column(head, |tool| {
            let runs = grid.runs_of(tool).filter(|run| holds(run.row));
            Some(grouped(runs.count() as f64))
        });
    };
    count("Runs", &|_| true);
    let runs = (0..grid.tools.len()).flat_map(|tool| grid.runs_of(tool));
    let endings: BTreeSet<&str> = runs.filter_map(|run| run.row.ending.as_deref()).collect();
    let mut endings = Vec::from_iter(endings);
    endings.sort_by_key(|&ending| ending != "ok");
    for ending in endings.into_iter().take(MOST_FIGURES) {
        count(&format!("Ended {ending}"), &|row| {
            row.ending.as_deref() == Some(ending)
        });
    }
    count("Late", &|row| {
        (row.generation_time).is_some_and(|taken| taken > 1000 * i64::from(row.time_budget))
    });
    count("No tests", &|row| row.testcase_number == Some(0));
    count("Not measured", &|row| {
        row.status == Some(tiltyard_scoring::Status::Unmeasured)
            || options.formula.score(row, &options.weights).is_none()
    });
    table
}

/// The suites' size and health, and what they took to make.
pub(super) fn suites(grid: &RunGrid<'_>, usage: &[ToolUsage]) -> Table {
    type Column = fn(&Row) -> Option<i64>;
    let mut table = Table::of("Tool", &grid.tools);
    let rows = |tool| grid.runs_of(tool).map(|run| run.row);
    // Real transcripts hold impossible counts, which would give rates beyond 100%.
    let sums = |tool, part: Column, whole: Column| {
        let pairs = rows(tool).filter_map(|row| part(row).zip(whole(row)));
        let pairs = pairs.filter(|&(part, whole)| (0..=whole).contains(&part));
        pairs.fold((0.0, 0.0), |sum, (part, whole)| {
            (sum.0 + part as f64, sum.1 + whole as f64)
        })
    };
    table.column("Tests", |tool| {
        median(rows(tool).filter_map(|row| Some(row.testcase_number? as f64))).map(grouped)
    });
    table.column("Compile", |tool| {
        let classes: Column = |row| row.total_test_classes;
        let (dropped, all) = sums(tool, |row| row.uncompilable_number, classes);
        percent(all - dropped, all)
    });
    table.column("Flaky or broken", |tool| {
        let (broken, all) = sums(tool, |row| row.broken_tests, |row| row.testcase_number);
        percent(broken, all)
    });
    table.column("Budget used", |tool| {
        let timed = rows(tool).filter(|row| row.time_budget > 0);
        let used = |row: &Row| Some(row.generation_time? as f64 / f64::from(row.time_budget));
        let percent = median(timed.filter_map(used))? / 10.0;
        Some(fixed(percent, 0) + "%")
    });
    table.column("CPU time", |tool| {
        let time = median(usage[tool].cpu_ms.iter().copied())?;
        Some(format!("{} s", fixed(time / 1000.0, 1)))
    });
    table.column("Peak memory", |tool| {
        let bytes = median(usage[tool].memory_bytes.iter().copied())?;
        Some(grouped((bytes / f64::from(1 << 20)).round()) + " MiB")
    });
    table
}

/// The figures that tools report of themselves, each in all and for a run.
pub(super) fn usage(grid: &RunGrid<'_>, usage: &[ToolUsage]) -> Option<Table> {
    let reporting = grid.tools.iter().zip(usage);
    let reporting: Vec<_> = reporting
        .filter(|(_, own)| !own.figures.is_empty())
        .collect();
    let mut table = Table::of("Tool", reporting.iter().map(|(name, _)| name));
    let names: BTreeSet<_> = usage.iter().flat_map(|own| own.figures.keys()).collect();
    for name in names.into_iter().take(MOST_FIGURES) {
        table.column(name, |tool| {
            let amounts = reporting[tool].1.figures.get(name)?;
            let total: f64 = amounts.iter().sum();
            let each = total / amounts.len() as f64;
            Some(format!("{} ({})", grouped(total), grouped(each)))
        });
    }
    table.filled()
}

/// What tools gained and lost against the tests that they were given, as means of their runs.
pub(super) fn additions(grid: &RunGrid<'_>, usage: &[ToolUsage]) -> Option<Table> {
    let given = grid.tools.iter().zip(usage);
    let given: Vec<_> = given.filter(|(_, own)| !own.additions.is_empty()).collect();
    let mut table = Table::of("Tool", given.iter().map(|(name, _)| name));
    for (name, _) in ADDITIONS {
        table.column(name, |tool| {
            let counts = given[tool].1.additions.iter();
            let counts = counts.filter_map(|&(kind, count)| (kind == name).then_some(count));
            let sum = counts.clone().sum::<usize>();
            let runs = counts.count();
            (runs > 0).then(|| fixed(sum as f64 / runs as f64, 1))
        });
    }
    table.filled()
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}
