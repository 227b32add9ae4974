//! Runs a process tree under a deadline and limits, and says how it ended and what it used.
//!
//! A *tree* is a program and every process that it starts. Nothing of a tree outlives the program:
//! not after `setsid` or a double fork, and not when the calling process (the *harness*) is killed.
//! The *keeper*, a small process between the harness and the program, sees to that. A
//! [`Containment`] adds a sandbox and limits, with whichever [`Layer`]s the machine has. Linux only.
//!
//! This crate is internal to Tiltyard: its API may change in any release.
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
mod cgroup;
mod command;
mod containment;
mod cores;
mod dir_remover;
mod error;
mod interrupt;
mod keeper;
mod landlock;
mod layer;
mod layers;
mod limits;
mod mask;
mod members;
mod meter;
mod mounts;
mod namespaces;
mod outcome;
mod paths;
mod prepare;
mod probe;
mod proc;
mod process;
pub mod programs;
mod restrictions;
mod seccomp;
mod spawn;
mod start;
mod stopwatch;
mod syscall;
mod system;
mod uncontained;
mod watchdog;

pub use access::Access;
pub use capture::Capture;
pub use command::Command;
pub use containment::Containment;
pub use cores::{CorePool, Cores};
pub use dir_remover::DirRemover;
pub use error::Error;
pub use interrupt::{interrupt_flag, interrupted};
pub use layer::Layer;
pub use layers::Layers;
pub use limits::{Enforcement, Limit, Limits, Mechanism};
pub use mask::Mask;
pub use meter::is_full;
pub use outcome::{Ending, Outcome};
pub use process::{Event, Process};
pub use stopwatch::Stopwatch;
pub use uncontained::{UNCONTAINED_VARIABLE, consent_to_run_uncontained, may_run_uncontained};
