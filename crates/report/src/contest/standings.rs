//! The tables that the scores alone give.

use tiltyard_scoring::{Lead, Parts, Scores};

use super::layout::Layout;
use super::table::Table;
use crate::page::fixed;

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
    let (mut table, all) = (tools(scores), &scores.tools);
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
    let (mut table, all) = (tools(scores), &scores.tools);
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

/// Every pair of tools, with the lead in score and its p-value.
pub(super) fn pairs(scores: &Scores) -> Option<Table> {
    let leads = scores.tests.leads.as_ref().ok()?;
    let name = |tool: usize| &scores.tools[tool].tool;
    let names = (leads.iter()).map(|lead| format!("{} against {}", name(lead.a), name(lead.b)));
    let mut table = Table::of("Pair", names);
    table.column("Lead in score", |at| Some(fixed(leads[at].points, 2)));
    table.column("p", |at| {
        Some(crate::verdict::p_value(leads[at].p).replace("= ", ""))
    });
    Some(table)
}

/// How one tool's runs compare with another's, over the blocks where both have several.
#[derive(Clone, Copy, Default)]
pub(super) struct Duel {
    blocks: usize,
    a12: f64,
    /// Blocks where its A12 is above one half.
    pub(super) leads: usize,
    /// Those where that is significant, by Holm's correction over the blocks.
    pub(super) wins: usize,
}

impl Duel {
    pub(super) fn mean_a12(&self) -> Option<f64> {
        (self.blocks > 0).then(|| self.a12 / self.blocks as f64)
    }
}

/// For each tool, against each tool.
pub(super) fn duels(layout: &Layout<'_>) -> Vec<Vec<Duel>> {
    let mut all = vec![vec![Duel::default(); layout.tools.len()]; layout.tools.len()];
    for (a, b, pair) in layout.blocks.iter().flat_map(|block| block.comparisons()) {
        let significant = pair.p.is_some_and(|p| p.holm_over_blocks < Lead::ALPHA);
        for (one, other, a12) in [(a, b, pair.effect.a12), (b, a, 1.0 - pair.effect.a12)] {
            let duel = &mut all[one][other];
            duel.blocks += 1;
            duel.a12 += a12;
            duel.leads += usize::from(a12 > 0.5);
            duel.wins += usize::from(significant && a12 > 0.5);
        }
    }
    all
}
