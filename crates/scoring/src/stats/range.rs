//! The studentized range distribution, which statrs lacks.
//!
//! The upper tail is integrated directly, never as one minus the lower, so that tiny p-values
//! keep their digits. Both integrands are smooth and vanish at both ends, and on such functions
//! the plain trapezoid rule converges exponentially.

use std::f64::consts::{SQRT_2, TAU};

use foldhash::HashMap;

use super::Undefined;

/// Beyond this many degrees of freedom, the difference from infinitely many is rounding.
const AS_GOOD_AS_INFINITE: f64 = 1e13;

/// The chance of a range of normal values wider than this is too small for a float.
const WIDEST: f64 = 60.0;

/// The chance that the studentized range of `groups` means exceeds `q`. `df` may be infinite.
///
/// ```
/// use tiltyard_scoring::stats::studentized_range_tail;
///
/// let p = studentized_range_tail(14.0, 7, f64::INFINITY)?;
/// assert_eq!(format!("{p:.6e}"), "8.786033e-22");
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined for fewer than two groups, `df` below 1, or a `q` that is not finite.
pub fn studentized_range_tail(q: f64, groups: usize, df: f64) -> Result<f64, Undefined> {
    if !q.is_finite() {
        return Err(Undefined::NotFinite);
    }
    Ok(StudentizedRange::new(groups, df)?.tail(q))
}

/// The value that the studentized range of `groups` means stays below with the chance `p`, which
/// is met to about 10⁻¹³. `df` may be infinite.
///
/// ```
/// use tiltyard_scoring::stats::studentized_range_quantile;
///
/// let q = studentized_range_quantile(0.95, 3, f64::INFINITY)?;
/// assert_eq!(format!("{q:.6}"), "3.314493");
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined for fewer than two groups, `df` below 1, or a `p` not strictly between 0 and 1.
pub fn studentized_range_quantile(p: f64, groups: usize, df: f64) -> Result<f64, Undefined> {
    StudentizedRange::new(groups, df)?.with_tail(1.0 - p)
}

/// The standard normal distribution function. statrs's is good to ten digits only.
pub(super) fn normal_below(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

/// One distribution, to be asked many times.
pub(super) struct StudentizedRange {
    groups: f64,
    df: f64,
    /// The tail of the plain range at `exp(node × step)`. Every `q` is integrated on these nodes.
    known: HashMap<i64, f64>,
}

impl StudentizedRange {
    pub(super) fn new(groups: usize, df: f64) -> Result<Self, Undefined> {
        if groups < 2 {
            return Err(Undefined::TooFewGroups);
        }
        if df.is_nan() || df < 1.0 {
            return Err(Undefined::OutOfRange);
        }
        Ok(Self {
            groups: groups as f64,
            df,
            known: HashMap::default(),
        })
    }

    /// Averages the tail of the plain range over the logarithm of the estimated deviation.
    pub(super) fn tail(&mut self, q: f64) -> f64 {
        let Self { groups, df, .. } = *self;
        if q <= 0.0 {
            return 1.0;
        }
        if df > AS_GOOD_AS_INFINITE {
            return range_tail(q, groups);
        }
        // Fine enough for the density's peak, the range's drop and the density's steep side.
        let step = (8.0 * df + (groups.ln() / 0.15).powi(2) + 100.0).powf(-0.5);
        let density = |node: i64| {
            let t = node as f64 * step - q.ln();
            (df * (t - (2.0 * t).exp_m1() / 2.0)).exp()
        };
        let node_at = |width: f64| (width.ln() / step).round() as i64;
        let likeliest_width = q / (q / (2.0 * df).sqrt()).hypot(1.0);
        let weighted = sum_outwards(node_at(likeliest_width), |node| {
            let tail = || range_tail((node as f64 * step).exp(), groups);
            density(node) * *self.known.entry(node).or_insert_with(tail)
        });
        (weighted / sum_outwards(node_at(q), density)).min(1.0)
    }

    /// The `q` that has this upper tail, by bisection.
    pub(super) fn with_tail(&mut self, tail: f64) -> Result<f64, Undefined> {
        if !(tail > 0.0 && tail < 1.0) {
            return Err(Undefined::OutOfRange);
        }
        let mut low = 0.0;
        let mut high = 4.0;
        while self.tail(high) > tail {
            low = high;
            high *= 2.0;
        }
        for _ in 0..56 {
            let middle = f64::midpoint(low, high);
            if self.tail(middle) > tail {
                low = middle;
            } else {
                high = middle;
            }
        }
        Ok(high)
    }
}

/// The chance that standard normal values span more than `width`: over each place of the largest,
/// the chance that some other lies further than that below it.
fn range_tail(width: f64, groups: f64) -> f64 {
    if width > WIDEST {
        return 0.0;
    }
    // The chance of a narrower range is less than this power, and here lost in rounding.
    if width.powf(groups - 1.0) < 1e-17 {
        return 1.0;
    }
    let step = 0.3 / (2.0 * groups.ln()).sqrt();
    let first = width / 2.0 - 9.0;
    let others = groups - 1.0;
    let nodes = (0..(22.0 / step) as u32).map(|node| first + f64::from(node) * step);
    let terms = nodes.map(|z| {
        let beyond = normal_below(-z.abs());
        let (below, ln_below) = if z < 0.0 {
            (beyond, beyond.ln())
        } else {
            (1.0 - beyond, (-beyond).ln_1p())
        };
        let far_below = (normal_below(z - width) / below).min(1.0);
        let any_far_below = -(others * (-far_below).ln_1p()).exp_m1();
        (others * ln_below - z * z / 2.0).exp() * any_far_below
    });
    (terms.sum::<f64>() * step * groups / TAU.sqrt()).min(1.0)
}

/// Sums a series that has one hump, from near its top until the terms stop counting.
fn sum_outwards(start: i64, mut term: impl FnMut(i64) -> f64) -> f64 {
    let mut sum = term(start);
    for direction in [-1, 1] {
        for distance in 1.. {
            let next = term(start + direction * distance);
            sum += next;
            if next <= sum * 1e-18 {
                break;
            }
        }
    }
    sum
}
