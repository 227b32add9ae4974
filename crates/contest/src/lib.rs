//! The steps of a contest between test generators.
//!
//! Each step reads only the files that the step before it wrote, and puts a run's files in place
//! whole or not at all. An interrupted step therefore goes on where it stopped.

mod aside;
pub mod benchmarks;
pub mod campaign;
pub mod check;
pub mod chores;
pub mod compute;
pub mod demo;
pub mod doctor;
mod error;
pub mod generate;
pub mod matrix;
pub mod merge;
pub mod outputs;
mod progress;
mod results;
pub mod templates;

pub use error::Error;
pub use progress::{Summary, each};
use tiltyard_driver::Staging;
pub use tiltyard_driver::{self as driver, Event, Progress};
use tiltyard_files as files;
