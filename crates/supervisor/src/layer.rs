//! The kernel features that a sandbox is made of.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One part of a sandbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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
    pub(crate) const ALL: [Self; 6] = [
        Self::Keeper,
        Self::Cgroup,
        Self::Bubblewrap,
        Self::Namespaces,
        Self::Landlock,
        Self::Seccomp,
    ];

    pub(crate) const fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Keeper => "keeper",
            Self::Cgroup => "cgroup",
            Self::Bubblewrap => "bubblewrap",
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Seccomp => "seccomp",
        })
    }
}
