//! Runs a process tree under a deadline, and says how it ended and what it used.
//!
//! Nothing that the program starts outlives it: not after `setsid` or a double fork, and not when
//! the calling process is killed. Linux only.
//!
//! ```
//! use std::time::Duration;
//! use tiltyard_supervisor::{Command, Ending};
//!
//! let outcome = Command::new("sleep").arg("60").run(Duration::from_millis(100))?;
//! assert!(matches!(outcome.ending, Ending::OverBudget { .. }));
//! # Ok::<(), tiltyard_supervisor::Error>(())
//! ```

#[cfg(not(target_os = "linux"))]
compile_error!("Tiltyard needs Linux: it follows process trees with a subreaper and /proc");

mod capture;
mod command;
mod interrupt;
mod keeper;
mod outcome;
mod proc;
mod process;
mod stopwatch;

pub use capture::Capture;
pub use command::Command;
pub use interrupt::{interrupt_flag, interrupted};
pub use outcome::{Ending, Outcome};
pub use process::{Event, Process};
pub use stopwatch::Stopwatch;

/// A failure of the supervisor. Whatever the program does is an [`Ending`] instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program is missing or is not executable.
    #[error("cannot start {program}: {cause}")]
    Unavailable {
        /// The program as it was named.
        program: String,
        /// The system's answer.
        cause: std::io::Error,
    },
    /// The system refused a pipe, a process or the like.
    #[error("cannot supervise a process: {0}")]
    System(std::io::Error),
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::System(cause)
    }
}

impl From<rustix::io::Errno> for Error {
    fn from(cause: rustix::io::Errno) -> Self {
        Self::System(cause.into())
    }
}
