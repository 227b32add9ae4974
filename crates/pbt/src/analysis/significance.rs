//! Which strategy is the faster on each task, beyond chance, as in ETNA's study of 2023.

use serde::Serialize;
use tiltyard_scoring::stats::{Alternative, Method, mann_whitney, signed_rank, vargha_delaney};

const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// The comparison of a workload's strategies, on the tasks that all of them solved.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Significance {
    /// The order of the rows and columns.
    pub strategies: Vec<String>,
    /// How many tasks were kept.
    pub tasks: usize,
    /// On how many the row's mean is lower than the column's with p < 0.05, uncorrected.
    pub wins: Vec<Vec<usize>>,
    /// The mean over the tasks of the row's A12 against the column; `None` against itself.
    pub a12: Vec<Vec<Option<f64>>>,
    /// Each task that was kept.
    pub comparisons: Vec<TaskComparison>,
}

/// Every pair of strategies on one task.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TaskComparison {
    /// The task's mutations.
    pub mutations: Vec<String>,
    /// The task's property.
    pub property: String,
    /// Each strategy's mean.
    pub means: Vec<f64>,
    /// Each pair once.
    pub pairs: Vec<Pair>,
}

/// Two strategies on one task.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Pair {
    /// An index into [`Significance::strategies`].
    pub a: usize,
    /// Another index, above `a`.
    pub b: usize,
    /// Two-sided. It is 1 if all values are the same.
    pub p: f64,
    /// The chance that a trial of `a` is faster than one of `b`, a tie counting half.
    pub a12: f64,
}

/// A strategy's trials on one task.
pub(super) struct Sample {
    pub(super) values: Vec<f64>,
    pub(super) deterministic: bool,
}

impl TaskComparison {
    pub(super) fn new(mutations: &[&str], property: &str, samples: &[Sample]) -> Self {
        let mut pairs = Vec::new();
        for (a, x) in samples.iter().enumerate() {
            for (b, y) in samples.iter().enumerate().skip(a + 1) {
                let effect = vargha_delaney(&y.values, &x.values);
                let a12 = effect.map_or(0.5, |effect| effect.a12);
                let p = p_value(x, y);
                pairs.push(Pair { a, b, p, a12 });
            }
        }
        Self {
            mutations: mutations.iter().map(|&name| name.into()).collect(),
            property: property.into(),
            means: samples.iter().map(|sample| mean(&sample.values)).collect(),
            pairs,
        }
    }
}

impl Significance {
    pub(super) fn new(strategies: Vec<String>, comparisons: Vec<TaskComparison>) -> Self {
        let size = strategies.len();
        let tasks = comparisons.len();
        let mut wins = vec![vec![0; size]; size];
        let mut a12_means = vec![vec![None; size]; size];
        for task in &comparisons {
            for &Pair { a, b, p, a12 } in &task.pairs {
                for (row, column, a12) in [(a, b, a12), (b, a, 1.0 - a12)] {
                    wins[row][column] +=
                        usize::from(p < SIGNIFICANCE_LEVEL && task.means[row] < task.means[column]);
                    *a12_means[row][column].get_or_insert(0.0) += a12;
                }
            }
        }
        for sum in a12_means.iter_mut().flatten().flatten() {
            *sum /= tasks as f64;
        }
        Self {
            strategies,
            tasks,
            wins,
            a12: a12_means,
            comparisons,
        }
    }
}

/// Sums the distances from the first value, so that equal values have exactly that mean.
pub(super) fn mean(values: &[f64]) -> f64 {
    let first = values.first().copied().unwrap_or_default();
    let distances = values.iter().map(|it| (it - first) / values.len() as f64);
    first + distances.sum::<f64>()
}

/// The methods are those that SciPy chooses by default.
fn p_value(x: &Sample, y: &Sample) -> f64 {
    match (x.deterministic, y.deterministic) {
        (true, true) => Some(0.0),
        (true, false) => against_constant(&y.values, mean(&x.values)),
        (false, true) => against_constant(&x.values, mean(&y.values)),
        (false, false) => between_samples(&x.values, &y.values),
    }
    .unwrap_or(1.0)
}

fn between_samples(x: &[f64], y: &[f64]) -> Option<f64> {
    let exact = x.len().min(y.len()) <= 8 && !has_ties([x, y].concat());
    let test = |method| mann_whitney(x, y, Alternative::TwoSided, method).ok();
    let exact_test = if exact { test(Method::Exact) } else { None };
    Some(exact_test.or_else(|| test(Method::Normal))?.p)
}

fn against_constant(values: &[f64], constant: f64) -> Option<f64> {
    let distances = values.iter().map(|value| (value - constant).abs());
    let tied = has_ties(distances.chain([0.0]).collect());
    let method = match values.len() <= if tied { 13 } else { 50 } {
        true => Method::Exact,
        false => Method::NormalUncorrected,
    };
    let constants = vec![constant; values.len()];
    let test = signed_rank(values, &constants, Alternative::TwoSided, method);
    Some(test.ok()?.p)
}

fn has_ties(mut values: Vec<f64>) -> bool {
    values.sort_by(f64::total_cmp);
    values.windows(2).any(|pair| pair[0] == pair[1])
}
