//! The kernel features that a sandbox is made of.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// One part of a sandbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layer {
    /// A subreaper that ends the tree, with limits by polling. It is always used.
    Keeper,
    /// A cgroup beneath the caller's own.
    Cgroup,
    /// Namespaces for processes, the network and mounts.
    Bubblewrap,
    /// Namespaces for the network and mounts, where there is no bubblewrap.
    Namespaces,
    /// The kernel's rules on the files, sockets and processes that a tree may touch.
    Landlock,
    /// A check of the system calls that none of the other layers covers.
    Seccomp,
}

impl Layer {
    pub(crate) const fn bit(self) -> u8 {
        1 << self as u8
    }
}
