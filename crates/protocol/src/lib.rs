//! The runtool protocol of Java test generation contests, for both sides.
//!
//! A harness describes a [`Subject`] to a tool, waits until the tool is ready, and then sets it one
//! [`Challenge`] after another, all in lines of text.
//!
//! - To write a tool, use [`blocking::ToolSide`].
//! - [`harness::Harness`] and [`tool::Tool`] are the state machines. They do no I/O and keep no
//!   time: bytes go in, in any pieces, and events and text to send come out. What they hold is
//!   bounded by [`MAX_LINE_BYTES`] and [`MAX_CLASSPATH_ENTRIES`], whatever arrives.

pub mod blocking;
mod codec;
mod error;
pub mod harness;
mod lines;
mod message;
pub mod tool;

pub use camino::{Utf8Path, Utf8PathBuf};

pub use crate::error::Error;
pub use crate::message::{Challenge, Subject};

/// The most bytes that a line may have before its line feed: as many as a path on Linux.
pub const MAX_LINE_BYTES: usize = 4096;

/// The most entries that either side's class path may have.
pub const MAX_CLASSPATH_ENTRIES: usize = 4096;
