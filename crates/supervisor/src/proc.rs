//! The process table, read from `/proc`.

use std::ffi::CStr;
use std::io::Write;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::fs::{Mode, OFlags, RawDir};
use rustix::process::{Pid, Signal};

const FLAGS: OFlags = OFlags::RDONLY.union(OFlags::CLOEXEC);

/// The fields of `/proc/PID/stat` that we use.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ProcessStat {
    pub(crate) pid: i32,
    pub(crate) parent: i32,
    /// CPU time, its own and that of the children it has reaped.
    pub(crate) ticks: u64,
    pub(crate) threads: u64,
    pub(crate) started: u64,
    pub(crate) resident_pages: u64,
}

/// A process that has been seen and not yet read.
pub(crate) struct ListedProcess<'a> {
    root: BorrowedFd<'a>,
    pub(crate) pid: i32,
    /// Differs when the id is given to another process.
    pub(crate) inode: u64,
}

impl ListedProcess<'_> {
    pub(crate) fn read(&self) -> Option<ProcessStat> {
        let mut path = [0; 32];
        write!(&mut path[..], "{}/stat", self.pid).ok()?;
        let path = CStr::from_bytes_until_nul(&path).ok()?;
        let file = rustix::fs::openat(self.root, path, FLAGS, Mode::empty()).ok()?;
        let mut stat = [0; 1024];
        let length = rustix::io::read(&file, &mut stat).ok()?;
        parse(self.pid, &stat[..length])
    }
}

/// Visits every process. The keeper calls this after a fork, so it must not allocate.
pub(crate) fn each(mut visit: impl FnMut(ListedProcess<'_>)) {
    let Ok(root) = rustix::fs::open(c"/proc", FLAGS, Mode::empty()) else {
        return;
    };
    let mut buffer = [MaybeUninit::uninit(); 8192];
    let mut entries = RawDir::new(&root, &mut buffer);
    while let Some(Ok(entry)) = entries.next() {
        let name = entry.file_name().to_str().unwrap_or_default();
        if let Ok(pid) = name.parse() {
            visit(ListedProcess {
                root: root.as_fd(),
                pid,
                inode: entry.ino(),
            });
        }
    }
}

fn parse(pid: i32, stat: &[u8]) -> Option<ProcessStat> {
    // The name in brackets is the process's own choice, and may hold anything.
    let name_end = stat.iter().rposition(|&byte| byte == b')')?;
    let mut fields = str::from_utf8(&stat[name_end + 1..])
        .ok()?
        .split_ascii_whitespace();
    let mut after = |skipped| fields.nth(skipped)?.parse::<u64>().ok();
    Some(ProcessStat {
        pid,
        parent: after(1)? as i32,
        ticks: after(9)? + after(0)? + after(0)? + after(0)?,
        threads: after(2)?,
        started: after(1)?,
        resident_pages: after(1)?,
    })
}

/// A process's share of the memory that no file on a disk stands behind, in bytes.
pub(crate) fn own_memory(pid: i32) -> Option<u64> {
    let rollup = std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    let bytes = |key| {
        let value = rollup.lines().find_map(|line| line.strip_prefix(key))?;
        Some(value.trim_end_matches("kB").trim().parse::<u64>().ok()? * 1024)
    };
    Some(bytes("Pss_Anon:")? + bytes("Pss_Shmem:")? + bytes("SwapPss:")?)
}

/// The unit in which the kernel reports processor time.
pub(crate) fn tick() -> Duration {
    Duration::from_secs(1) / rustix::param::clock_ticks_per_second() as u32
}

/// The CPU time of a process and of the children that it has reaped.
pub(crate) fn processor_time(pid: i32) -> Option<Duration> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    Some(tick() * u32::try_from(parse(pid, &stat)?.ticks).ok()?)
}

/// The id by which a process knows itself, which differs inside a sandbox.
pub(crate) fn own_id(pid: i32) -> Option<i32> {
    let status = std::fs::read(format!("/proc/{pid}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let ids = status.lines().find_map(|it| it.strip_prefix("NSpid:"))?;
    ids.split_whitespace().last()?.parse().ok()
}

/// Whether two thread ids belong to one process.
pub(crate) fn is_same_process(thread: i32, other: i32) -> bool {
    std::path::Path::new(&format!("/proc/{thread}/task/{other}")).exists()
}

/// Signals a process, which may have gone.
pub(crate) fn signal(pid: i32, signal: Signal) {
    if let Some(pid) = Pid::from_raw(pid) {
        let _ = rustix::process::kill_process(pid, signal);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_forge_the_parent() {
        let stat = b"7 (a) S 1 \xff) R 42 7 7 0 -1 0 0 0 0 0 1 2 4 8 20 0 3 0 5 4096 13 0";
        let entry = super::parse(7, stat).unwrap();
        assert_eq!((entry.parent, entry.resident_pages), (42, 13));
        assert_eq!((entry.ticks, entry.threads, entry.started), (15, 3, 5));
    }
}
