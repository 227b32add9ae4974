//! What can go wrong in the supervisor itself.

use crate::Layer;

/// A failure of the supervisor. Whatever the program does is a [`crate::Ending`] instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program is missing or is not executable.
    #[error("cannot start {program}: {cause}")]
    Unavailable {
        /// The program as it was named.
        program: String,
        /// The system's answer.
        cause: std::io::Error,
    },
    /// A layer that the machine has could not be set up for this tree.
    #[error(
        "cannot set up the layer {layer}: {problem}; to go without it, name the others in TILTYARD_LAYERS"
    )]
    Layer {
        /// The layer.
        layer: Layer,
        /// What went wrong.
        problem: String,
    },
    /// A name is not that of a layer.
    #[error(
        "`{0}` is no layer; TILTYARD_LAYERS and --layers take keeper, cgroup, bubblewrap, namespaces, landlock and seccomp, between commas"
    )]
    UnknownLayer(String),
    /// No layer stops writes. The text says why Landlock cannot be used.
    #[error(
        "nothing here can keep tools and tests from changing your files: {0}; use a kernel with Landlock, or bubblewrap, or accept the risk with --uncontained"
    )]
    Uncontained(&'static str),
    /// The caller is root, and this folder cannot be entered once root's privileges are dropped.
    #[error(
        "tools and tests run without root's privileges, so they cannot enter {0}; run this as that folder's owner"
    )]
    NeedsPrivileges(camino::Utf8PathBuf),
    /// A metered folder's disk filled up, so what the program did says nothing about it.
    #[error("the disk that holds {0} is full; make room, and the same command goes on from here")]
    FullDisk(camino::Utf8PathBuf),
    /// The system refused a pipe, a process or the like.
    #[error("cannot supervise a process: {0}")]
    System(std::io::Error),
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::System(cause)
    }
}

impl From<rustix::io::Errno> for Error {
    fn from(cause: rustix::io::Errno) -> Self {
        Self::System(cause.into())
    }
}
