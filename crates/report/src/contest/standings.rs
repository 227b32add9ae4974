//! The tables that the scores alone give.

use serde::Serialize;
use tiltyard_scoring::{Lead, Parts, Scores};

use super::grid::RunGrid;
use super::table::Table;
use crate::wording::fixed;

/// What a score is made of, in the order of [`parts_of`].
pub(super) const PARTS: [&str; 6] = [
    "Lines",
    "Branches",
    "Mutants",
    "Faults",
    "Lateness",
    "Penalties",
];

pub(super) fn parts_of(parts: &Parts) -> [f64; 6] {
    [
        parts.lines,
        parts.conditions,
        parts.mutants,
        parts.faults,
        parts.lateness,
        parts.penalties,
    ]
}

fn tools(scores: &Scores) -> Table {
    Table::of("Tool", scores.tools.iter().map(|tool| &tool.tool))
}

pub(super) fn leaderboard(scores: &Scores, chances: &[Option<String>]) -> Table {
    let mut table = tools(scores);
    let all = &scores.tools;
    table.column("Place", |at| Some(all[at].place.to_string()));
    table.column("Score", |at| Some(fixed(all[at].score, 2)));
    table.column("95% interval", |at| {
        let sure = all[at].confidence?;
        Some(format!("{} to {}", fixed(sure.low, 2), fixed(sure.high, 2)))
    });
    table.column("Chance first", |at| chances[at].clone());
    table.column("Mean rank", |at| Some(fixed(all[at].mean_rank, 2)));
    table
}

pub(super) fn parts(scores: &Scores) -> Table {
    let mut table = tools(scores);
    let all = &scores.tools;
    for (part, name) in PARTS.into_iter().enumerate() {
        table.column(name, |at| Some(fixed(parts_of(&all[at].parts)[part], 2)));
    }
    table.column("Score", |at| Some(fixed(all[at].score, 2)));
    table
}

pub(super) fn budgets(scores: &Scores) -> Vec<u32> {
    let budgets = scores
        .tools
        .iter()
        .take(1)
        .flat_map(|tool| tool.by_budget.keys());
    budgets.copied().collect()
}

pub(super) fn by_budget(scores: &Scores) -> Table {
    let mut table = tools(scores);
    for budget in budgets(scores) {
        let total = |at: usize| Some(fixed(*scores.tools[at].by_budget.get(&budget)?, 2));
        table.column(format!("{budget} s"), total);
    }
    table
}

/// How one tool's runs compare with another's, over the blocks where both have several.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct PairTotals {
    blocks: usize,
    /// `None` if there is no such block.
    pub(super) mean_a12: Option<f64>,
    /// Blocks where its A12 is above one half.
    leads: usize,
    /// Those where that is significant, by Holm's correction over the blocks.
    pub(super) wins: usize,
}

/// For each tool, against each tool. `view` is 0 for the scores, and counts on through the measures.
pub(super) fn pair_totals(grid: &RunGrid<'_>, view: usize) -> Vec<Vec<PairTotals>> {
    let mut all = vec![vec![PairTotals::default(); grid.tools.len()]; grid.tools.len()];
    let views = grid
        .blocks
        .iter()
        .map(|block| block.views().nth(view).flatten());
    for (a, b, pair) in views.flat_map(|view| grid.comparisons(view)) {
        let significant = pair.p.is_some_and(|p| p.holm_over_blocks < Lead::ALPHA);
        for (one, other, a12) in [(a, b, pair.effect.a12), (b, a, 1.0 - pair.effect.a12)] {
            let totals = &mut all[one][other];
            totals.blocks += 1;
            *totals.mean_a12.get_or_insert(0.0) += a12;
            totals.leads += usize::from(a12 > 0.5);
            totals.wins += usize::from(significant && a12 > 0.5);
        }
    }
    for totals in all.iter_mut().flatten() {
        totals.mean_a12 = totals.mean_a12.map(|sum| sum / totals.blocks as f64);
    }
    all
}
