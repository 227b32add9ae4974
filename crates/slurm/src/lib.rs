//! Running a campaign on a Slurm cluster with a shared file system. This crate is internal to
//! Tiltyard, and may change in any release.
//!
//! [`submit`] plans a campaign as a run on one machine does, and hands Slurm the runs that are
//! neither finished nor queued: `workload` lists them, `packing` puts them into job arrays, `draft`
//! writes the scripts and `dispatch` submits them. Each job then calls [`work`]. Nothing here relies
//! on a lock that another machine holds.

mod client;
mod cluster_limits;
mod dispatch;
mod draft;
mod first_job;
mod job;
mod packing;
mod queue;
mod refusal;
mod script;
mod status;
mod submit;
mod suspension;
mod uploader;
mod workload;

pub use dispatch::Submitted;
pub use draft::JobSummary;
pub use job::{JobArguments, ScoringInput, work};
pub use queue::{cancel, refuse_queued, refuse_queued_read_only};
pub use status::{CampaignStatus, ClusterStatus, LostTask, QueuedJob, status};
pub use submit::{SubmitOutcome, submit};
