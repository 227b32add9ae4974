//! Which lines and mutants each tool reaches in a block, alone and together.

use std::collections::BTreeMap;

use serde::Serialize;
use tiltyard_results::metrics::Verdict;

use super::table::Table;
use crate::wording::{grouped, percent};

/// One tool's runs in one block, pooled.
#[derive(Default, Serialize)]
pub(super) struct PooledRuns {
    /// How many runs have their lines measured, and how many of those cover each line.
    covering_runs: u32,
    lines: BTreeMap<u32, u32>,
    /// The same for branches, by their numbers.
    branching_runs: u32,
    branches: BTreeMap<u32, u32>,
    /// How many runs have verdicts, and how many of those kill and how many run each mutant.
    judged_runs: u32,
    kills: Vec<u32>,
    visits: Vec<u32>,
    /// For each mutant, the index of the first test that is known to kill it.
    killers: Vec<Option<usize>>,
}

impl PooledRuns {
    pub(super) fn add_lines(&mut self, lines: &[u32]) {
        self.covering_runs += 1;
        for &line in lines {
            *self.lines.entry(line).or_default() += 1;
        }
    }

    pub(super) fn add_branches(&mut self, branches: &[u32]) {
        self.branching_runs += 1;
        for &branch in branches {
            *self.branches.entry(branch).or_default() += 1;
        }
    }

    /// `index_of` gives a killing test its index.
    pub(super) fn add_verdicts(
        &mut self,
        verdicts: &[(Verdict, String)],
        mut index_of: impl FnMut(&str) -> usize,
    ) {
        self.judged_runs += 1;
        self.kills.resize(verdicts.len(), 0);
        self.visits.resize(verdicts.len(), 0);
        self.killers.resize(verdicts.len(), None);
        for (mutant, (verdict, test)) in verdicts.iter().enumerate() {
            if verdict.is_killed() && !test.is_empty() {
                self.killers[mutant].get_or_insert_with(|| index_of(test));
            }
            self.kills[mutant] += u32::from(verdict.is_killed());
            self.visits[mutant] += u32::from(*verdict != Verdict::Uncovered);
        }
    }

    pub(super) fn forget_mutants(&mut self) {
        self.judged_runs = 0;
        self.kills.clear();
        self.visits.clear();
        self.killers.clear();
    }
}

/// Of some lines or mutants, how many each tool gets in at least one run.
#[derive(Clone)]
pub(super) struct OverlapCounts {
    /// How many blocks are summed here.
    pub(super) blocks: usize,
    total: usize,
    /// Those that any tool gets.
    union: usize,
    /// By tool: all that it gets, and those that no other tool gets.
    own: Vec<usize>,
    alone: Vec<usize>,
}

impl OverlapCounts {
    /// `None` unless every tool was measured, since "only" and "none" would then be guesses.
    pub(super) fn of_lines(tools: &[PooledRuns], total: usize) -> Option<Self> {
        let measured = tools.iter().all(|tool| tool.covering_runs > 0);
        let sets = tools.iter().map(|tool| tool.lines.keys().copied());
        measured.then(|| Self::of(sets, total))
    }

    pub(super) fn of_mutants(tools: &[PooledRuns]) -> Option<Self> {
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
        for &tool in sole_holders.values().flatten() {
            alone[tool] += 1;
        }
        Self {
            blocks: 1,
            total,
            union: sole_holders.len(),
            own,
            alone,
        }
    }

    fn plus(mut self, other: Self) -> Self {
        self.blocks += other.blocks;
        self.total += other.total;
        self.union += other.union;
        for tool in 0..self.own.len() {
            self.own[tool] += other.own[tool];
            self.alone[tool] += other.alone[tool];
        }
        self
    }
}

/// The counts for lines and for mutants, each `None` unless every tool was measured.
#[derive(Clone)]
pub(super) struct Overlap {
    pub(super) lines: Option<OverlapCounts>,
    pub(super) mutants: Option<OverlapCounts>,
}

impl Overlap {
    pub(super) fn sum<'a>(blocks: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let lines = blocks.clone().filter_map(|block| block.lines.clone());
        let mutants = blocks.filter_map(|block| block.mutants.clone());
        Self {
            lines: lines.reduce(OverlapCounts::plus),
            mutants: mutants.reduce(OverlapCounts::plus),
        }
    }

    /// A row for each tool, one for their union, and one for what is left. One tool has no such table.
    pub(super) fn table(&self, tools: &[&str]) -> Option<Table> {
        if tools.len() < 2 {
            return None;
        }
        let names = tools.iter().chain(&["All tools together", "No tool"]);
        let mut table = Table::of("Tool", names);
        let kinds = [
            (
                "Lines covered in any run",
                "Covered by it alone",
                &self.lines,
            ),
            (
                "Mutants killed in any run",
                "Killed by it alone",
                &self.mutants,
            ),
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
                Some(count.unwrap_or_default())
            });
        }
        table.filled()
    }
}
