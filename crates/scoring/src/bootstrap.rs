//! How much the totals owe to the benchmarks that were chosen and to the luck of the runs.
//!
//! Each resample draws as many benchmarks as there are, with replacement and the same for every
//! tool, and then redraws the runs of each of their cells. A benchmark brings all its budgets
//! along, since a class that is hard at one is hard at another.

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::arithmetic::places;
use crate::scores::by_benchmark;
use crate::{Block, Options};

/// How sure a tool's total is.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Confidence {
    /// The lower end of the percentile interval.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
    /// The share of the resamples that the tool wins, from 0 to 1. Tools that tie split a win.
    pub chance_first: f64,
}

impl Confidence {
    /// The share of the resampled totals that lie in the interval.
    pub const LEVEL: f64 = 0.95;
}

/// For each tool, by name. `None` if there is nothing to resample.
pub(crate) fn run(blocks: &[Block], options: &Options) -> Option<Vec<Confidence>> {
    let cells = &blocks.first()?.cells;
    let benchmarks = by_benchmark(blocks).count();
    let repeated = (blocks.iter().flat_map(|block| &block.cells)).any(|cell| cell.scores.len() > 1);
    if options.resamples == 0 || (benchmarks == 1 && !repeated) {
        return None;
    }

    let urns: Vec<_> = (0..cells.len())
        .map(|tool| Urn::new(blocks, tool))
        .collect();
    let mut for_benchmarks = Pcg64Mcg::seed_from_u64(options.seed);
    let mut for_runs: Vec<_> = urns.iter().map(|urn| urn.stream(options.seed)).collect();
    let mut totals = vec![Vec::new(); urns.len()];
    let mut wins = vec![0.0; urns.len()];
    for _ in 0..options.resamples {
        let drawn = draw_ascending(benchmarks, &mut for_benchmarks);
        let each = urns.iter().zip(&mut for_runs);
        let contest: Vec<_> = each
            .map(|(urn, random)| urn.total(&drawn, random))
            .collect();
        let places = places(&contest);
        let winners = (0..places.len()).filter(|&tool| places[tool] == 1);
        let share = 1.0 / winners.clone().count() as f64;
        winners.for_each(|tool| wins[tool] += share);
        for (totals, total) in totals.iter_mut().zip(contest) {
            totals.push(total);
        }
    }
    let summary = |(totals, wins): (&mut Vec<f64>, f64)| {
        totals.sort_unstable_by(f64::total_cmp);
        Confidence {
            low: quantile(totals, (1.0 - Confidence::LEVEL) / 2.0),
            high: quantile(totals, (1.0 + Confidence::LEVEL) / 2.0),
            chance_first: wins / f64::from(options.resamples),
        }
    };
    Some(totals.iter_mut().zip(wins).map(summary).collect())
}

/// One tool's scores, packed for drawing from.
#[derive(Default)]
struct Urn {
    benchmarks: Vec<Benchmark>,
    /// Where each cell whose runs differ lies in `scores`.
    cells: Vec<std::ops::Range<usize>>,
    /// Already divided by the size of their cell.
    scores: Vec<f64>,
}

struct Benchmark {
    /// The means of the cells that no redrawing can change.
    fixed: f64,
    /// Where the others lie in [`Urn::cells`].
    cells: std::ops::Range<usize>,
}

impl Urn {
    fn new(blocks: &[Block], tool: usize) -> Self {
        let mut urn = Self::default();
        for benchmark in by_benchmark(blocks) {
            let (first_cell, mut fixed) = (urn.cells.len(), 0.0);
            for cell in benchmark.iter().map(|block| &block.cells[tool]) {
                if cell.scores.first() == cell.scores.last() {
                    fixed += cell.mean;
                    continue;
                }
                let (start, size) = (urn.scores.len(), cell.scores.len());
                urn.scores
                    .extend(cell.scores.iter().map(|score| score / size as f64));
                urn.cells.push(start..start + size);
            }
            let cells = first_cell..urn.cells.len();
            urn.benchmarks.push(Benchmark { fixed, cells });
        }
        urn
    }

    fn total(&self, drawn: &[u32], random: &mut Pcg64Mcg) -> f64 {
        let scores = drawn.iter().map(|&benchmark| {
            let benchmark = &self.benchmarks[benchmark as usize];
            let cells = self.cells[benchmark.cells.clone()].iter();
            let redrawn = cells.map(|cell| redraw(&self.scores[cell.clone()], random));
            benchmark.fixed + redrawn.sum::<f64>()
        });
        scores.sum()
    }

    /// Random numbers that follow the tool's scores, so that neither its name nor its rivals sway
    /// them.
    fn stream(&self, seed: u64) -> Pcg64Mcg {
        let fixed = self.benchmarks.iter().map(|benchmark| &benchmark.fixed);
        let mix = |mut random: Pcg64Mcg, value: &f64| {
            Pcg64Mcg::seed_from_u64(random.next_u64() ^ value.to_bits())
        };
        fixed
            .chain(&self.scores)
            .fold(Pcg64Mcg::seed_from_u64(!seed), mix)
    }
}

/// Draws `count` numbers below `count`. Sorted, they walk a large contest's memory from end to
/// end, which is several times as fast as jumping about in it.
fn draw_ascending(count: usize, random: &mut Pcg64Mcg) -> Vec<u32> {
    let mut times = vec![0_u32; count];
    for _ in 0..count {
        times[below(count, random.next_u32())] += 1;
    }
    // Marks where each number's draws end, then counts the marks: no branch to mispredict.
    let (mut drawn, mut end) = (vec![0_u32; count + 1], 0);
    for times in times {
        end += times as usize;
        drawn[end] += 1;
    }
    drawn.pop();
    let mut passed = 0;
    for marks in &mut drawn {
        passed += *marks;
        *marks = passed;
    }
    drawn
}

/// The sum of as many draws as there are scores. Each random number serves for two.
fn redraw(scores: &[f64], random: &mut Pcg64Mcg) -> f64 {
    let pick = |bits| scores[below(scores.len(), bits)];
    let mut sum = 0.0;
    for _ in 0..scores.len() / 2 {
        let bits = random.next_u64();
        sum += pick(bits as u32) + pick((bits >> 32) as u32);
    }
    if scores.len() % 2 == 1 {
        sum += pick(random.next_u32());
    }
    sum
}

/// No number's chance is off by more than 2⁻³², which no number of resamples would show.
fn below(limit: usize, random: u32) -> usize {
    ((u64::from(random) * limit as u64) >> 32) as usize
}

/// Interpolates between neighbours, as R and NumPy do by default.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let at = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[at.floor() as usize], sorted[at.ceil() as usize]);
    below + (above - below) * at.fract()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_lie_between_neighbours() {
        let quantiles =
            [0.0, 0.25, 0.5, 0.875, 1.0].map(|share| quantile(&[10.0, 20.0, 40.0, 80.0], share));
        assert_eq!(quantiles, [10.0, 17.5, 30.0, 65.0, 80.0]);
    }

    #[test]
    fn a_cell_is_redrawn_at_its_own_size() {
        let mut random = Pcg64Mcg::seed_from_u64(1);
        for size in 1..=7 {
            assert_eq!(redraw(&vec![1.0; size], &mut random), size as f64);
        }
    }
}
