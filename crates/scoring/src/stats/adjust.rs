//! P-values adjusted for being one of many.

use super::Undefined;

/// Holm's adjustment, which bounds the chance of even one false finding. The order is kept.
///
/// ```
/// use tiltyard_scoring::stats::holm;
///
/// assert_eq!(holm(&[0.04, 0.01])?, [0.04, 0.02]);
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined if a value is not between 0 and 1.
pub fn holm(p: &[f64]) -> Result<Vec<f64>, Undefined> {
    let mut adjusted = vec![0.0; p.len()];
    let mut floor = 0.0_f64;
    for (smaller, index) in ascending(p)?.into_iter().enumerate() {
        floor = floor.max((p.len() - smaller) as f64 * p[index]);
        adjusted[index] = floor.min(1.0);
    }
    Ok(adjusted)
}

/// Benjamini and Hochberg's adjustment, which bounds the expected share of false findings. The
/// order is kept.
///
/// ```
/// use tiltyard_scoring::stats::benjamini_hochberg;
///
/// assert_eq!(benjamini_hochberg(&[0.02, 0.02, 0.02])?, [0.02, 0.02, 0.02]);
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined if a value is not between 0 and 1.
pub fn benjamini_hochberg(p: &[f64]) -> Result<Vec<f64>, Undefined> {
    let mut adjusted = vec![0.0; p.len()];
    let mut ceiling = 1.0_f64;
    for (smaller, index) in ascending(p)?.into_iter().enumerate().rev() {
        ceiling = ceiling.min(p.len() as f64 / (smaller + 1) as f64 * p[index]);
        adjusted[index] = ceiling;
    }
    Ok(adjusted)
}

fn ascending(p: &[f64]) -> Result<Vec<usize>, Undefined> {
    if !p.iter().all(|p| (0.0..=1.0).contains(p)) {
        return Err(Undefined::OutOfRange);
    }
    let mut order: Vec<usize> = (0..p.len()).collect();
    order.sort_unstable_by(|&a, &b| p[a].total_cmp(&p[b]));
    Ok(order)
}
