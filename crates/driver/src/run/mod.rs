//! Making runs: a private view of the tool's folder, its driver against the clock, and keeping
//! what it left.

mod account;
mod classpath;
mod conversation;
mod entrant;
mod folder;
mod harvest;
mod inputs;
mod job;
mod keeping;
mod original;
mod refused;
mod task;
mod usage;
mod view;

pub use self::account::{Listener, Voice};
pub(crate) use self::classpath::spare;
pub use self::entrant::Entrant;
pub use self::job::Job;
pub use self::task::{Source, Subject, Task, Turn};
