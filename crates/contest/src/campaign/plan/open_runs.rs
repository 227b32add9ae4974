//! The runs that a campaign has left, in the order in which they are made.

use std::collections::{BTreeMap, HashMap};

use tiltyard_files::digest::shuffle_key;
use tiltyard_results::{Inventory, MetricsState};

use crate::Summary;
use crate::campaign::resolve::{ResolvedCampaign, RunKey};

/// What the order of runs needs to know of a tool.
struct PlannedTool<'a> {
    name: &'a str,
    /// 0 for a static tool, and else one more than that of the tool which it starts from.
    stage: usize,
    runs: u32,
}

/// Runs that are all generated first, and then all measured. All open runs with one number are
/// in the same wave.
#[derive(Default)]
pub struct Wave {
    /// By stage. Each must have ended before the next begins, since that starts from its tests.
    pub generate: BTreeMap<usize, Vec<RunKey>>,
    /// Those of `generate`, and those that were generated before.
    pub measure: Vec<RunKey>,
}

/// Every tool, at every budget, on every benchmark, so many times, and how far each of those runs is.
pub struct OpenRuns<'a> {
    tools: Vec<PlannedTool<'a>>,
    budgets: &'a [u32],
    benchmarks: Vec<&'a str>,
    seed: u64,
    /// For each run that is generated, whether it is measured too.
    generated: HashMap<RunKey, bool>,
}

impl<'a> OpenRuns<'a> {
    /// The runs of `campaign` that the `inventory` does not show as measured.
    pub fn new(campaign: &'a ResolvedCampaign, inventory: &Inventory) -> Self {
        let tools = Vec::from_iter(campaign.tools.iter().map(|tool| PlannedTool {
            name: &tool.config.name,
            stage: tool.config.stage,
            runs: tool.config.runs,
        }));
        let budgets = &campaign.config.budgets;
        let ids = campaign.benchmarks.iter().map(|it| &*it.benchmark.id);
        let benchmarks = Vec::from_iter(ids);
        let index_of = HashMap::<_, _>::from_iter(benchmarks.iter().copied().zip(0..));
        let planned = inventory.runs().filter_map(|(results, stored)| {
            let key = RunKey {
                tool: campaign.tool_index(&results.tool)?,
                budget: results.budget,
                benchmark: *index_of.get(stored.run.benchmark.as_str())?,
                number: stored.run.number,
            };
            let is_planned =
                budgets.contains(&key.budget) && (1..=tools[key.tool].runs).contains(&key.number);
            is_planned.then_some((key, stored.metrics == MetricsState::Done))
        });
        Self {
            generated: planned.collect(),
            seed: campaign.config.seed,
            tools,
            budgets,
            benchmarks,
        }
    }

    /// Whether every run is measured.
    pub(crate) fn is_empty(&self) -> bool {
        self.steps_left() == 0
    }

    /// How many runs are left to generate, plus how many are left to measure.
    pub(crate) fn steps_left(&self) -> usize {
        2 * self.total() - self.generated.len() - self.measured().count()
    }

    /// What was done, once all of them have been tried and so many stayed `unmeasured`.
    pub fn summary(&self, unmeasured: usize) -> Summary {
        let skipped = self.measured().count();
        Summary {
            finished: self.total() - skipped - unmeasured,
            skipped,
            unmeasured,
        }
    }

    /// The indexes of the tools that have runs to generate.
    pub(crate) fn unfinished_tools(&self) -> Vec<usize> {
        let mut made = vec![0; self.tools.len()];
        self.generated.keys().for_each(|key| made[key.tool] += 1);
        Vec::from_iter((0..made.len()).filter(|&tool| made[tool] < self.total_of(tool)))
    }

    pub(super) fn measured(&self) -> impl Iterator<Item = &RunKey> {
        self.generated
            .iter()
            .filter_map(|(key, is_measured)| is_measured.then_some(key))
    }

    /// Run 1 of everything before run 2, shuffled within a number. Each wave but the last has at
    /// least `least` runs to measure.
    pub fn waves(&self, least: usize) -> impl Iterator<Item = Wave> {
        let mut numbers = 1..=self.tools.iter().map(|tool| tool.runs).max().unwrap_or(0);
        std::iter::from_fn(move || {
            let mut wave = Wave::default();
            while wave.measure.len() < least
                && let Some(number) = numbers.next()
            {
                for key in self.open_with_number(number) {
                    if !self.generated.contains_key(&key) {
                        let stage = self.tools[key.tool].stage;
                        wave.generate.entry(stage).or_default().push(key);
                    }
                    wave.measure.push(key);
                }
            }
            (!wave.measure.is_empty()).then_some(wave)
        })
    }

    fn total(&self) -> usize {
        (0..self.tools.len()).map(|tool| self.total_of(tool)).sum()
    }

    fn total_of(&self, tool: usize) -> usize {
        self.budgets.len() * self.benchmarks.len() * self.tools[tool].runs as usize
    }

    /// A run's place depends on its names alone, so a resumed or extended campaign keeps its order.
    fn open_with_number(&self, number: u32) -> Vec<RunKey> {
        let Self { tools, seed, .. } = self;
        let mut keys = Vec::new();
        for tool in (0..tools.len()).filter(|&tool| number <= tools[tool].runs) {
            for &budget in self.budgets {
                keys.extend((0..self.benchmarks.len()).map(|benchmark| RunKey {
                    tool,
                    budget,
                    benchmark,
                    number,
                }));
            }
        }
        keys.retain(|key| self.generated.get(key) != Some(&true));
        keys.sort_by_cached_key(|key| {
            let tool = tools[key.tool].name;
            let benchmark = self.benchmarks[key.benchmark];
            shuffle_key(&format!(
                "{seed} {number} {tool} {} {benchmark}",
                key.budget
            ))
        });
        keys
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tools `a`, `b` and `c` with these stages and runs, at two budgets on two benchmarks.
    fn campaign(seed: u64, stages: [usize; 3], runs: [u32; 3]) -> OpenRuns<'static> {
        let tool = |index: usize| PlannedTool {
            name: ["a", "b", "c"][index],
            stage: stages[index],
            runs: runs[index],
        };
        OpenRuns {
            tools: (0..3).map(tool).collect(),
            budgets: &[1, 2],
            benchmarks: vec!["X", "Y"],
            seed,
            generated: HashMap::new(),
        }
    }

    fn open_runs(seed: u64) -> OpenRuns<'static> {
        campaign(seed, [0; 3], [3; 3])
    }

    fn order(open_runs: &OpenRuns<'_>) -> Vec<RunKey> {
        open_runs
            .waves(13)
            .flat_map(|wave| wave.generate.into_values().flatten())
            .collect()
    }

    #[test]
    fn numbers_come_in_order_and_the_seed_shuffles_within_them() {
        let one = order(&open_runs(1));
        let other = order(&open_runs(2));
        let distinct = std::collections::HashSet::<&RunKey>::from_iter(&one);
        assert_eq!(distinct.len(), 36);
        assert!(one.is_sorted_by_key(|key| key.number));
        assert!(!one[..12].is_sorted_by_key(|key| key.tool));
        assert_ne!(one, other);
        let sizes = Vec::from_iter(open_runs(1).waves(13).map(|wave| wave.measure.len()));
        assert_eq!(sizes, [24, 12]);
    }

    #[test]
    fn each_tool_has_its_own_number_of_runs() {
        let mut uneven = campaign(1, [0; 3], [1, 4, 2]);
        let keys = order(&uneven);
        let count = |tool| keys.iter().filter(|key| key.tool == tool).count();
        assert_eq!([0, 1, 2].map(count), [4, 16, 8]);
        assert_eq!(uneven.total(), 28);
        uneven
            .generated
            .extend(keys[..12].iter().map(|&key| (key, true)));
        assert_eq!(uneven.unfinished_tools(), [1, 2]);
    }

    #[test]
    fn within_a_wave_a_dynamic_tool_comes_after_its_source() {
        let staged = campaign(1, [2, 0, 1], [3; 3]);
        let tools = Vec::from_iter(order(&staged).iter().map(|key| key.tool));
        let in_a_row = tools.chunk_by(PartialEq::eq);
        let runs = Vec::from_iter(in_a_row.map(|same| (same[0], same.len())));
        assert_eq!(runs, [(1, 8), (2, 8), (0, 8), (1, 4), (2, 4), (0, 4)]);
    }

    #[test]
    fn a_resumed_campaign_keeps_its_order_and_measures_what_is_generated() {
        let mut resumed = open_runs(1);
        let whole = order(&open_runs(1));
        resumed
            .generated
            .extend((0..15).map(|place| (whole[place], place < 10)));
        assert_eq!(order(&resumed), whole[15..]);
        let to_measure = Vec::from_iter(resumed.waves(1).flat_map(|wave| wave.measure));
        assert_eq!(to_measure, whole[10..]);
    }
}
