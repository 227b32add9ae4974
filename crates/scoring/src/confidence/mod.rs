//! How much the totals owe to the benchmarks that were chosen and to the luck of the runs.
//!
//! Runs are not drawn again: their luck is already in the spread between the benchmarks' totals.

mod chance;
mod interval;

use self::interval::Scale;
use crate::benchmarks::BenchmarkTotals;
use crate::{Block, Confidence, Options, Parts, Significance, ToolScore, Weights};

/// For each of `tools`, whose cells have the indices in `order`. Empty if it is switched off, or
/// there is no second benchmark.
pub(crate) fn of(
    totals: &BenchmarkTotals,
    blocks: &[Block],
    order: &[usize],
    tools: &[ToolScore],
    tests: &Significance,
    options: &Options,
) -> Vec<Confidence> {
    if options.resamples == 0 || totals.rows.len() < 2 {
        return Vec::new();
    }
    let blocks_per_benchmark = blocks.len() as f64 / totals.rows.len() as f64;
    let best_run = best_possible_run(tools, options.formula.effective(options.weights));
    let has_faults = tools.iter().any(|tool| tool.parts.faults > 0.0);
    let chances = chance::of_being_first(totals, tools, tests, options);
    let confidence = |(tool, chance_first): (usize, f64)| {
        let cells = blocks.iter().map(|block| &block.cells[order[tool]]);
        let runs = cells.flat_map(|cell| &cell.scores);
        let scale = Scale {
            least: blocks_per_benchmark * runs.copied().fold(0.0, f64::min),
            most: blocks_per_benchmark * best_run,
            has_faults,
        };
        let mean = interval::of_mean(&totals.of_tool(tool), scale);
        let benchmarks = totals.rows.len() as f64;
        // Rounding must not put a score outside its own interval.
        Confidence {
            low: tools[tool].score.min(benchmarks * mean.start()),
            high: tools[tool].score.max(benchmarks * mean.end()),
            chance_first,
        }
    };
    chances.into_iter().enumerate().map(confidence).collect()
}

/// Counts only what some tool earned points for: most contests have no real fault to reveal.
fn best_possible_run(tools: &[ToolScore], weights: Weights) -> f64 {
    let earned = |part: fn(&Parts) -> f64| tools.iter().any(|tool| part(&tool.parts) > 0.0);
    let achievements = [
        (weights.lines, earned(|parts| parts.lines)),
        (weights.conditions, earned(|parts| parts.conditions)),
        (weights.mutants, earned(|parts| parts.mutants)),
        (weights.faults, earned(|parts| parts.faults)),
    ];
    let none_earned = achievements.iter().all(|&(_, earned)| !earned);
    let possible = achievements
        .iter()
        .filter(|&&(_, earned)| earned || none_earned);
    possible.map(|(weight, _)| weight).sum()
}
