//! Sums, means and ranks that rounding and the order of their inputs do not sway.

/// Adds in ascending order with Neumaier's compensation, so that order changes no digit.
pub(crate) fn sum(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    let (mut total, mut lost) = (0.0_f64, 0.0);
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
    sum(values.iter().copied()) / values.len().max(1) as f64
}

/// Whether two scores differ by rounding only, as the mean of 0.1 and 0.2 does from 0.15.
pub(crate) fn tied(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-13 * a.abs().max(b.abs()).max(1.0)
}

/// The rank of each value: 1 for the largest, with ties sharing the mean of their places.
pub(crate) fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    let mut ranks = vec![0.0; values.len()];
    let mut ahead = 0;
    for group in order.chunk_by(|&a, &b| tied(values[a], values[b])) {
        for &index in group {
            ranks[index] = ahead as f64 + (group.len() + 1) as f64 / 2.0;
        }
        ahead += group.len();
    }
    ranks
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
    }

    #[test]
    fn rounding_breaks_no_tie() {
        assert_ne!(mean(&[0.1, 0.2]), 0.15);
        assert_eq!(ranks(&[mean(&[0.1, 0.2]), 0.15]), [1.5, 1.5]);
        assert_eq!(ranks(&[0.150_000_001, 0.15]), [1.0, 2.0]);
    }
}
