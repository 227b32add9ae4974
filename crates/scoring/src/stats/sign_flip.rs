//! Fisher's sign-flip test of whether paired differences add up to more than chance gives.
//!
//! It assumes nothing of their distribution: between equals, each difference is as likely to have
//! the other sign.

use super::permutations::{MOST_RANKS, RankSums};
use super::range::normal_below;

/// The sizes are rounded to about this many steps in all, so that their sums can be counted.
/// Rounding ignores the signs, so the test stays exact.
const STEPS: f64 = 4096.0;

/// Twice the chance of a sum this high or higher, if each difference got its sign from a coin.
pub(crate) fn sign_flip(differences: &[f64]) -> f64 {
    let differences = Vec::from_iter(differences.iter().copied().filter(|&one| one != 0.0));
    let chance = if differences.len() > MOST_RANKS {
        let squares: f64 = differences.iter().map(|one| one * one).sum();
        normal_below(-differences.iter().sum::<f64>() / squares.sqrt())
    } else {
        counted(&differences)
    };
    (2.0 * chance).min(1.0)
}

fn counted(differences: &[f64]) -> f64 {
    let whole: f64 = differences.iter().map(|one| one.abs()).sum();
    // `RankSums` counts in halves.
    let size = |one: &f64| (one.abs() / whole * STEPS).round().max(1.0) / 2.0;
    let sizes = Vec::from_iter(differences.iter().map(size));
    let positive = differences.iter().filter(|&&one| one > 0.0).map(size).sum();
    let (_, at_least) = RankSums::of_any_size(&sizes).tails(positive);
    at_least
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_choice_of_signs_is_counted() {
        let differences = [3.1, -0.4, 1.7, 0.0, 2.9, -2.2, 0.93, 4.45, -1.15, 5.0];
        let seen: f64 = differences.iter().sum();
        let flipped = |signs: u32| -> f64 {
            let sign = |at: usize| if signs >> at & 1 == 1 { -1.0 } else { 1.0 };
            (0..10).map(|at| sign(at) * differences[at]).sum()
        };
        let as_high = (0..1024).filter(|&signs| flipped(signs) >= seen).count();
        assert_eq!(sign_flip(&differences), 2.0 * as_high as f64 / 1024.0);
        assert_eq!(sign_flip(&[0.0; 9]), 1.0);
    }

    #[test]
    fn the_normal_approximation_takes_over_without_a_jump() {
        let mut differences = Vec::from_iter((1..=400).map(|n| f64::from(n).sin() + 0.07));
        let exact = sign_flip(&differences);
        differences.push(1e-9);
        let approximate = sign_flip(&differences);
        assert!((0.02..0.08).contains(&exact), "{exact}");
        assert!((exact - approximate).abs() < 0.005, "{approximate}");
    }
}
