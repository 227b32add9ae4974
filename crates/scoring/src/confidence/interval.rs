//! An interval for a mean score that holds its level on few, skewed and bounded values.
//!
//! It spans three intervals, since each fails where another holds. `examples/error_rates` measures
//! the result.

use std::ops::RangeInclusive;

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::Confidence;
use crate::arithmetic::mean_and_deviation;

/// Below this share of the scale, a few high scores can make most of a tool's true mean.
const LOW_SCORING: f64 = 0.25;

/// What a tool can score on one benchmark.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub(super) least: f64,
    pub(super) most: f64,
    /// Real faults are being revealed, which gives any tool rare high scores.
    pub(super) has_faults: bool,
}

/// For the mean of the population that `values` were drawn from.
pub(super) fn of_mean(values: &[f64], scale: Scale) -> RangeInclusive<f64> {
    // Impossible counts, and benchmarks with more blocks than others, reach beyond the scale.
    let least = values.iter().copied().fold(scale.least, f64::min);
    let most = values.iter().copied().fold(scale.most, f64::max);
    let span = most - least;
    let Some(margin) = students_margin(values).filter(|_| span > 0.0) else {
        return least..=most;
    };
    let (mean, _) = mean_and_deviation(values);
    let share = ((mean - least) / span).clamp(0.0, 1.0);
    let margin = margin / span;

    let candidates = [
        share - margin..=share + margin,
        on_logit_scale(share, margin),
        with_unseen_benchmarks(share, values.len(), scale.has_faults),
    ];
    let low = candidates
        .iter()
        .map(|one| *one.start())
        .fold(1.0, f64::min);
    let high = candidates.iter().map(|one| *one.end()).fold(0.0, f64::max);
    least + span * low.max(0.0)..=least + span * high.min(1.0)
}

/// Half the width of Student's interval, which is exact for bell-shaped scores.
fn students_margin(values: &[f64]) -> Option<f64> {
    let count = values.len() as f64;
    let (_, deviation) = mean_and_deviation(values);
    let student = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
    let quantile = student.inverse_cdf((1.0 + Confidence::LEVEL) / 2.0);
    Some(quantile * deviation? / count.sqrt())
}

/// The same margin by the delta method. Scores near one end of the scale have a long tail towards
/// the other, and this reaches further that way.
fn on_logit_scale(share: f64, margin: f64) -> RangeInclusive<f64> {
    let slope = share * (1.0 - share);
    if slope == 0.0 {
        return share..=share;
    }
    let logit = (share / (1.0 - share)).ln();
    let share_at = |logit: f64| 1.0 / (1.0 + (-logit).exp());
    share_at(logit - margin / slope)..=share_at(logit + margin / slope)
}

/// Allows for a kind of benchmark that the contest happens to lack, which no spread can show. Any
/// tool may fail on such benchmarks, and one that has rare high scores may get full marks.
fn with_unseen_benchmarks(share: f64, count: usize, has_faults: bool) -> RangeInclusive<f64> {
    // A kind that is more common than this is absent from fewer than 5% of contests.
    let unseen = 1.0 - (1.0 - Confidence::LEVEL).powf(1.0 / count as f64);
    let seen = (1.0 - unseen) * share;
    if has_faults || share < LOW_SCORING {
        seen..=seen + unseen
    } else {
        seen..=share
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNIT: Scale = Scale {
        least: 0.0,
        most: 1.0,
        has_faults: false,
    };

    #[test]
    fn the_margin_is_that_of_the_tables_of_t() {
        for (count, quantile) in [(2, 12.7062), (4, 3.1824), (100, 1.9842), (100_000, 1.96)] {
            let values = Vec::from_iter((0..count).map(|n| f64::from(n % 2)));
            let error = 0.5 / f64::from(count - 1).sqrt();
            let found = students_margin(&values).unwrap() / error;
            assert!((found - quantile).abs() < 1e-4, "{found} for {count}");
        }
    }

    #[test]
    fn equal_values_do_not_make_a_mean_certain() {
        // Four draws all miss a kind of benchmark that has this share once in twenty times.
        let unseen = 1.0 - 0.05_f64.powf(0.25);
        let never_scores = of_mean(&[0.0; 4], UNIT);
        assert_eq!(*never_scores.start(), 0.0);
        assert!((never_scores.end() - unseen).abs() < 1e-12);
        let never_fails = of_mean(&[1.0; 4], UNIT);
        assert!((never_fails.start() - (1.0 - unseen)).abs() < 1e-12);
        assert_eq!(*never_fails.end(), 1.0);
    }

    #[test]
    fn an_interval_stays_on_the_scale() {
        assert_eq!(of_mean(&[0.1, 0.9], UNIT), 0.0..=1.0);
    }
}
