//! `tiltyard check`: trying all of a campaign before any budget is spent.

mod estimate;
mod faults;
mod trials;
mod whole;

pub use estimate::Estimate;
pub use whole::{CheckedCampaign, check};
