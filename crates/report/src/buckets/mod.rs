//! The outcome of an experiment on property-based testing: the bucket chart, and who beats whom.

mod chart;
mod experiment;
mod html;
mod text;

pub use self::experiment::{Experiment, Strategy, Workload};
