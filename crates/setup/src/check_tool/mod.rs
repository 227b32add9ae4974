//! Trying a tool on a built-in class, before any budget is spent.

mod conversation_notes;
mod findings;
mod sample;
mod trial;

pub use findings::Finding;
pub use sample::check;
pub(crate) use sample::{SampleInputs, try_on_sample};
pub use trial::TrialReport;
pub(crate) use trial::{FinishedTrial, Trial, scratch_run};
