//! Which lines and mutants each tool reaches in a block, alone and together.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Report;
use super::table::{Table, grouped, percent};
use crate::evidence::Fate;

/// One tool's runs in one block, pooled.
#[derive(Default, Serialize)]
pub(super) struct Reach {
    /// How many runs have their lines measured, and how many of those cover each line.
    covering_runs: u32,
    lines: BTreeMap<u32, u32>,
    /// How many runs have verdicts, and how many of those kill and how many run each mutant.
    judged_runs: u32,
    kills: Vec<u32>,
    visits: Vec<u32>,
}

impl Reach {
    pub(super) fn cover(&mut self, lines: &[u32]) {
        self.covering_runs += 1;
        for &line in lines {
            *self.lines.entry(line).or_default() += 1;
        }
    }

    pub(super) fn judge(&mut self, fates: &[Fate]) {
        self.judged_runs += 1;
        self.kills.resize(fates.len(), 0);
        self.visits.resize(fates.len(), 0);
        for (mutant, &fate) in fates.iter().enumerate() {
            self.kills[mutant] += u32::from(fate == Fate::Killed);
            self.visits[mutant] += u32::from(fate != Fate::Uncovered);
        }
    }

    pub(super) fn forget_mutants(&mut self) {
        (self.judged_runs, self.kills, self.visits) = Default::default();
    }
}

/// Of some lines or mutants, how many each tool gets in at least one run.
#[derive(Clone)]
pub(super) struct Shares {
    total: usize,
    union: usize,
    own: Vec<usize>,
    alone: Vec<usize>,
}

impl Shares {
    /// `None` unless every tool was measured, since "only" and "none" would then be guesses.
    pub(super) fn of_lines(tools: &[Reach], total: usize) -> Option<Self> {
        let measured = tools.iter().all(|tool| tool.covering_runs > 0);
        let sets = tools.iter().map(|tool| tool.lines.keys().copied());
        measured.then(|| Self::of(sets, total))
    }

    pub(super) fn of_mutants(tools: &[Reach]) -> Option<Self> {
        let measured = tools.iter().all(|tool| tool.judged_runs > 0);
        let sets = tools.iter().map(|tool| {
            let killed = (0..).zip(&tool.kills).filter(|&(_, &runs)| runs > 0);
            killed.map(|(mutant, _)| mutant)
        });
        measured.then(|| Self::of(sets, tools[0].kills.len()))
    }

    fn of(sets: impl Iterator<Item = impl Iterator<Item = u32>>, total: usize) -> Self {
        let mut sole_holders: BTreeMap<u32, Option<usize>> = BTreeMap::new();
        let mut own = Vec::new();
        for (tool, set) in sets.enumerate() {
            own.push(0);
            for item in set {
                own[tool] += 1;
                let holder = sole_holders.entry(item);
                holder.and_modify(|sole| *sole = None).or_insert(Some(tool));
            }
        }
        let mut alone = vec![0; own.len()];
        sole_holders
            .values()
            .flatten()
            .for_each(|&tool| alone[tool] += 1);
        Self {
            total,
            union: sole_holders.len(),
            own,
            alone,
        }
    }

    fn plus(mut self, other: Self) -> Self {
        self.total += other.total;
        self.union += other.union;
        for tool in 0..self.own.len() {
            self.own[tool] += other.own[tool];
            self.alone[tool] += other.alone[tool];
        }
        self
    }
}

/// The lines' and the mutants' shares in one block.
#[derive(Clone)]
pub(super) struct Overlap {
    pub(super) lines: Option<Shares>,
    pub(super) mutants: Option<Shares>,
}

impl Overlap {
    /// Summed over all blocks, with the number of blocks whose lines and whose mutants count.
    pub(super) fn of(report: &Report<'_>) -> (Self, [usize; 2]) {
        let blocks = || report.classes.iter().flat_map(|class| &class.overlaps);
        let lines = || blocks().filter_map(|block| block.lines.clone());
        let mutants = || blocks().filter_map(|block| block.mutants.clone());
        let sum = Self {
            lines: lines().reduce(Shares::plus),
            mutants: mutants().reduce(Shares::plus),
        };
        (sum, [lines().count(), mutants().count()])
    }

    /// A row for each tool, one for their union, and one for what is left.
    pub(super) fn table(&self, tools: &[&str]) -> Option<Table> {
        let names = tools.iter().chain(&["All tools together", "No tool"]);
        let mut table = Table::of("Tool", names);
        let kinds = [
            ("Lines covered", "Covered by it alone", &self.lines),
            ("Mutants killed", "Killed by it alone", &self.mutants),
        ];
        for (any, alone, shares) in kinds {
            let Some(shares) = shares else { continue };
            let last = [shares.union, shares.total.saturating_sub(shares.union)];
            table.column(any, |row| {
                let count = *shares.own.iter().chain(&last).nth(row)? as f64;
                let share = percent(count, shares.total as f64).map(|share| format!(" ({share})"));
                Some(grouped(count) + &share.unwrap_or_default())
            });
            table.column(alone, |row| {
                let count = shares.alone.get(row).map(|&count| grouped(count as f64));
                (tools.len() > 1).then(|| count.unwrap_or_default())
            });
        }
        table.filled()
    }
}
