//! The report of a contest: who won, how surely, and why.
//!
//! Every number is computed here or in the scoring crate, and templates and scripts only format.
//! The exceptions are `assets/reweigh.js`, which scores the runs again under the sliders, and the
//! differences between two tools that a reader chooses.

mod charts;
mod class;
mod class_code;
mod commands;
mod conditions;
mod faults;
mod grid;
mod headline;
mod html;
mod latex;
mod measures;
mod origin;
mod overlap;
mod pack;
mod report;
mod run_details;
mod script_data;
mod setup;
mod shared_budgets;
mod standings;
mod table;
mod tool_tables;

pub use self::origin::Origin;
pub use self::report::Report;
