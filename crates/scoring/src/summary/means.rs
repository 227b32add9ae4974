//! The means of each measure, first over a class's runs and then over the classes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::measure::{Measure, TestCounts};
use crate::arithmetic::{deviation, mean, ranks, sum, tied};
use crate::runs::{Run, Runs};
use crate::stats::{Effect, holm, sign_flip, vargha_delaney};
use crate::{Block, BlockId, Cell, Missing, Options, Row, Status, pairwise};

/// Each tool's mean rates. Runs that Tiltyard failed to measure are left out.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// By budget, and then in the order of the ranking.
    pub tools: Vec<ToolSummary>,
    /// By block, and then by the tool's name.
    pub classes: Vec<ClassSummary>,
}

/// What is said of one tool's runs.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// How many runs they are.
    pub runs: usize,
    /// In the order of [`Measure::ALL`]. `None` where no run has a value.
    pub means: [Option<f64>; 6],
    /// Over all the runs.
    pub counts: TestCounts,
}

/// One tool at one budget. Every class has the same weight in its means.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ToolSummary {
    /// Its name.
    #[serde(serialize_with = "str::serialize")]
    pub tool: Arc<str>,
    /// In seconds.
    pub budget: u32,
    /// How many classes it has runs on.
    pub classes: usize,
    /// Its means and counts.
    pub figures: Figures,
}

/// One tool on one class at one budget.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassSummary {
    /// The tool's name.
    #[serde(serialize_with = "str::serialize")]
    pub tool: Arc<str>,
    /// The class and the budget.
    pub block: BlockId,
    /// Its means and counts.
    pub figures: Figures,
    /// For each measure, the values of the runs that have one.
    #[serde(skip)]
    values: [Vec<f64>; 6],
}

/// Two tools at one budget, compared by one measure on the classes where both have a value.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MeasureTest<'a> {
    /// The tool that is ranked higher.
    pub a: &'a ToolSummary,
    /// The other.
    pub b: &'a ToolSummary,
    /// How many such classes there are.
    pub classes: usize,
    /// By how many percentage points `a` leads on them, on average.
    pub difference: f64,
    /// Between their means on those classes.
    pub effect: Effect,
    /// Two-sided, from the sign-flip test on the lead in each benchmark.
    pub p: f64,
    /// Adjusted by Holm among all pairs of tools at all budgets.
    pub p_holm: f64,
}

impl Summary {
    /// `order` has the indexes of the tools, best first.
    pub(crate) fn of(
        runs: &Runs<'_>,
        left_out: &[BlockId],
        order: &[usize],
        options: &Options,
    ) -> Self {
        let left_out = BTreeSet::from_iter(left_out);
        let sorted = runs.sorted.iter().map(|&index| &runs.runs[index]);
        let measured =
            Vec::from_iter(sorted.filter(|run| run.row.status != Some(Status::Unmeasured)));
        let mut classes = Vec::new();
        for block in measured.chunk_by(|a, b| a.block == b.block) {
            let id = &runs.blocks[block[0].block];
            let is_defined = Measure::ALL.map(|measure| {
                measure.is_of_the_class()
                    && block.iter().any(|run| measure.whole(run.row) > Some(0))
            });
            for own in block
                .chunk_by(|a, b| a.tool == b.tool)
                .filter(|_| !left_out.contains(id))
            {
                classes.push(ClassSummary::of(id, own, is_defined, options));
            }
        }

        let place = BTreeMap::from_iter(order.iter().map(|&tool| &runs.tools[tool]).zip(0..));
        let mut by_tool = BTreeMap::<_, Vec<&Figures>>::new();
        for class in &classes {
            let key = (class.block.time_budget, place.get(&class.tool), &class.tool);
            by_tool.entry(key).or_default().push(&class.figures);
        }
        let tool = |((budget, _, tool), own): ((u32, _, &Arc<str>), Vec<&Figures>)| ToolSummary {
            tool: tool.clone(),
            budget,
            classes: own.len(),
            figures: Figures {
                runs: own.iter().map(|it| it.runs).sum(),
                means: std::array::from_fn(|index| {
                    mean_if_any(&Vec::from_iter(own.iter().filter_map(|it| it.means[index])))
                }),
                counts: TestCounts::sum(own.iter().map(|it| it.counts)),
            },
        };
        let tools = by_tool.into_iter().map(tool).collect();
        Self { tools, classes }
    }

    /// Compares each pair of tools by a measure, over the classes.
    pub fn tests(&self, measure: Measure) -> Vec<MeasureTest<'_>> {
        let mut means = BTreeMap::<_, BTreeMap<_, _>>::new();
        for class in &self.classes {
            let own = means
                .entry((class.block.time_budget, &class.tool))
                .or_default();
            own.extend(class.figures.means[measure as usize].map(|mean| (&class.block, mean)));
        }
        let mut tests = Vec::new();
        for (index, a) in self.tools.iter().enumerate() {
            for b in self.tools[index + 1..]
                .iter()
                .filter(|b| b.budget == a.budget)
            {
                let of_b = &means[&(b.budget, &b.tool)];
                let of_a = means[&(a.budget, &a.tool)].iter();
                let shared = Vec::from_iter(
                    of_a.filter_map(|(id, mean)| Some((*id, [*mean, *of_b.get(id)?]))),
                );
                tests.extend(MeasureTest::of(a, b, &shared));
            }
        }
        let adjusted = holm(&Vec::from_iter(tests.iter().map(|test| test.p)));
        for (test, p) in tests.iter_mut().zip(adjusted.unwrap_or_default()) {
            test.p_holm = p;
        }
        tests
    }

    /// The blocks with a measure in the place of the score, and their tools compared over the runs.
    /// There are no comparisons if the contest has too many pairs.
    pub fn blocks(&self, measure: Measure) -> Vec<Block> {
        let block = |classes: &[ClassSummary]| {
            let defined = classes
                .iter()
                .filter_map(|it| Some((it, it.figures.means[measure as usize]?)));
            let ranks = ranks(&Vec::from_iter(defined.clone().map(|(_, mean)| mean)));
            let cells = defined.zip(ranks).map(|((class, mean), rank)| Cell {
                tool: class.tool.clone(),
                scores: class.values[measure as usize].clone(),
                sd: deviation(&class.values[measure as usize]),
                first_run: None,
                mean,
                rank,
            });
            Block {
                id: classes[0].block.clone(),
                cells: cells.collect(),
                comparisons: Vec::new(),
            }
        };
        let mut blocks =
            Vec::from_iter(self.classes.chunk_by(|a, b| a.block == b.block).map(block));
        // The scores' own pairs are too many then as well, and have their warning.
        let _ = pairwise::compare(&mut blocks);
        blocks
    }
}

impl ClassSummary {
    /// `is_defined` says for each measure whether the class has anything to cover or kill.
    fn of(block: &BlockId, runs: &[&Run<'_>], is_defined: [bool; 6], options: &Options) -> Self {
        let values = Measure::ALL.map(|measure| {
            // For a run without a suite, JUGE writes 0 of 0, or nothing. Leaving that out would
            // reward the tool for it.
            let is_zero = |row: &Row| {
                let lacks = measure
                    .whole(row)
                    .map_or(options.treatment(row) == Missing::Zero, |whole| whole == 0);
                is_defined[measure as usize] && lacks
            };
            let value = |run: &&Run<'_>| measure.of(run.row).or(is_zero(run.row).then_some(0.0));
            Vec::from_iter(runs.iter().filter_map(value))
        });
        Self {
            tool: runs[0].row.tool.clone(),
            block: block.clone(),
            figures: Figures {
                runs: runs.len(),
                means: values.each_ref().map(|values| mean_if_any(values)),
                counts: TestCounts::sum(runs.iter().map(|run| TestCounts::of(run.row))),
            },
            values,
        }
    }
}

impl<'a> MeasureTest<'a> {
    /// `None` if they share no class.
    fn of(a: &'a ToolSummary, b: &'a ToolSummary, shared: &[(&BlockId, [f64; 2])]) -> Option<Self> {
        // Standings make equals of means that differ by rounding only.
        let both = [0, 1]
            .into_iter()
            .flat_map(|side| shared.iter().map(move |(_, means)| means[side]));
        let standings = Vec::from_iter(ranks(&Vec::from_iter(both)).into_iter().map(|rank| -rank));
        let (of_a, of_b) = standings.split_at(shared.len());
        let lead = |classes: &[(&BlockId, [f64; 2])]| sum(classes.iter().map(|(_, [a, b])| a - b));
        let by_benchmark = shared.chunk_by(|one, other| one.0.benchmark == other.0.benchmark);
        let p = sign_flip(&Vec::from_iter(
            by_benchmark.map(lead).filter(|&lead| !tied(lead, 0.0)),
        ));
        Some(Self {
            a,
            b,
            classes: shared.len(),
            effect: vargha_delaney(of_a, of_b).ok()?,
            difference: lead(shared) / shared.len() as f64,
            p,
            p_holm: p,
        })
    }
}

fn mean_if_any(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| mean(values))
}
