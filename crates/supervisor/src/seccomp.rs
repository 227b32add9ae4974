//! Checking the system calls that no other layer covers.
//!
//! A filter cannot read a path or an address, so the kernel holds such a call until a thread of
//! ours has judged it. That stops a program that goes astray. One that changes the arguments from
//! another thread in that moment gets through.

mod attach;
mod calls;
mod files;
mod filter;
mod guard;
mod listener;
mod signals;
mod sockets;

use std::collections::BTreeMap;
use std::io;
use std::os::unix::net::UnixDatagram;
use std::sync::LazyLock;

use camino::Utf8PathBuf;

pub(crate) use self::attach::{ATTACH_DIR, AttachSockets};
pub(crate) use self::filter::Filter;
pub(crate) use self::guard::Guard;
use crate::active::Active;
use crate::mounts::Mount;
use crate::{Access, command};

/// What a tree could do in spite of its other layers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Gaps {
    /// Change the permissions, owner, times or length of any file.
    pub(crate) attributes: bool,
    pub(crate) signals: bool,
    pub(crate) network: bool,
    /// Reach the Unix socket of any daemon.
    pub(crate) local_sockets: bool,
}

pub(crate) fn obstacle() -> Option<&'static str> {
    static PROBLEM: LazyLock<Option<String>> = LazyLock::new(|| {
        let yama = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope");
        let most = if rustix::process::geteuid().is_root() {
            2
        } else {
            1
        };
        let scope = yama.ok().and_then(|text| text.trim().parse::<u8>().ok());
        let problem = if calls::ARCHITECTURE.is_none() {
            "it is written for x86-64 and AArch64".into()
        } else if scope > Some(most) {
            "kernel.yama.ptrace_scope keeps us from reading a call's arguments".into()
        } else {
            let gaps = Gaps {
                signals: true,
                ..Gaps::default()
            };
            let active = Active {
                seccomp: Some(gaps),
                ..Active::default()
            };
            command::try_out(active).err()?
        };
        Some(format!("seccomp does not work here ({problem})"))
    });
    PROBLEM.as_deref()
}

/// The filter for the program's process, and the guard that answers it.
pub(crate) fn prepare(
    gaps: Gaps,
    access: Access,
    mounts: BTreeMap<Utf8PathBuf, Mount>,
) -> io::Result<(Filter, Guard)> {
    let (ours, theirs) = UnixDatagram::pair()?;
    let guard = Guard {
        handover: ours,
        gaps,
        access,
        mounts,
    };
    Ok((Filter::new(gaps, theirs), guard))
}
