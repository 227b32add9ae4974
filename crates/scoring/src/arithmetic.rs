//! Sums, means and ranks that rounding and the order of their inputs do not sway.

use std::cmp::Ordering;

/// Adds in ascending order, so that the order given changes no digit.
pub(crate) fn sum(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    sum_in_order(values)
}

/// Adds with Neumaier's compensation.
pub(crate) fn sum_in_order(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut total = 0.0_f64;
    let mut lost = 0.0;
    for value in values {
        let next = total + value;
        lost += if total.abs() >= value.abs() {
            (total - next) + value
        } else {
            (value - next) + total
        };
        total = next;
    }
    total + lost
}

/// The mean, or 0 for no values, which is what a tool gets in a block that it did not run.
pub(crate) fn mean(values: &[f64]) -> f64 {
    match values {
        [] => 0.0,
        // Adding and dividing may miss by a digit, which would show as a deviation of 1e-16.
        [first, rest @ ..] if rest.iter().all(|value| value == first) => *first,
        _ => sum_in_order(values.iter().copied()) / values.len() as f64,
    }
}

/// The sample standard deviation: none for one value, and 0 for none, as for [`mean`].
pub(crate) fn deviation(values: &[f64]) -> Option<f64> {
    let mean = mean(values);
    let squares = sum_in_order(values.iter().map(|value| (value - mean).powi(2)));
    match values.len() {
        0 => Some(0.0),
        1 => None,
        count => Some((squares / (count - 1) as f64).sqrt()),
    }
}

/// The mean and the sample standard deviation, as a [`Cell`](crate::Cell) has them of its scores.
pub fn mean_and_deviation(values: &[f64]) -> (f64, Option<f64>) {
    (mean(values), deviation(values))
}

/// Whether two scores differ by rounding only, as the mean of 0.1 and 0.2 does from 0.15.
pub(crate) fn tied(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-13 * a.abs().max(b.abs()).max(1.0)
}

/// The rank of each score: 1 for the largest, with ties sharing the mean of their places.
pub(crate) fn ranks(scores: &[f64]) -> Vec<f64> {
    ranks_by(scores, |a, b| b.total_cmp(a), tied)
}

/// For each score, 1 more than the number of higher ones.
pub(crate) fn places(scores: &[f64]) -> Vec<usize> {
    label_ties(scores, |a, b| b.total_cmp(a), tied, |ahead, _| ahead + 1)
}

/// The rank of each value in some order, with ties sharing the mean of their places.
pub(crate) fn ranks_by(
    values: &[f64],
    order: impl Fn(&f64, &f64) -> Ordering,
    tied: impl Fn(f64, f64) -> bool,
) -> Vec<f64> {
    let rank = |ahead, size| ahead as f64 + (size + 1) as f64 / 2.0;
    label_ties(values, order, tied, rank)
}

/// Labels each value by the number of values ahead of its tie, and the number in it.
fn label_ties<T: Copy + Default>(
    values: &[f64],
    order: impl Fn(&f64, &f64) -> Ordering,
    tied: impl Fn(f64, f64) -> bool,
    label: impl Fn(usize, usize) -> T,
) -> Vec<T> {
    let mut sorted: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    sorted.sort_by(|a, b| order(&a.0, &b.0));
    let mut labels = vec![T::default(); values.len()];
    let mut ahead = 0;
    for tie in sorted.chunk_by(|a, b| tied(a.0, b.0)) {
        for &(_, index) in tie {
            labels[index] = label(ahead, tie.len());
        }
        ahead += tie.len();
    }
    labels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_terms_survive_large_ones() {
        assert_eq!(sum([1e16, 1.0, -1e16]), 1.0);
        assert_eq!(sum([0.1; 10]), 1.0);
    }

    #[test]
    fn ties_share_their_places() {
        assert_eq!(ranks(&[1.0, 3.0, 1.0, -2.0]), [2.5, 1.0, 2.5, 4.0]);
        assert_eq!(places(&[1.0, 3.0, 1.0, -2.0]), [2, 1, 2, 4]);
    }

    #[test]
    fn equal_runs_do_not_deviate() {
        assert_eq!(deviation(&[0.1; 3]), Some(0.0));
        assert_eq!(deviation(&[1.0, 2.0, 3.0]), Some(1.0));
        assert_eq!(deviation(&[1.0]), None);
    }

    #[test]
    fn rounding_breaks_no_tie() {
        assert_ne!(mean(&[0.1, 0.2]), 0.15);
        assert_eq!(ranks(&[mean(&[0.1, 0.2]), 0.15]), [1.5, 1.5]);
        assert_eq!(ranks(&[0.150_000_001, 0.15]), [1.0, 2.0]);
    }

    #[test]
    fn what_counts_as_rounding_grows_with_the_scores() {
        assert!(tied(1e6, 1e6_f64.next_up()));
        assert!(!tied(1e6, 1e6 + 1e-6));
        assert!(tied(0.0, 1e-13));
        assert!(!tied(0.0, 2e-13));
    }

    #[test]
    fn the_deviation_is_that_of_a_sample() {
        // The squares add up to 36 + 16 + 0 + 4 + 64 = 120, over 4 degrees of freedom.
        assert_eq!(
            mean_and_deviation(&[1.0, 3.0, 7.0, 9.0, 15.0]),
            (7.0, Some(30.0_f64.sqrt()))
        );
    }
}
