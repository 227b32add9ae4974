//! The results folder, which is Tiltyard's whole state: its [`layout`], and one type for each record
//! in it. This crate starts no process. It is internal to Tiltyard, and may change in any release.
//!
//! ```text
//! OUT/manifest.json                  Manifest
//! OUT/invocation.json                Invocation
//! OUT/.slurm/N/plan.json             submission::SubmissionPlan
//! OUT/results_TOOL_BUDGET/           ResultsDir
//!     BENCHMARK_RUN/                 RunDir
//!         generation.json            Generation
//!         tool.json                  ToolIdentity
//!         parts.json                 CombinedFrom
//!         metrics/metrics.json       metrics::Metrics
//!         metrics/mutants.csv        metrics::MutantRow
//!         metrics/tests.json         metrics::TestRecord
//!         metrics/added.json         metrics::Added
//! ```

pub mod aside;
mod event;
pub mod facts;
mod fingerprint;
mod folders;
mod generation;
mod inventory;
mod invocation;
pub mod kept_inputs;
pub mod layout;
mod lock;
mod manifest;
pub mod measured;
pub mod merge;
pub mod metrics;
pub mod outputs;
mod provenance;
mod redo;
mod staging;
pub mod status;
pub mod submission;

pub use event::{Event, Progress, Summary};
pub use facts::Facts;
pub use fingerprint::{Fingerprints, is_code};
pub use folders::{ResultsDir, RunDir};
pub use generation::{
    Conditions, Ending, FEEDBACK_CALLS, Generation, Given, JugeTiming, Late, ViewKind, node,
};
pub use inventory::{Inventory, MetricsState, StoredRun};
pub use invocation::Invocation;
pub use lock::OutputLock;
pub use manifest::Manifest;
pub use provenance::{CombinedFrom, ToolIdentity};
pub use redo::RedoPattern;
pub use staging::StagingDir;
pub use tiltyard_files::Error;
