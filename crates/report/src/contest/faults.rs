//! The page's section on real faults: totals by tool, who found which fault, and with which test.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use tiltyard_results::metrics::{BrokenTest, Direction, FaultRecord, Metrics};
use tiltyard_scoring::{FaultCell, Row, Scores};

use super::run_details::shortened;
use super::table::{Table, UNKNOWN};
use crate::faults::{HEADINGS, cells, label};

/// What the runs' folders say of the faults.
#[derive(Default)]
pub(super) struct FaultEvidence {
    /// By name.
    records: HashMap<String, FaultRecord>,
    /// By fault, tool and budget, the first run that revealed it.
    finds: HashMap<(String, String, u32), Find>,
}

/// A run's first test that reveals a fault.
#[derive(Clone, Serialize)]
struct Find {
    benchmark: String,
    run: u32,
    test: String,
    reason: String,
    /// How many other tests of the run reveal it too.
    more: usize,
}

#[derive(Serialize)]
pub(super) struct FaultsSection<'a> {
    totals: Table,
    by_fault: Table,
    /// Each tool's label, and the faults that only it finds.
    found_alone: Vec<(String, Vec<&'a str>)>,
    evidence: Vec<FaultFinds<'a>>,
    reproduced: usize,
    faults: usize,
}

#[derive(Serialize)]
struct FaultFinds<'a> {
    fault: &'a str,
    record: Option<&'a FaultRecord>,
    /// Each tool's label, and its test.
    finds: Vec<(String, &'a Find)>,
}

impl FaultEvidence {
    pub(super) fn add(&mut self, row: &Row, metrics: &Metrics) {
        let Some(record) = &metrics.fault else {
            return;
        };
        self.records.insert(record.name.clone(), record.clone());
        let Some([BrokenTest { test, reason }, others @ ..]) = metrics.faults.as_deref() else {
            return;
        };
        let key = (record.name.clone(), row.tool.to_string(), row.time_budget);
        self.finds.entry(key).or_insert_with(|| Find {
            benchmark: row.benchmark.to_string(),
            run: row.run,
            test: shortened(test),
            reason: shortened(reason),
            more: others.len(),
        });
    }

    pub(super) fn extend(&mut self, later: Self) {
        self.records.extend(later.records);
        for (key, find) in later.finds {
            self.finds.entry(key).or_insert(find);
        }
    }

    /// `None` if the contest has no real faults.
    pub(super) fn section<'a>(&'a self, scores: &'a Scores) -> Option<FaultsSection<'a>> {
        let tools = &scores.faults.tools;
        let sole_finders = tools.iter().filter(|row| !row.found_alone.is_empty());
        let found_alone = sole_finders.map(|row| {
            let faults = row.found_alone.iter().map(|fault| &**fault);
            (label(scores, row), faults.collect())
        });
        let of_fault = |cells: &'a [FaultCell]| {
            let find = |row: &tiltyard_scoring::ToolFaults| {
                let is_own = |it: &&FaultCell| it.tool == row.tool && it.budget == row.budget;
                let cell = cells.iter().find(is_own).filter(|it| it.detected > 0)?;
                let key = (cell.fault.to_string(), cell.tool.to_string(), cell.budget);
                Some((label(scores, row), self.finds.get(&key)?))
            };
            FaultFinds {
                fault: &cells[0].fault,
                record: self.records.get(&*cells[0].fault),
                finds: tools.iter().filter_map(find).collect(),
            }
        };
        let mut evidence = Vec::from_iter(each_fault(scores).map(of_fault));
        let faults = evidence.len();
        evidence.retain(|it| !it.finds.is_empty());
        let directions = self.records.values().map(|it| it.direction);
        Some(FaultsSection {
            totals: totals(scores)?,
            by_fault: self.by_fault(scores)?,
            found_alone: found_alone.collect(),
            reproduced: directions.filter(|it| *it == Direction::Reproduce).count(),
            evidence,
            faults,
        })
    }

    /// For each fault and tool, the runs that revealed it out of those that count.
    fn by_fault(&self, scores: &Scores) -> Option<Table> {
        let faults = Vec::from_iter(each_fault(scores));
        let mut table = Table::of("Fault", faults.iter().map(|cells| &cells[0].fault));
        let all = scores.faults.cells.iter();
        let all = BTreeMap::from_iter(all.map(|it| ((&it.fault, &it.tool, it.budget), it)));
        for row in &scores.faults.tools {
            table.column(label(scores, row), |index| {
                let cell = all.get(&(&faults[index][0].fault, &row.tool, row.budget))?;
                Some(match cell.runs {
                    0 => UNKNOWN.into(),
                    runs => format!("{} of {runs}", cell.detected),
                })
            });
        }
        table.column("Fixed on", |index| {
            self.records.get(&*faults[index][0].fault)?.date.clone()
        });
        table.filled()
    }
}

/// Each tool's totals, if the contest has real faults.
pub(super) fn totals(scores: &Scores) -> Option<Table> {
    let tools = &scores.faults.tools;
    let mut table = Table::of("Tool", tools.iter().map(|row| label(scores, row)));
    for (column, heading) in HEADINGS.into_iter().enumerate() {
        let heading = heading[..1].to_uppercase() + &heading[1..];
        table.column(heading, |index| {
            Some(cells(&tools[index]).swap_remove(column))
        });
    }
    table.filled()
}

fn each_fault(scores: &Scores) -> impl Iterator<Item = &[FaultCell]> {
    scores.faults.cells.chunk_by(|a, b| a.fault == b.fault)
}
