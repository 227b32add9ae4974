//! The exact distribution of the rank sums of two or three equal tools.
//!
//! So few tools have so few possible sums that the usual approximations fail: four wins of four
//! get p = 0.046 from them, and happen in one contest of eight.

use std::collections::BTreeMap;

/// Every order of two tools and of three, each with the most rows that are worth counting over.
const TWO: (&[&[usize]], usize) = (&[&[0, 1], &[1, 0]], 400);
const THREE: (&[&[usize]], usize) = (
    &[
        &[0, 1, 2],
        &[0, 2, 1],
        &[1, 0, 2],
        &[1, 2, 0],
        &[2, 0, 1],
        &[2, 1, 0],
    ],
    30,
);

/// Each tool's sum of ranks, doubled so that the halves of ties are whole.
type Sums = Vec<i64>;

pub(super) struct ExactRankSums {
    seen: Sums,
    /// The chance of each set of sums, which is kept in ascending order.
    chances: BTreeMap<Sums, f64>,
}

impl ExactRankSums {
    /// `None` for more tools or rows, where the approximations hold.
    pub(super) fn of(ranks: &[Vec<f64>]) -> Option<Self> {
        let tools = ranks.first()?.len();
        let (orders, most_rows) = match tools {
            2 => TWO,
            3 => THREE,
            _ => return None,
        };
        let doubled = |row: &Vec<f64>| Sums::from_iter(row.iter().map(|rank| (2.0 * rank) as i64));
        // A row that is one tie adds the same to every sum, so it is no evidence.
        let varies = |row: &Sums| row.iter().any(|&rank| rank != row[0]);
        let rows = Vec::from_iter(ranks.iter().map(doubled).filter(varies));
        if rows.len() > most_rows {
            return None;
        }
        let mut chances = BTreeMap::from([(vec![0; tools], 1.0)]);
        for row in &rows {
            let mut next = BTreeMap::new();
            for (sums, chance) in &chances {
                for order in orders {
                    let added = sums.iter().zip(*order).map(|(sum, &at)| sum + row[at]);
                    let mut sums = Sums::from_iter(added);
                    sums.sort_unstable();
                    *next.entry(sums).or_default() += chance / orders.len() as f64;
                }
            }
            chances = next;
        }
        let sum_of = |tool: usize| rows.iter().map(|row| row[tool]).sum();
        let seen = (0..tools).map(sum_of).collect();
        Some(Self { seen, chances })
    }

    /// The chance of sums at least as uneven as those seen.
    pub(super) fn friedman_p(&self) -> f64 {
        let squares = |sums: &Sums| sums.iter().map(|sum| sum * sum).sum::<i64>();
        self.chance_that(|sums| squares(sums) >= squares(&self.seen))
    }

    /// The chance that any two sums are as far apart as those of `a` and `b`.
    pub(super) fn nemenyi_p(&self, a: usize, b: usize) -> f64 {
        self.chance_of_gap((self.seen[a] - self.seen[b]).abs())
    }

    /// The widest gap between two rank sums that is not significant.
    pub(super) fn critical_gap(&self, alpha: f64) -> f64 {
        let likely = (0..).take_while(|&gap| self.chance_of_gap(gap) >= alpha);
        likely.last().unwrap_or(0) as f64 / 2.0
    }

    fn chance_of_gap(&self, gap: i64) -> f64 {
        self.chance_that(|sums| sums[sums.len() - 1] - sums[0] >= gap)
    }

    fn chance_that(&self, holds: impl Fn(&Sums) -> bool) -> f64 {
        let matching = self.chances.iter().filter(|(sums, _)| holds(sums));
        matching.map(|(_, chance)| chance).sum::<f64>().min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_tools_get_the_sign_test() {
        let mut ranks = vec![vec![1.0, 2.0]; 4];
        ranks.push(vec![1.5, 1.5]);
        let exact = ExactRankSums::of(&ranks).unwrap();
        assert_eq!(exact.friedman_p(), 2.0 / 16.0);
        assert_eq!(exact.nemenyi_p(0, 1), 2.0 / 16.0);
        assert_eq!(exact.critical_gap(0.05), 4.0);
    }

    #[test]
    fn three_tools_agree_three_times_in_one_contest_of_36() {
        let exact = ExactRankSums::of(&vec![vec![1.0, 2.0, 3.0]; 3]).unwrap();
        assert!((exact.friedman_p() - 1.0 / 36.0).abs() < 1e-15);
        assert!((exact.nemenyi_p(0, 2) - 1.0 / 36.0).abs() < 1e-15);
        assert_eq!(exact.critical_gap(0.05), 5.0);
    }
}
