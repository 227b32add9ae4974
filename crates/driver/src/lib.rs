//! Runs test generators under the supervisor.
//!
//! A [`Driver`] knows how to operate one kind of generator: [`Runtool`], [`Commands`] and [`Builtin`]
//! come with this crate. A [`DrivenTool`] is a driver with its [`Tool`]: a folder, a JDK and
//! [`Settings`]. A [`RunScheduler`] decides when each run begins and on which cores, and a
//! [`ToolRunner`] makes it.
//!
//! This crate is internal to Tiltyard. What a driver of your own needs is promised as
//! `tiltyard_contest::driver`.

mod batch;
mod driver;
mod drivers;
mod error;
mod executor;
mod facts;
mod feedback;
mod gpus;
mod job;
mod mutants;
pub mod parallel;
mod ran;
mod runner;
mod scheduler;
mod secrets;
mod settings;
mod task;
mod template;
mod tool;
mod tool_programs;
mod view;

pub use batch::Batch;
pub use driver::{DrivenTool, Driver, Drivers};
pub use drivers::{Builtin, Commands, Operation, Runtool, check_runtool};
pub use error::Error;
pub use executor::suite_of;
pub use job::{Job, LogListener, LogSource};
pub use mutants::write_mutants;
pub use ran::Ran;
pub use runner::ToolRunner;
pub use scheduler::RunScheduler;
pub use secrets::mask_logs;
pub use settings::Settings;
pub use task::{GivenTests, RunResources, Subject, Task};
pub use template::Template;
pub use tiltyard_jvm::TestOutcome as Verdict;
pub use tool::Tool;
