//! The drivers that come with Tiltyard.

mod builtin;
mod commands;
mod runtool;

pub use builtin::Builtin;
pub use commands::{Commands, Operation};
pub use runtool::{Runtool, check_runtool};
