//! `$TILTYARD_FEEDBACK`: a command with which a tool measures its tests while it generates.
//!
//! The command is `command.sh`, in the tool's temporary folder. It copies the tests beside itself
//! and writes the name of the copy into a pipe. A thread of ours, on the run's cores, measures the
//! copy and answers through another pipe.

mod reply;
mod server;

pub(crate) use server::{Feedback, FeedbackUse};
