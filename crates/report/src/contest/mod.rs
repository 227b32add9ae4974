//! The report of a contest: who won, how surely, and why.
//!
//! Every number is computed here or in the scoring crate, and templates and scripts only format.
//! The one exception is `assets/reweigh.js`, which scores the runs again under the sliders.

mod charts;
mod class;
mod conditions;
mod faults;
mod grid;
mod headline;
mod html;
mod latex;
mod origin;
mod overlap;
mod report;
mod run_details;
mod script_data;
mod setup;
mod standings;
mod table;
mod tool_tables;

pub use self::origin::Origin;
pub use self::report::Report;
