//! The exact distribution of a sum of ranks, found by counting every way to choose them.
//!
//! Ranks are doubled, which makes the halves of tied ones whole. Counts are only ever added, so
//! floats keep the far tails accurate.

/// The most ranks that are counted over. The work grows with the fourth power of this.
pub(super) const MOST_RANKS: usize = 400;

/// In how many ways each sum arises.
pub(super) struct RankSums {
    /// Twice the smallest sum, which is what `ways[0]` counts.
    least: usize,
    ways: Vec<f64>,
}

impl RankSums {
    /// Over every choice of exactly `size` of the ranks.
    pub(super) fn of_size(ranks: &[f64], size: usize) -> Self {
        let ranks = doubled(ranks);
        // Row `j` counts the choices of `j` ranks, from the sum of the `j` smallest upwards.
        let mut rows = vec![Vec::new(); size + 1];
        rows[0].push(1.0);
        for (seen, &rank) in ranks.iter().enumerate() {
            let fewest_useful = (size + seen + 1).saturating_sub(ranks.len()).max(1);
            for chosen in (fewest_useful..=size.min(seen + 1)).rev() {
                let (smaller, rest) = rows.split_at_mut(chosen);
                add_shifted(&mut rest[0], &smaller[chosen - 1], rank - ranks[chosen - 1]);
            }
        }
        Self {
            least: ranks[..size].iter().sum(),
            ways: rows.swap_remove(size),
        }
    }

    /// Over every choice of any number of the ranks.
    pub(super) fn of_any_size(ranks: &[f64]) -> Self {
        let mut ways = vec![1.0];
        for rank in doubled(ranks) {
            let without = ways.clone();
            add_shifted(&mut ways, &without, rank);
        }
        Self { least: 0, ways }
    }

    /// The chances of at most and of at least `sum`, which is one that can arise.
    pub(super) fn tails(&self, sum: f64) -> (f64, f64) {
        let at = (2.0 * sum) as usize - self.least;
        let below: f64 = self.ways[..at].iter().sum();
        let above: f64 = self.ways[at + 1..].iter().sum();
        let at_most = below + self.ways[at];
        let at_least = above + self.ways[at];
        (at_most / (at_most + above), at_least / (at_least + below))
    }
}

fn doubled(ranks: &[f64]) -> Vec<usize> {
    let mut doubled: Vec<_> = ranks.iter().map(|rank| (2.0 * rank) as usize).collect();
    doubled.sort_unstable();
    doubled
}

fn add_shifted(sums: &mut Vec<f64>, terms: &[f64], shift: usize) {
    sums.resize(sums.len().max(shift + terms.len()), 0.0);
    for (sum, term) in sums[shift..].iter_mut().zip(terms) {
        *sum += term;
    }
}
