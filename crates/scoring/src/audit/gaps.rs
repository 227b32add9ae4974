//! Runs, cells and budgets that are not there, and benchmarks on which nothing worked.

use std::collections::{BTreeMap, BTreeSet};

use super::{count_and_first, covers_a_line, group_blocks};
use crate::runs::Runs;
use crate::{Block, MissingRun, Warning};

pub(super) fn missing(missing: &[MissingRun], unmeasured: bool) -> Option<Warning> {
    let (count, first) = count_and_first(missing.iter().filter(|r| r.unmeasured == unmeasured))?;
    Some(Warning::Missing {
        count,
        example: first.id.clone(),
        column: first.column,
        unmeasured,
        treatment: first.treatment,
    })
}

/// Whole budgets that a tool lacks, and then single cells in the budgets that it has.
pub(super) fn absences(blocks: &[Block]) -> [Option<Warning>; 2] {
    let cells = || {
        let blocks = blocks.iter();
        blocks.flat_map(|block| std::iter::repeat(block).zip(block.cells.iter().enumerate()))
    };
    let mut ran = BTreeSet::new();
    for (block, (tool, _)) in cells().filter(|(_, (_, cell))| !cell.scores.is_empty()) {
        ran.insert((block.id.time_budget, tool));
    }

    let mut budgets: BTreeMap<u32, BTreeSet<_>> = BTreeMap::new();
    let mut gaps = Vec::new();
    for (block, (tool, cell)) in cells().filter(|(_, (_, cell))| cell.scores.is_empty()) {
        if ran.contains(&(block.id.time_budget, tool)) {
            gaps.push((&block.id, &cell.tool));
        } else {
            budgets
                .entry(block.id.time_budget)
                .or_default()
                .insert(&cell.tool);
        }
    }

    let budgets = budgets.values().next().map(|tools| Warning::AbsentBudgets {
        time_budgets: budgets.keys().copied().collect(),
        tools: tools.iter().copied().cloned().collect(),
    });
    let gaps = gaps.first().map(|&(block, tool)| Warning::AbsentCells {
        count: gaps.len(),
        benchmarks: gaps.chunk_by(|a, b| a.0.benchmark == b.0.benchmark).count(),
        tool: tool.clone(),
        block: block.clone(),
    });
    [budgets, gaps]
}

pub(super) fn all_failed(runs: &Runs<'_>) -> Option<Warning> {
    let (benchmark_of, firsts) = group_blocks(runs, |a, b| a.benchmark == b.benchmark);
    let mut failed = vec![true; firsts.len()];
    for run in &runs.runs {
        let row = run.row;
        // Lines may be unmeasured where tests are not; and a gap of the harness's blames no tool.
        let unknown = row.lines_coverage_ratio.is_none()
            && (row.status.is_some() || row.testcase_number.is_some());
        if row.testcase_number != Some(0) && (unknown || covers_a_line(run)) {
            failed[benchmark_of[run.block]] = false;
        }
    }
    let (count, (&first, _)) = count_and_first(firsts.iter().zip(failed).filter(|pair| pair.1))?;
    let benchmark = runs.blocks[first].benchmark.clone();
    Some(Warning::AllFailed { count, benchmark })
}
