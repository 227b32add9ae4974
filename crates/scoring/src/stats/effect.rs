//! How large the difference between two samples is.

use std::fmt::{self, Display};

use serde::Serialize;

use super::Undefined;
use super::outcome::check;
use super::ranks::{ranks, wins};

/// Vargha and Delaney's effect size.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// The chance that a value of the first sample beats one of the second, a tie counting half.
    pub a12: f64,
    /// How far that is from one half, in either direction.
    pub magnitude: Magnitude,
}

/// The usual words for |2 × A12 − 1|. A value on a threshold belongs to the larger class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Magnitude {
    /// Below 0.147.
    Negligible,
    /// Below 0.33.
    Small,
    /// Below 0.474.
    Medium,
    /// The rest.
    Large,
}

impl Magnitude {
    /// The word in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Negligible => "negligible",
            Self::Small => "small",
            Self::Medium => "medium",
            Self::Large => "large",
        }
    }
}

impl Display for Magnitude {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Vargha and Delaney's A12 of `x` over `y`, as `VD.A` of R's effsize gives it.
///
/// ```
/// use tiltyard_scoring::stats::{Magnitude, vargha_delaney};
///
/// let effect = vargha_delaney(&[2.0, 3.0], &[1.0, 2.0])?;
/// assert_eq!((effect.a12, effect.magnitude), (0.875, Magnitude::Large));
/// # Ok::<(), tiltyard_scoring::stats::Undefined>(())
/// ```
///
/// # Errors
///
/// Undefined if a sample is empty or a value is not finite.
pub fn vargha_delaney(x: &[f64], y: &[f64]) -> Result<Effect, Undefined> {
    check(x).and(check(y))?;
    let ranks = ranks(&[x, y].concat());
    let a12 = wins(&ranks[..x.len()]) / (x.len() as f64 * y.len() as f64);
    let magnitude = match (2.0 * (a12 - 0.5)).abs() {
        ..0.147 => Magnitude::Negligible,
        0.147..0.33 => Magnitude::Small,
        0.33..0.474 => Magnitude::Medium,
        _ => Magnitude::Large,
    };
    Ok(Effect { a12, magnitude })
}
