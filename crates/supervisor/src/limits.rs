//! How much a tree may use, and the record of how each limit was enforced.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::Display;

use crate::Layer;

/// What a whole tree may use. One that goes beyond a limit is killed. By default there is none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// Resident memory. Address space and cached files do not count.
    pub memory_bytes: Option<u64>,
    /// Processes and threads at one time.
    pub processes: Option<u64>,
    /// Growth of the metered folders. A sparse file counts by its length.
    pub disk_bytes: Option<u64>,
    /// Growth of the number of files and folders in them.
    pub files: Option<u64>,
}

/// One thing that containment restricts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// See [`Limits::memory_bytes`].
    Memory,
    /// Which cores it runs on.
    Cores,
    /// See [`Limits::processes`].
    Processes,
    /// See [`Limits::disk_bytes`].
    Disk,
    /// See [`Limits::files`].
    Files,
    /// No connection but to its own servers.
    Network,
    /// No writing outside its own folders.
    Writes,
    /// No reading but of the system and of what it is given.
    Reads,
    /// No signal to another process than its own.
    Signals,
}

/// How a limit is enforced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mechanism {
    /// The kernel refuses anything beyond it.
    Kernel,
    /// The tree is measured several times a second, and can overshoot in between.
    Polling,
    /// The tree starts on its cores, and leaves them only if it asks to.
    Affinity,
}

/// What a [`crate::Containment`] amounts to on this machine, for the record.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Enforcement {
    /// The layers in use.
    pub layers: Vec<Layer>,
    /// The limits that hold, and how.
    pub enforced: BTreeMap<Limit, Mechanism>,
    /// The limits that were asked for and do not hold.
    pub not_enforced: Vec<Limit>,
}
