//! Contests between test generators: whole [`campaign`]s, and their steps one by one.
//!
//! Each step reads only the files that the step before it wrote, and puts a run's files in place
//! whole or not at all. An interrupted step therefore goes on where it stopped.
//!
//! Only what this documentation shows is promised to keep working: [`campaign::run`] with its
//! [`campaign::Options`], and what a [`driver`] of your own needs. The hidden modules are internal
//! to Tiltyard.

pub mod campaign;
mod error;
#[doc(hidden)]
pub mod steps;

pub use error::Error;
pub use tiltyard_results::{Event, Progress, Summary};

/// What a driver of your own needs. Register it in [`campaign::Options::drivers`].
pub mod driver {
    pub use tiltyard_driver::{Batch, Driver, Drivers, Error, Job, Ran, Subject, Tool, Verdict};
}
