//! A test description, checked and resolved down to its commands before anything is built.

mod hashes;
mod history;
pub(crate) mod invocation;
mod listing;
mod model;
pub(crate) mod pending;
mod read;
mod task;
mod test;
mod workload;

pub(crate) use self::model::{Build, INPUTS, PlannedEntry, Task, WORK};
pub use self::model::{Options, Plan, STORE};
