//! Making runs: calling the tool's driver, and storing what it left as finished runs.

mod publish;
mod refused;
mod tool_runner;

pub use tool_runner::ToolRunner;
