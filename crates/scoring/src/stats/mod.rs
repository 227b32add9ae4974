//! Rank statistics on plain slices, with the conventions of R.
//!
//! | Question | Functions |
//! |---|---|
//! | Two independent samples | [`vargha_delaney`], [`mann_whitney`] |
//! | Two paired samples | [`signed_rank`] |
//! | Several groups, each measured once in every block | [`friedman`], then [`nemenyi`] or [`conover_blocks`]; [`mean_ranks`], [`critical_difference`] |
//! | Several independent groups | [`kruskal_wallis`], then [`conover_groups`] |
//! | Many p-values at once | [`holm`], [`benjamini_hochberg`] |
//! | The studentized range | [`studentized_range_tail`], [`studentized_range_quantile`] |
//!
//! No function panics or returns NaN. Where there is no answer it says why, with [`Undefined`].
//! Values are tied only if they are equal, and the smallest has rank 1.
//!
//! ```
//! use tiltyard_scoring::stats::{Undefined, friedman};
//!
//! assert_eq!(friedman(&[[1.0, 1.0], [4.0, 4.0]]), Err(Undefined::AllTied));
//! ```

mod adjust;
mod blocks;
mod effect;
mod groups;
mod outcome;
mod permutations;
mod post_hoc;
mod range;
mod ranks;
mod sign_flip;
mod wilcoxon;

pub use adjust::{benjamini_hochberg, holm};
pub use blocks::{Nemenyi, conover_blocks, critical_difference, friedman, mean_ranks, nemenyi};
pub use effect::{Effect, Magnitude, vargha_delaney};
pub use groups::{conover_groups, kruskal_wallis};
pub use outcome::{ChiSquared, Undefined};
pub use post_hoc::{Adjustment, Pair};
pub use range::{studentized_range_quantile, studentized_range_tail};
pub(crate) use sign_flip::sign_flip;
pub(crate) use wilcoxon::MannWhitney;
pub use wilcoxon::{Alternative, Method, RankTest, mann_whitney, signed_rank};
