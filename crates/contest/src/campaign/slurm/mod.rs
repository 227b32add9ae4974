//! Running a campaign on a Slurm cluster with a shared file system.
//!
//! [`submit`] hands Slurm the runs that are neither finished nor queued, and each job calls
//! [`work`]. Nothing here relies on a lock that another machine holds.

mod client;
mod courier;
mod dispatch;
mod draft;
mod job;
mod layout;
mod limits;
mod load;
mod queue;
mod script;
mod submission;
mod submit;
mod vigil;
mod watch;

pub(crate) use self::client::find_sbatch;
pub(super) use self::courier::Courier;
pub use self::job::{Conclusion, Ticket, work};
pub(super) use self::queue::Queue;
pub use self::queue::cancel;
pub(super) use self::submission::{FOLDER, hide_env_in_plans};
pub use self::submit::{Handover, Request, Sent, Submitted, submit};
pub(super) use self::watch::watch;
pub use self::watch::{Jobs, Lost, Queued};
