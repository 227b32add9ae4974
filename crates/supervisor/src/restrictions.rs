//! What a process does to itself between `fork` and `exec`. Nothing here may allocate.

#![expect(unsafe_code, reason = "these calls must be async-signal-safe")]

use std::io;
use std::os::fd::{OwnedFd, RawFd};

use rustix::fs::{Mode, OFlags};
use rustix::process::{Resource, Rlimit};

use crate::cgroup::Cgroup;
use crate::namespaces::Namespaces;
use crate::seccomp::Filter;
use crate::syscall::checked;
use crate::{Containment, cores, landlock};

/// A containment, in the form that the program's process can apply.
pub(crate) struct Restrictions {
    cgroup_join_files: Vec<RawFd>,
    cores: Option<libc::cpu_set_t>,
    largest_file: Option<u64>,
    makes_private_files: bool,
    pub(crate) namespaces: Option<Namespaces>,
    pub(crate) drops_privileges: bool,
    pub(crate) landlock: Option<OwnedFd>,
    pub(crate) seccomp: Option<Filter>,
}

impl Restrictions {
    /// Holds only the resource limits. The caller adds the layers that restrict access.
    pub(crate) fn of(containment: &Containment, cgroup: &Cgroup) -> Self {
        Self {
            cgroup_join_files: cgroup.join_files(),
            cores: cores::mask(&containment.cores),
            // One byte more than the disk limit, so that the meter notices a file that stopped here.
            largest_file: containment
                .limits
                .disk_bytes
                .map(|bytes| bytes.saturating_add(1)),
            makes_private_files: containment.makes_private_files,
            namespaces: None,
            drops_privileges: false,
            landlock: None,
            seccomp: None,
        }
    }

    pub(crate) fn apply(&self) -> io::Result<()> {
        for &join_file in &self.cgroup_join_files {
            // SAFETY: one byte of a literal.
            checked(unsafe { libc::write(join_file, c"0".as_ptr().cast(), 1) } as i32)?;
        }
        if let Some(cores) = &self.cores {
            cores::set_affinity(0, cores)?;
        }
        lower_limit(Resource::Core, 0)?;
        if let Some(bytes) = self.largest_file {
            lower_limit(Resource::Fsize, bytes)?;
        }
        // If the machine runs out of memory, the tree should go before the harness.
        let score = c"/proc/self/oom_score_adj";
        if let Ok(score) = rustix::fs::open(score, OFlags::WRONLY, Mode::empty()) {
            let _ = rustix::io::write(score, b"1000");
        }
        self.namespaces.iter().try_for_each(Namespaces::enter)?;
        if self.makes_private_files {
            rustix::process::umask(Mode::RWXG | Mode::RWXO);
        }
        if self.drops_privileges {
            drop_privileges()?;
        }
        self.landlock.iter().try_for_each(landlock::restrict)?;
        self.seccomp.iter().try_for_each(Filter::install)
    }
}

/// A process has every capability in a user namespace that it has entered, and root has them
/// anywhere. With `NO_NEW_PRIVS`, no `exec` gives them back.
fn drop_privileges() -> io::Result<()> {
    const CAPABILITY_VERSION: u32 = 0x2008_0522;
    let mut header = [CAPABILITY_VERSION, 0];
    let none = [0_u32; 6];
    // SAFETY: the arrays have the layout of that version's header and of its two sets.
    unsafe {
        checked(libc::prctl(
            libc::PR_SET_NO_NEW_PRIVS,
            1_u64,
            0_u64,
            0_u64,
            0_u64,
        ))?;
        checked(libc::syscall(libc::SYS_capset, header.as_mut_ptr(), none.as_ptr()) as i32)
    }
}

fn lower_limit(resource: Resource, most: u64) -> io::Result<()> {
    let before = rustix::process::getrlimit(resource).current;
    let limit = Some(before.map_or(most, |before| before.min(most)));
    let limit = Rlimit {
        current: limit,
        maximum: limit,
    };
    Ok(rustix::process::setrlimit(resource, limit)?)
}
