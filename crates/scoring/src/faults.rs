//! Who found which real fault, and how many of them each tool found.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use crate::runs::Runs;

/// The standard normal quantile for an interval of 95%.
const Z: f64 = 1.959_963_984_540_054;

/// The real faults of a contest. Both lists are empty if it has none.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Faults {
    /// By fault, budget, and then tool in the order of the leaderboard.
    pub cells: Vec<FaultCell>,
    /// By budget, and then in the order of the leaderboard.
    pub tools: Vec<ToolFaults>,
}

/// One tool's runs on one fault at one budget. A run is one number on all the fault's benchmarks,
/// and counts only if it is measured on each.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FaultCell {
    /// The fault's name.
    pub fault: Arc<str>,
    /// The tool's name.
    pub tool: Arc<str>,
    /// In seconds.
    pub budget: u32,
    /// The runs that count.
    pub runs: usize,
    /// Those with a test that reveals the fault.
    pub detected: usize,
    /// Their tests that tell the versions apart only by something missing.
    pub incompatible_tests: i64,
}

/// What one tool found at one budget.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ToolFaults {
    /// The tool's name.
    pub tool: Arc<str>,
    /// In seconds.
    pub budget: u32,
    /// The faults on which it has a run that counts.
    pub faults: usize,
    /// Those that some run revealed.
    pub found: usize,
    /// Wilson's 95% interval for `found` as a share of `faults`, from 0 to 1.
    pub interval: [f64; 2],
    /// The faults that one run finds on average. Unlike `found`, it does not grow with the runs.
    pub per_run: f64,
    /// The faults that it found, and that every other tool tried and missed.
    pub found_alone: Vec<Arc<str>>,
    /// The sum of [`FaultCell::incompatible_tests`].
    pub incompatible_tests: i64,
}

/// What one run number has shown on the benchmarks of a fault.
#[derive(Default)]
struct Attempt {
    measured: usize,
    has_detected: bool,
    incompatible_tests: i64,
}

impl Faults {
    /// `order` has the indexes of the tools, best first.
    pub(crate) fn of(runs: &Runs<'_>, order: &[usize]) -> Self {
        let cells = cells(runs, order);
        let mut by_tool = BTreeMap::<_, Vec<&FaultCell>>::new();
        let mut alone = BTreeSet::new();
        for rivals in cells.chunk_by(|a, b| a.fault == b.fault && a.budget == b.budget) {
            let finders = rivals.iter().filter(|it| it.detected > 0).count();
            if finders == 1 && rivals.len() > 1 && rivals.iter().all(|it| it.runs > 0) {
                alone.insert((&rivals[0].fault, rivals[0].budget));
            }
            for (place, cell) in rivals.iter().enumerate().filter(|(_, it)| it.runs > 0) {
                by_tool.entry((cell.budget, place)).or_default().push(cell);
            }
        }
        let total = |own: Vec<&FaultCell>| {
            let found = Vec::from_iter(own.iter().filter(|it| it.detected > 0));
            let sole = found
                .iter()
                .filter(|it| alone.contains(&(&it.fault, it.budget)));
            ToolFaults {
                tool: own[0].tool.clone(),
                budget: own[0].budget,
                faults: own.len(),
                found: found.len(),
                interval: wilson(found.len(), own.len()),
                per_run: own
                    .iter()
                    .map(|it| it.detected as f64 / it.runs as f64)
                    .sum(),
                found_alone: sole.map(|it| it.fault.clone()).collect(),
                incompatible_tests: own
                    .iter()
                    .map(|it| it.incompatible_tests)
                    .fold(0, i64::saturating_add),
            }
        };
        let tools = by_tool.into_values().map(total).collect();
        Self { cells, tools }
    }
}

/// A cell for each tool that ran at a budget, on each fault that anyone ran at it.
fn cells(runs: &Runs<'_>, order: &[usize]) -> Vec<FaultCell> {
    // A run that was never made does not know its fault, but the benchmark's other runs do.
    let named = runs
        .runs
        .iter()
        .filter_map(|run| Some((&run.row.benchmark, run.row.fault.as_ref()?)));
    let fault_of = BTreeMap::from_iter(named);
    if fault_of.is_empty() {
        return Vec::new();
    }
    let mut blocks_of = BTreeMap::<_, BTreeSet<usize>>::new();
    let mut attempts = BTreeMap::<_, BTreeMap<u32, Attempt>>::new();
    let mut entered = BTreeSet::new();
    for run in &runs.runs {
        let row = run.row;
        let Some(&fault) = fault_of.get(&row.benchmark) else {
            continue;
        };
        let budget = row.time_budget;
        entered.insert((budget, run.tool));
        blocks_of
            .entry((fault, budget))
            .or_default()
            .insert(run.block);
        let by_number = attempts.entry((fault, budget, run.tool)).or_default();
        let attempt = by_number.entry(row.run).or_default();
        attempt.measured += usize::from(row.fail_tests.is_some());
        attempt.has_detected |= row.fail_tests > Some(0);
        attempt.incompatible_tests = attempt
            .incompatible_tests
            .saturating_add(row.incompatible_tests.unwrap_or(0));
    }
    let mut cells = Vec::new();
    for (&(fault, budget), blocks) in &blocks_of {
        for &tool in order.iter().filter(|&&it| entered.contains(&(budget, it))) {
            let own = attempts.get(&(fault, budget, tool)).into_iter();
            let mut whole = Vec::from_iter(own.flat_map(BTreeMap::values));
            whole.retain(|it| it.measured == blocks.len());
            cells.push(FaultCell {
                fault: fault.clone(),
                tool: runs.tools[tool].clone(),
                budget,
                runs: whole.len(),
                detected: whole.iter().filter(|it| it.has_detected).count(),
                incompatible_tests: whole
                    .iter()
                    .map(|it| it.incompatible_tests)
                    .fold(0, i64::saturating_add),
            });
        }
    }
    cells.sort_by_cached_key(|cell| in_reading_order(&cell.fault));
    cells
}

/// Puts `CLI-2` before `CLI-10`.
fn in_reading_order(name: &str) -> (String, usize, String) {
    let stem = name.trim_end_matches(|sign: char| sign.is_ascii_digit());
    (stem.into(), name.len(), name.into())
}

/// Unlike the normal approximation, it stays within 0 and 1, and has a width at either end.
fn wilson(successes: usize, trials: usize) -> [f64; 2] {
    let lower_end = |count: usize| {
        let count = count as f64;
        let trials = trials as f64;
        let spread = Z * (count * (trials - count) / trials + Z * Z / 4.0).sqrt();
        ((count + Z * Z / 2.0 - spread) / (trials + Z * Z)).max(0.0)
    };
    [lower_end(successes), 1.0 - lower_end(trials - successes)]
}
