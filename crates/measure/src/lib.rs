//! `tiltyard measure`: tests against a class, a package or a whole project, without a contest. This
//! crate is internal to Tiltyard, and may change in any release.
//!
//! [`measure`] finds the `units` of code and tests, chooses their `classes`, and measures each unit
//! whose `inputs` have changed since the last call.

mod classes;
mod inputs;
mod request;
mod run;
mod staging;
mod units;

pub use request::Request;
pub use run::{Outcome, measure};
