//! Whether the order of the tools rests on one weight, or on one project.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Serialize;

use crate::arithmetic::{places, sum};
use crate::{Achievement, Block, ToolScore, Weights};

const FACTORS: [f64; 3] = [0.5, 2.0, 0.0];

/// The contest, scored again with one thing changed at a time.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct Robustness {
    /// Each weight that is in effect halved, doubled and zero. Empty with fewer than two tools.
    pub weights: Vec<Variation>,
    /// Each [project](crate::BlockId::project) left out, by name. Empty with fewer than two tools
    /// or projects.
    pub projects: Vec<Variation>,
}

/// The standings after one change.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Variation {
    /// What was changed.
    #[serde(flatten)]
    pub change: Change,
    /// Every tool keeps its place. Making or breaking a tie is a change.
    pub same_order: bool,
    /// The same tools are first.
    pub same_winner: bool,
    /// The score of each of [`Scores::tools`](crate::Scores::tools).
    pub scores: Vec<f64>,
    /// The place of each.
    pub places: Vec<usize>,
}

/// One change to a contest. It displays as a few words, such as `mutants halved`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Change {
    /// A weight is multiplied by a factor.
    Weight {
        /// Which weight.
        weight: Achievement,
        /// 0.5, 2 or 0.
        factor: f64,
    },
    /// A project's benchmarks are left out.
    Project {
        /// The project.
        without: String,
    },
}

impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Weight { weight, factor } => match factor {
                0.5 => write!(f, "{weight} halved"),
                2.0 => write!(f, "{weight} doubled"),
                0.0 => write!(f, "{weight} at zero"),
                _ => write!(f, "{weight} times {factor}"),
            },
            Self::Project { without } => write!(f, "{without} left out"),
        }
    }
}

impl Robustness {
    /// `order` has the index of each of `tools` among the cells, and among the `totals_by` weights.
    pub(crate) fn of(
        blocks: &[Block],
        tools: &[ToolScore],
        order: &[usize],
        weights: Weights,
        totals_by: impl Fn(Weights) -> Option<Vec<f64>>,
    ) -> Self {
        let mut found = Self::default();
        if tools.len() < 2 {
            return found;
        }
        for &weight in Achievement::ALL.iter().filter(|&&a| weights.of(a) != 0.0) {
            for factor in FACTORS {
                if let Some(totals) = totals_by(weights.scaled(weight, factor)) {
                    let scores = order.iter().map(|&tool| totals[tool]).collect();
                    let change = Change::Weight { weight, factor };
                    found.weights.push(Variation::new(change, scores, tools));
                }
            }
        }

        let mut projects: BTreeMap<&str, Vec<&Block>> = BTreeMap::new();
        for block in blocks {
            projects.entry(block.id.project()).or_default().push(block);
        }
        if projects.len() > 1 {
            let rest_of = |&tool: &usize| {
                let share = |blocks: &Vec<&Block>| sum(blocks.iter().map(|b| b.cells[tool].mean));
                all_but_each(&projects.values().map(share).collect::<Vec<_>>())
            };
            let rests: Vec<_> = order.iter().map(rest_of).collect();
            for (at, &project) in projects.keys().enumerate() {
                let scores = rests.iter().map(|rest| rest[at]).collect();
                let change = Change::Project {
                    without: project.to_owned(),
                };
                found.projects.push(Variation::new(change, scores, tools));
            }
        }
        found
    }
}

impl Variation {
    fn new(change: Change, scores: Vec<f64>, tools: &[ToolScore]) -> Self {
        let places = places(&scores);
        let moves = || tools.iter().map(|tool| tool.place).zip(&places);
        Self {
            same_order: moves().all(|(before, &after)| before == after),
            same_winner: moves().all(|(before, &after)| (before == 1) == (after == 1)),
            change,
            scores,
            places,
        }
    }
}

/// For each value, the sum of the others. Taking a large one from the total would leave its
/// rounding behind, and that could break a tie.
fn all_but_each(values: &[f64]) -> Vec<f64> {
    let running = |total: &mut f64, value: &f64| Some(std::mem::replace(total, *total + value));
    let after: Vec<f64> = values.iter().rev().scan(0.0, running).collect();
    let before = values.iter().scan(0.0, running);
    before.zip(after.iter().rev()).map(|(a, b)| a + b).collect()
}
