//! Runs, cells and budgets that are not there, and benchmarks on which nothing worked.

use std::collections::{BTreeMap, BTreeSet};

use crate::runs::Runs;
use crate::warning::{count_and_first, counted, short_list};
use crate::{Block, BlockId, Missing, MissingRun, Warning, WarningKind};

/// The runs that Tiltyard left `unmeasured`, or else the other runs that could not be scored.
pub(super) fn missing(missing: &[MissingRun], unmeasured: bool) -> Option<Warning> {
    let chosen = missing.iter().filter(|run| run.unmeasured == unmeasured);
    let (runs, first) = count_and_first(chosen, "run")?;
    let treatment = match first.treatment {
        Missing::Zero => "counted as 0",
        Missing::Drop => "left out",
    };
    let rest = format!("{treatment}, such as {} (no {})", first.id, first.column);
    Some(if unmeasured {
        WarningKind::Unmeasured.saying(format!("{runs} that the harness did not measure {rest}"))
    } else {
        WarningKind::MissingValues.saying(format!("{runs} with missing values {rest}"))
    })
}

/// The cells that have no run.
#[derive(Default)]
pub(super) struct EmptyCells<'a> {
    /// For each budget, the tools that have no run at all there.
    whole_budgets: BTreeMap<u32, BTreeSet<&'a str>>,
    /// The other empty cells, each as its block and its tool.
    single: Vec<(&'a BlockId, &'a str)>,
}

impl<'a> EmptyCells<'a> {
    pub(super) fn of(blocks: &'a [Block]) -> Self {
        let mut ran = BTreeSet::new();
        for block in blocks {
            let filled = block.cells.iter().filter(|cell| !cell.scores.is_empty());
            ran.extend(filled.map(|cell| (block.id.time_budget, &cell.tool)));
        }
        let mut empty = Self::default();
        for block in blocks {
            let budget = block.id.time_budget;
            for cell in block.cells.iter().filter(|cell| cell.scores.is_empty()) {
                if ran.contains(&(budget, &cell.tool)) {
                    empty.single.push((&block.id, &cell.tool));
                } else {
                    let tools = empty.whole_budgets.entry(budget).or_default();
                    tools.insert(&cell.tool);
                }
            }
        }
        empty
    }

    pub(super) fn absent_budgets(&self) -> Option<Warning> {
        let (budgets, (first, tools)) = count_and_first(self.whole_budgets.iter(), "budget")?;
        Some(WarningKind::AbsentBudgets.saying(format!(
            "{budgets} that only some tools ran: {} s; at {first} s, {} scored 0 without a run",
            short_list(self.whole_budgets.keys()),
            short_list(tools)
        )))
    }

    pub(super) fn absent_cells(&self) -> Option<Warning> {
        let (cells, (block, tool)) = count_and_first(self.single.iter(), "cell")?;
        let benchmarks = self.single.chunk_by(|a, b| a.0.benchmark == b.0.benchmark);
        Some(WarningKind::AbsentCells.saying(format!(
            "{} that only some tools ran: {cells} without a run counted as 0, \
             such as {tool} on {block}",
            counted(benchmarks.count(), "benchmark")
        )))
    }
}

pub(super) fn all_failed(runs: &Runs<'_>) -> Option<Warning> {
    let mut failed = BTreeSet::from_iter(runs.blocks.iter().map(|block| &block.benchmark));
    for row in runs.runs.iter().map(|run| run.row) {
        // A run whose coverage was not measured may have worked.
        let unknown = row.lines_coverage_ratio.is_none()
            && (row.is_from_tiltyard() || row.testcase_number.is_some());
        if row.testcase_number != Some(0) && (unknown || row.covers_a_line()) {
            failed.remove(&row.benchmark);
        }
    }
    let (benchmarks, first) = count_and_first(failed.iter(), "benchmark")?;
    Some(WarningKind::AllFailed.saying(format!(
        "{benchmarks} on which every tool failed, such as {first}; its class path may be wrong"
    )))
}
