//! A whole contest from one file.
//!
//! [`run`] goes through four steps, each a module here:
//!
//! 1. `config` reads the campaign file.
//! 2. `resolve` finds its JDKs, subjects and tools on this machine.
//! 3. `plan` compares those with the results folder, and works out which runs are left.
//! 4. `execute` generates and measures them.

mod audit;
#[doc(hidden)]
pub mod config;
#[doc(hidden)]
pub mod execute;
mod options;
#[doc(hidden)]
pub mod plan;
#[doc(hidden)]
pub mod resolve;
mod run;

#[doc(hidden)]
pub use audit::audit;
pub use options::Options;
pub use run::{Outcome, run};
