//! What is left of a campaign, in the order in which it is done. It knows nothing of who does it.

use std::collections::{BTreeMap, HashMap};

use sha2::{Digest, Sha256};

use super::ledger::{Ledger, Metrics};

/// One run of the plan. The tool and the class are places in their lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub(super) tool: usize,
    pub(super) budget: u32,
    pub(super) class: usize,
    pub(super) number: u32,
}

/// Every tool, at every budget, on every benchmark, so many times.
pub(super) struct Grid<'a> {
    pub(super) tools: Vec<&'a str>,
    /// For each tool, 0 if it is static, and else one more than that of the tool which it starts from.
    pub(super) stages: Vec<usize>,
    pub(super) budgets: &'a [u32],
    pub(super) benchmarks: Vec<&'a str>,
    /// For each tool.
    pub(super) runs: Vec<u32>,
    pub(super) seed: u64,
}

/// The open work of some whole run numbers.
#[derive(Default)]
pub(super) struct Wave {
    /// By stage. Each must have ended before the next begins, since that starts from its tests.
    pub(super) generate: BTreeMap<usize, Vec<Cell>>,
    pub(super) measure: Vec<Cell>,
}

pub(super) struct Agenda<'a> {
    grid: Grid<'a>,
    /// For each run that is generated, whether it is measured.
    made: HashMap<Cell, bool>,
}

impl<'a> Agenda<'a> {
    pub(super) fn new(grid: Grid<'a>, ledger: &Ledger) -> Self {
        let places = HashMap::from_iter(grid.benchmarks.iter().copied().zip(0..));
        let mut made = HashMap::with_capacity(ledger.runs().count());
        for (tool, name) in grid.tools.iter().enumerate() {
            for &budget in grid.budgets {
                made.extend(ledger.planned(name, budget, &places, grid.runs[tool]).map(
                    |(&class, standing)| {
                        let number = standing.run.number;
                        (
                            Cell {
                                tool,
                                budget,
                                class,
                                number,
                            },
                            standing.metrics == Metrics::Done,
                        )
                    },
                ));
            }
        }
        Self { grid, made }
    }

    pub(super) fn total(&self) -> usize {
        (0..self.grid.tools.len())
            .map(|tool| self.total_of(tool))
            .sum()
    }

    fn total_of(&self, tool: usize) -> usize {
        self.grid.budgets.len() * self.grid.benchmarks.len() * self.grid.runs[tool] as usize
    }

    pub(super) fn generated(&self) -> usize {
        self.made.len()
    }

    /// The places of the tools that have runs to generate.
    pub(super) fn unfinished(&self) -> Vec<usize> {
        let mut made = vec![0; self.grid.tools.len()];
        self.made.keys().for_each(|cell| made[cell.tool] += 1);
        Vec::from_iter((0..made.len()).filter(|&tool| made[tool] < self.total_of(tool)))
    }

    pub(super) fn measured(&self) -> impl Iterator<Item = &Cell> {
        self.made
            .iter()
            .filter_map(|(cell, measured)| measured.then_some(cell))
    }

    /// Run 1 of everything before run 2, shuffled within a number. Each but the last has at least
    /// `least` runs to measure.
    pub(super) fn waves(&self, least: usize) -> impl Iterator<Item = Wave> {
        let mut numbers = 1..=self.grid.runs.iter().copied().max().unwrap_or(0);
        std::iter::from_fn(move || {
            let mut wave = Wave::default();
            while wave.measure.len() < least
                && let Some(number) = numbers.next()
            {
                for cell in self.open(number) {
                    if !self.made.contains_key(&cell) {
                        wave.generate
                            .entry(self.grid.stages[cell.tool])
                            .or_default()
                            .push(cell);
                    }
                    wave.measure.push(cell);
                }
            }
            (!wave.measure.is_empty()).then_some(wave)
        })
    }

    /// A run's place depends on its names alone, so a resumed or extended campaign keeps its order.
    fn open(&self, number: u32) -> Vec<Cell> {
        let Grid {
            tools,
            budgets,
            benchmarks,
            seed,
            ..
        } = &self.grid;
        let mut cells = Vec::new();
        for tool in (0..tools.len()).filter(|&tool| number <= self.grid.runs[tool]) {
            for &budget in *budgets {
                cells.extend((0..benchmarks.len()).map(|class| Cell {
                    tool,
                    budget,
                    class,
                    number,
                }));
            }
        }
        cells.retain(|cell| self.made.get(cell) != Some(&true));
        cells.sort_by_cached_key(|cell| {
            let names = format!(
                "{seed} {number} {} {} {}",
                tools[cell.tool], cell.budget, benchmarks[cell.class]
            );
            <[u8; 32]>::from(Sha256::digest(names))
        });
        cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agenda(seed: u64) -> Agenda<'static> {
        let tools = vec!["a", "b", "c"];
        let benchmarks = vec!["X", "Y"];
        let grid = Grid {
            tools,
            stages: vec![0; 3],
            budgets: &[1, 2],
            benchmarks,
            runs: vec![3; 3],
            seed,
        };
        Agenda {
            grid,
            made: HashMap::new(),
        }
    }

    fn order(agenda: &Agenda<'_>) -> Vec<Cell> {
        agenda
            .waves(13)
            .flat_map(|wave| wave.generate.into_values().flatten())
            .collect()
    }

    #[test]
    fn numbers_come_in_order_and_the_seed_shuffles_within_them() {
        let one = order(&agenda(1));
        let other = order(&agenda(2));
        assert_eq!(
            std::collections::HashSet::<&Cell>::from_iter(&one).len(),
            36
        );
        assert!(one.is_sorted_by_key(|cell| cell.number));
        assert!(!one[..12].is_sorted_by_key(|cell| cell.tool));
        assert_ne!(one, other);
        assert_eq!(
            Vec::from_iter(agenda(1).waves(13).map(|wave| wave.measure.len())),
            [24, 12]
        );
    }

    #[test]
    fn each_tool_has_its_own_number_of_runs() {
        let mut uneven = agenda(1);
        uneven.grid.runs = vec![1, 4, 2];
        let cells = order(&uneven);
        let count = |tool| cells.iter().filter(|cell| cell.tool == tool).count();
        assert_eq!([0, 1, 2].map(count), [4, 16, 8]);
        assert_eq!(uneven.total(), 28);
        uneven
            .made
            .extend(cells[..12].iter().map(|&cell| (cell, true)));
        assert_eq!(uneven.unfinished(), [1, 2]);
    }

    #[test]
    fn within_a_wave_a_dynamic_tool_comes_after_its_source() {
        let mut staged = agenda(1);
        staged.grid.stages = vec![2, 0, 1];
        let tools = Vec::from_iter(order(&staged).iter().map(|cell| cell.tool));
        let runs = Vec::from_iter(
            tools
                .chunk_by(PartialEq::eq)
                .map(|same| (same[0], same.len())),
        );
        assert_eq!(runs, [(1, 8), (2, 8), (0, 8), (1, 4), (2, 4), (0, 4)]);
    }

    #[test]
    fn a_resumed_campaign_keeps_its_order_and_measures_what_is_generated() {
        let mut resumed = agenda(1);
        let whole = order(&agenda(1));
        resumed
            .made
            .extend((0..15).map(|place| (whole[place], place < 10)));
        assert_eq!(order(&resumed), whole[15..]);
        assert_eq!(
            Vec::from_iter(resumed.waves(1).flat_map(|wave| wave.measure)),
            whole[10..]
        );
    }
}
