//! The measuring step: every generated run gets its `metrics/`.

mod audit;
mod batch;
mod generated_run;
mod setup;
mod step;
mod store;
mod warnings;

pub use audit::{Audit, Disagreement, audit, audit_verdicts};
pub(crate) use batch::{MeasureTask, measure_all};
pub use generated_run::GeneratedRun;
pub use setup::{Options, ToolFinder, open_measurer, toolkit};
pub(crate) use step::measure_runs;
pub use step::{measure, with_suites};
