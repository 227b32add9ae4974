//! How a process tree ended and what it used.

use std::fmt;
use std::time::Duration;

use crate::{Capture, Limit};

/// Why a process tree ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The program exited by itself with this status.
    Exited(i32),
    /// A signal that the supervisor did not send ended the program.
    Signaled(i32),
    /// It was stopped at its deadline.
    OverBudget {
        /// The time since its start.
        after: Duration,
    },
    /// It went beyond one of its [`crate::Limits`], and was killed unless it had ended already.
    OverLimit(Limit),
    /// It was stopped because the caller had no more use for it.
    Stopped,
    /// It was stopped because of [`crate::interrupted`].
    Interrupted,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exited with status {status}"),
            Self::Signaled(signal) => write!(f, "was ended by signal {signal}"),
            Self::OverBudget { after } => write!(f, "was stopped after {after:.1?}"),
            Self::OverLimit(limit) => write!(f, "went beyond its limit on {limit}"),
            Self::Stopped => f.write_str("was stopped"),
            Self::Interrupted => f.write_str("was interrupted"),
        }
    }
}

/// How a tree ended and what it used. None of its processes is running any more.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outcome {
    /// Why it ended.
    pub ending: Ending,
    /// User and system time of the whole tree; `None` if it had no cgroup and its keeper was killed.
    pub cpu: Option<Duration>,
    /// The larger of the biggest process's peak and the sampled sum of resident memory, in bytes;
    /// `None` if the tree was too small and too short-lived for either to be known.
    pub peak_memory: Option<u64>,
    /// What it wrote outside the conversation.
    pub output: Capture,
}
