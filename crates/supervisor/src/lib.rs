//! Runs a process tree under a deadline and limits, and says how it ended and what it used.
//!
//! Nothing that the program starts outlives it: not after `setsid` or a double fork, and not when
//! the calling process is killed. A [`Containment`] adds limits, with whichever
//! [`Layer`]s the machine has. Linux only.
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

mod access;
mod active;
mod bubblewrap;
mod capture;
mod census;
mod cgroup;
mod command;
mod confine;
mod containment;
mod cores;
mod enclosure;
mod interrupt;
mod keeper;
mod landlock;
mod layers;
mod limits;
mod mask;
mod meter;
mod mounts;
mod namespaces;
mod outcome;
mod paths;
mod proc;
mod process;
pub mod programs;
mod remover;
mod seccomp;
mod stopwatch;
mod system;
mod uncontained;
mod watchdog;

pub use access::Access;
pub use capture::Capture;
pub use command::Command;
pub use containment::Containment;
pub use cores::{CorePool, Cores};
pub use interrupt::{interrupt_flag, interrupted};
pub use layers::{Layer, Layers};
pub use limits::{Enforcement, Limit, Limits, Means};
pub use mask::Mask;
pub use meter::is_full;
pub use outcome::{Ending, Outcome};
pub use process::{Event, Process};
pub use remover::Remover;
pub use stopwatch::Stopwatch;
pub use uncontained::{UNCONTAINED_VARIABLE, consent_to_run_uncontained, may_run_uncontained};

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
    /// A layer that the machine has could not be set up for this tree.
    #[error(
        "cannot set up the layer {layer}: {problem}; to go without it, name the others in TILTYARD_LAYERS"
    )]
    Layer {
        /// The layer.
        layer: Layer,
        /// What went wrong.
        problem: String,
    },
    /// A name is not that of a layer.
    #[error(
        "`{0}` is no layer; TILTYARD_LAYERS and --layers take keeper, cgroup, bubblewrap, namespaces, landlock and seccomp, between commas"
    )]
    UnknownLayer(String),
    /// No layer stops writes, for this reason.
    #[error(
        "nothing here can keep tools and tests from changing your files: {0}; use a kernel with Landlock, or bubblewrap, or accept the risk with --uncontained"
    )]
    Uncontained(&'static str),
    /// Root has no way through this folder without its privileges.
    #[error(
        "tools and tests run without root's privileges, so they cannot enter {0}; run this as that folder's owner"
    )]
    NeedsPrivileges(camino::Utf8PathBuf),
    /// A metered folder's disk filled up, so what the program did says nothing about it.
    #[error("the disk that holds {0} is full; make room, and the same command goes on from here")]
    FullDisk(camino::Utf8PathBuf),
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
