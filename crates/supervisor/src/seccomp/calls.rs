//! The system calls that are checked, and where each has its arguments.

use libc::c_long;

/// What seccomp must check, because the other layers let a tree do it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct SeccompChecks {
    /// Change the permissions, owner, times or length of any file.
    pub(crate) attributes: bool,
    /// Signal any process of the user's.
    pub(crate) signals: bool,
    /// Connect to any address.
    pub(crate) network: bool,
    /// Reach the Unix socket of any daemon.
    pub(crate) local_sockets: bool,
}

/// The `AUDIT_ARCH_` number of this processor's native calls.
pub(crate) const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

// These have the same number on every processor, and `libc` lacks some.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

#[derive(Clone, Copy)]
pub(super) enum Call {
    Change(FileArgument),
    /// The places of the old path and the new one.
    Rename(usize, usize),
    /// The first argument is a process, a thread, or a group as `kill` names it.
    Signal,
    SignalByDescriptor,
    /// The place of an address, which its length follows.
    Connect(usize),
    SendMessage,
    SendMessages,
}

/// How a call's first arguments name a file.
#[derive(Clone, Copy)]
pub(super) enum FileArgument {
    Descriptor,
    Path {
        follows_link: bool,
    },
    /// A folder's descriptor and a path, with the place of the `AT_` flags if it has any.
    PathAt {
        flags: Option<usize>,
    },
}

/// The calls to check, each with its number.
pub(super) fn to_check(checks: SeccompChecks) -> Vec<(c_long, Call)> {
    let mut calls = Vec::new();
    if checks.attributes {
        let changes = changes().into_iter();
        calls.extend(changes.map(|(number, file)| (number, Call::Change(file))));
        #[cfg(target_arch = "x86_64")]
        calls.push((libc::SYS_rename, Call::Rename(0, 1)));
        #[cfg(target_arch = "aarch64")]
        calls.push((38, Call::Rename(1, 3)));
    }
    if checks.signals {
        calls.extend([
            (libc::SYS_kill, Call::Signal),
            (libc::SYS_tkill, Call::Signal),
            (libc::SYS_tgkill, Call::Signal),
            (libc::SYS_rt_sigqueueinfo, Call::Signal),
            (libc::SYS_rt_tgsigqueueinfo, Call::Signal),
            (libc::SYS_pidfd_send_signal, Call::SignalByDescriptor),
        ]);
    }
    if checks.network || checks.local_sockets {
        calls.extend([
            (libc::SYS_connect, Call::Connect(1)),
            (libc::SYS_sendto, Call::Connect(4)),
            (libc::SYS_sendmsg, Call::SendMessage),
            (libc::SYS_sendmmsg, Call::SendMessages),
        ]);
    }
    calls
}

fn changes() -> Vec<(c_long, FileArgument)> {
    let path = FileArgument::Path { follows_link: true };
    let link = FileArgument::Path {
        follows_link: false,
    };
    let at = |flags| FileArgument::PathAt { flags };
    let mut calls = vec![
        (libc::SYS_fchmod, FileArgument::Descriptor),
        (libc::SYS_fchown, FileArgument::Descriptor),
        (libc::SYS_fsetxattr, FileArgument::Descriptor),
        (libc::SYS_fremovexattr, FileArgument::Descriptor),
        (libc::SYS_truncate, path),
        (libc::SYS_setxattr, path),
        (libc::SYS_removexattr, path),
        (libc::SYS_lsetxattr, link),
        (libc::SYS_lremovexattr, link),
        (libc::SYS_fchmodat, at(None)),
        (libc::SYS_fchownat, at(Some(4))),
        (libc::SYS_utimensat, at(Some(3))),
        (FCHMODAT2, at(Some(3))),
        (SETXATTRAT, at(Some(2))),
        (REMOVEXATTRAT, at(Some(2))),
        (FILE_SETATTR, at(Some(4))),
    ];
    #[cfg(target_arch = "x86_64")]
    calls.extend([
        (libc::SYS_chmod, path),
        (libc::SYS_chown, path),
        (libc::SYS_utime, path),
        (libc::SYS_utimes, path),
        (libc::SYS_lchown, link),
        (libc::SYS_futimesat, at(None)),
    ]);
    calls
}
