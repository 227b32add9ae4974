//! What a process does to itself between `fork` and `exec`. Nothing here may allocate.

#![expect(unsafe_code, reason = "these calls must be async-signal-safe")]

use std::ffi::CString;
use std::io;
use std::os::fd::RawFd;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Resource, Rlimit};

use crate::cgroup::Cgroup;
use crate::{Containment, cores};

/// A containment, in the form that the program's process can apply.
#[derive(Clone)]
pub(crate) struct Confines {
    cgroup_doors: Vec<RawFd>,
    cores: Option<libc::cpu_set_t>,
    largest_file: Option<u64>,
    sandboxed: bool,
}

impl Confines {
    pub(crate) fn of(containment: &Containment, cgroup: &Cgroup, sandboxed: bool) -> Self {
        Self {
            cgroup_doors: cgroup.doors(),
            cores: cores::mask(&containment.cores),
            // One more, so that the meter sees a file that met this limit as beyond its own.
            largest_file: containment
                .limits
                .disk_bytes
                .map(|bytes| bytes.saturating_add(1)),
            sandboxed,
        }
    }

    pub(crate) fn apply(&self) -> io::Result<()> {
        for &door in &self.cgroup_doors {
            // SAFETY: one byte of a literal.
            checked(unsafe { libc::write(door, c"0".as_ptr().cast(), 1) } as i32)?;
        }
        if let Some(cores) = &self.cores {
            cores::set_affinity(0, cores)?;
        }
        lower(Resource::Core, 0)?;
        if let Some(bytes) = self.largest_file {
            lower(Resource::Fsize, bytes)?;
        }
        // If the machine runs out of memory, the tree should go before the harness.
        let score = c"/proc/self/oom_score_adj";
        if let Ok(score) = rustix::fs::open(score, OFlags::WRONLY, Mode::empty()) {
            let _ = rustix::io::write(score, b"1000");
        }
        if self.sandboxed {
            // Joining a user namespace gave us every capability in it, and root would keep them.
            // SAFETY: plain system calls. The loop ends at the first capability that does not exist.
            unsafe {
                checked(libc::prctl(
                    libc::PR_SET_NO_NEW_PRIVS,
                    1_u64,
                    0_u64,
                    0_u64,
                    0_u64,
                ))?;
                let mut capability: libc::c_ulong = 0;
                while libc::prctl(libc::PR_CAPBSET_READ, capability) >= 0 {
                    checked(libc::prctl(libc::PR_CAPBSET_DROP, capability))?;
                    capability += 1;
                }
            }
        }
        Ok(())
    }
}

/// The working directory can only be entered once the mounts are the sandbox's.
pub(crate) fn enter(dir: Option<&CString>) -> io::Result<()> {
    Ok(dir.map_or(Ok(()), |dir| rustix::process::chdir(dir.as_c_str()))?)
}

pub(crate) fn checked(result: i32) -> io::Result<()> {
    if result < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

fn lower(resource: Resource, most: u64) -> io::Result<()> {
    let before = rustix::process::getrlimit(resource).current;
    let limit = Some(before.map_or(most, |before| before.min(most)));
    let limit = Rlimit {
        current: limit,
        maximum: limit,
    };
    Ok(rustix::process::setrlimit(resource, limit)?)
}
