//! Each tool's chance of being first, from random halves of the benchmarks (Hartigan's subsamples).
//!
//! With two tools, the share of halves that the leader loses equals the one-sided p-value of the
//! sign-flip test, ties aside. This method is used so that the chance agrees with the verdict.

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::arithmetic::{sum, tied};
use crate::benchmarks::BenchmarkTotals;
use crate::{Confidence, Options, Significance, ToolScore};

/// A smaller chance is shown as "<1%", which reads as ruled out.
const LEAST_SHOWN: f64 = 0.01;

/// Among more tools than this, a chance below [`LEAST_SHOWN`] is nothing unusual.
const MANY_TOOLS: usize = 20;

/// For each of `tools`. The chances add up to 1.
pub(super) fn of_being_first(
    totals: &BenchmarkTotals,
    tools: &[ToolScore],
    tests: &Significance,
    options: &Options,
) -> Vec<f64> {
    let shares = shares_of_halves_won(totals, options);
    let floors = floors(tools, tests);
    if shares
        .iter()
        .zip(&floors)
        .all(|(share, floor)| share >= floor)
    {
        return shares;
    }
    // What raises some tools to their floor is taken from the others, in proportion.
    let above_floor = |(share, floor): (&f64, &f64)| (share - floor).max(0.0);
    let surpluses = Vec::from_iter(shares.iter().zip(&floors).map(above_floor));
    let kept = (1.0 - sum(floors.iter().copied())) / sum(surpluses.iter().copied());
    let chance = |(floor, surplus): (&f64, f64)| (floor + kept * surplus).min(Confidence::LEVEL);
    floors.iter().zip(surpluses).map(chance).collect()
}

/// The least chance of each tool. The sign-flip test is more cautious than the halves are, so the
/// rivals that it cannot tell apart from the leader share a chance of at least 5%.
fn floors(tools: &[ToolScore], tests: &Significance) -> Vec<f64> {
    let mut is_contender = vec![true; tools.len()];
    for lead in tests.leads.iter().flatten() {
        if tools[lead.a].place == 1 && lead.is_significant() {
            is_contender[lead.b] = false;
        }
    }
    let rivals = is_contender.iter().filter(|&&is| is).count() - 1;
    let floor = match rivals {
        0 => 0.0,
        1..MANY_TOOLS => ((1.0 - Confidence::LEVEL) / rivals as f64).max(LEAST_SHOWN),
        _ => (1.0 - Confidence::LEVEL) / rivals as f64,
    };
    let of_tool = |is_contender| if is_contender { floor } else { 0.0 };
    is_contender.into_iter().map(of_tool).collect()
}

/// Each resample keeps each benchmark on the toss of a coin. Tools that tie split the win.
fn shares_of_halves_won(totals: &BenchmarkTotals, options: &Options) -> Vec<f64> {
    let mut random = Pcg64Mcg::seed_from_u64(options.seed);
    let mut wins = vec![0.0; totals.tools];
    let mut sums = vec![0.0; totals.tools];
    for _ in 0..options.resamples {
        sums.fill(0.0);
        for row in totals.rows.iter().filter(|_| random.next_u32() % 2 == 1) {
            for (sum, total) in sums.iter_mut().zip(row) {
                *sum += total;
            }
        }
        let best = sums.iter().copied().fold(f64::MIN, f64::max);
        let winners = (0..sums.len()).filter(|&tool| tied(sums[tool], best));
        let share = 1.0 / winners.clone().count() as f64;
        winners.for_each(|tool| wins[tool] += share);
    }
    let resamples = f64::from(options.resamples);
    wins.into_iter().map(|wins| wins / resamples).collect()
}
