//! Ranks with ties, which every test here starts from.

/// The rank of each value, from 1 for the smallest. Equal values share the mean of their places.
pub(super) fn ranks(values: &[f64]) -> Vec<f64> {
    crate::arithmetic::ranks_by(values, f64::total_cmp, |a, b| a == b)
}

/// The sum of the squared distances of ranks from their mean. It is 0 only if all are tied, and
/// a variance made from it needs no further correction for ties.
pub(super) fn spread(ranks: &[f64]) -> f64 {
    let middle = (ranks.len() + 1) as f64 / 2.0;
    ranks.iter().map(|rank| (rank - middle).powi(2)).sum()
}

/// Whether any two of these ranks are the same.
pub(super) fn has_ties(ranks: &[f64]) -> bool {
    let mut taken = vec![false; ranks.len() + 1];
    (ranks.iter()).any(|&rank| std::mem::replace(&mut taken[rank as usize], true))
}

/// How often a value of the first sample beats one of the second, a tie counting half, given the
/// first sample's ranks in the two together.
pub(super) fn wins(ranks: &[f64]) -> f64 {
    let count = ranks.len() as f64;
    ranks.iter().sum::<f64>() - count * (count + 1.0) / 2.0
}
