//! One call of a driver's `generate`: the programs that it starts, their clock and their log.

pub(crate) mod api;
mod conversation;
mod lifecycle;
mod processes;
pub(crate) mod run_log;
pub(crate) mod tool_setup;

pub use api::Job;
pub use run_log::{LogListener, LogSource};
