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

    // Tool by tool, so that one tool's scores stay in the processor's cache.
    let totals_of = |tool| Urn::new(blocks, tool).totals(options);
    let mut totals: Vec<Vec<f64>> = (0..cells.len()).map(totals_of).collect();

    let mut wins = vec![0.0; totals.len()];
    for resample in 0..options.resamples as usize {
        let places = places(&totals.iter().map(|tool| tool[resample]).collect::<Vec<_>>());
        let winners = (0..places.len()).filter(|&tool| places[tool] == 1);
        let share = 1.0 / winners.clone().count() as f64;
        winners.for_each(|tool| wins[tool] += share);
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

    fn totals(&self, options: &Options) -> Vec<f64> {
        // Every tool starts this stream afresh, and so meets the same benchmarks.
        let mut for_benchmarks = Pcg64Mcg::seed_from_u64(options.seed);
        // This one follows the tool's scores, so that neither its name nor its rivals sway it.
        let mut for_runs = Pcg64Mcg::seed_from_u64(self.fingerprint(options.seed));
        let total = |_| {
            let draws = self.benchmarks.iter().map(|_| {
                let benchmark = pick(&self.benchmarks, for_benchmarks.next_u32());
                let cells = self.cells[benchmark.cells.clone()].iter();
                let redrawn = cells.map(|cell| redraw(&self.scores[cell.clone()], &mut for_runs));
                benchmark.fixed + redrawn.sum::<f64>()
            });
            draws.sum()
        };
        (0..options.resamples).map(total).collect()
    }

    fn fingerprint(&self, seed: u64) -> u64 {
        let fixed = self.benchmarks.iter().map(|benchmark| &benchmark.fixed);
        let mix =
            |state: u64, value: &f64| Pcg64Mcg::seed_from_u64(state ^ value.to_bits()).next_u64();
        fixed.chain(&self.scores).fold(!seed, mix)
    }
}

/// The sum of as many draws as there are scores. Each random number serves for two.
fn redraw(scores: &[f64], random: &mut Pcg64Mcg) -> f64 {
    let mut sum = 0.0;
    for _ in 0..scores.len() / 2 {
        let bits = random.next_u64();
        sum += pick(scores, bits as u32) + pick(scores, (bits >> 32) as u32);
    }
    if scores.len() % 2 == 1 {
        sum += pick(scores, random.next_u32());
    }
    sum
}

/// No item's chance is off by more than 2⁻³², which no number of resamples would show.
fn pick<T>(items: &[T], random: u32) -> &T {
    &items[((u64::from(random) * items.len() as u64) >> 32) as usize]
}

/// Interpolates between neighbours, as R and NumPy do by default.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let at = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[at.floor() as usize], sorted[at.ceil() as usize]);
    below + (above - below) * at.fract()
}
