//! Reserving CPU cores, so that no two harnesses on a machine use the same one.

#![expect(unsafe_code, reason = "affinity masks have no safe interface here")]

use std::io::{self, ErrorKind};
use std::mem::zeroed;
use std::num::NonZeroUsize;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::Error;
use crate::syscall::checked;

/// The cores that this process may use.
#[derive(Debug)]
pub struct CorePool {
    /// Each with its rank among the hardware threads of one physical core.
    cores: Vec<(usize, usize)>,
    /// Counts the cores handed out while none was free, to share them round robin.
    shared_so_far: AtomicUsize,
    claiming: Mutex<()>,
}

/// Some cores, which no other claim gets until this is dropped.
#[derive(Debug)]
pub struct Cores {
    numbers: Vec<usize>,
    /// Abstract socket names: common to all users, and freed however their holder ends.
    claims: Vec<UnixDatagram>,
}

impl CorePool {
    /// The cores of the calling thread.
    pub fn new() -> Result<Self, Error> {
        let allowed = affinity(0)?;
        // SAFETY: the index is within the set.
        let has = |&core: &usize| unsafe { libc::CPU_ISSET(core, &allowed) };
        let cores = (0..libc::CPU_SETSIZE as usize).filter(has);
        Ok(Self {
            cores: cores.map(|core| (core, sibling_rank(core))).collect(),
            shared_so_far: AtomicUsize::new(0),
            claiming: Mutex::new(()),
        })
    }

    /// How many can be busy at once, which a container's quota may make fewer than there are.
    pub fn capacity(&self) -> usize {
        let quota = std::thread::available_parallelism().map_or(usize::MAX, NonZeroUsize::get);
        self.cores.len().min(quota)
    }

    /// Claims `count` cores, or none if fewer are free.
    pub fn claim(&self, count: NonZeroUsize) -> Result<Option<Cores>, Error> {
        let cores = self.claim_free(count.get())?;
        Ok((cores.numbers.len() == count.get()).then_some(cores))
    }

    /// Claims what is free, and makes up `count` with cores that others have.
    pub fn share(&self, count: NonZeroUsize) -> Result<Cores, Error> {
        let mut cores = self.claim_free(count.get())?;
        while cores.numbers.len() < count.get().min(self.cores.len()) {
            let (core, _) =
                self.cores[self.shared_so_far.fetch_add(1, Ordering::Relaxed) % self.cores.len()];
            if !cores.numbers.contains(&core) {
                cores.numbers.push(core);
            }
        }
        cores.numbers.sort_unstable();
        Ok(cores)
    }

    /// Claims up to `count` cores that nobody else holds.
    fn claim_free(&self, count: usize) -> io::Result<Cores> {
        let _lock = self.claiming.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: no arguments. The scheduler has put us where there is room, so start there.
        let here = usize::try_from(unsafe { libc::sched_getcpu() }).unwrap_or(0);
        let mut order = self.cores.clone();
        order.sort_by_key(|&(core, rank)| (rank, core.wrapping_sub(here)));
        let mut numbers = Vec::new();
        let mut claims = Vec::new();
        for (core, _) in order {
            if numbers.len() == count {
                break;
            }
            let name = SocketAddr::from_abstract_name(format!("tiltyard-core-{core}"))?;
            match UnixDatagram::bind_addr(&name) {
                Err(cause) if cause.kind() == ErrorKind::AddrInUse => continue,
                claim => claims.push(claim?),
            }
            numbers.push(core);
        }
        numbers.sort_unstable();
        Ok(Cores { numbers, claims })
    }
}

impl Cores {
    /// The kernel's numbers for them.
    pub fn numbers(&self) -> &[usize] {
        &self.numbers
    }

    /// Whether another claim had any of them first.
    pub fn are_shared(&self) -> bool {
        self.claims.len() < self.numbers.len()
    }

    /// Does `work` on these cores, so that it takes no time from the holders of others.
    pub fn confine<T>(&self, work: impl FnOnce() -> T) -> T {
        let _pinned = PinnedThread::to(&self.numbers);
        work()
    }
}

/// Keeps the thread that made it on some cores.
#[derive(Debug)]
pub(crate) struct PinnedThread {
    thread: i32,
    before: libc::cpu_set_t,
}

impl PinnedThread {
    pub(crate) fn to(cores: &[usize]) -> Option<Self> {
        // SAFETY: no arguments.
        let thread = unsafe { libc::gettid() };
        let before = affinity(thread).ok()?;
        set_affinity(thread, &mask(cores)?).ok()?;
        Some(Self { thread, before })
    }
}

impl Drop for PinnedThread {
    fn drop(&mut self) {
        let _ = set_affinity(self.thread, &self.before);
    }
}

/// The affinity mask of `cores`. `None` if the list is empty, which allows any core.
pub(crate) fn mask(cores: &[usize]) -> Option<libc::cpu_set_t> {
    // SAFETY: zeroes are an empty set, and each index is within it.
    unsafe {
        let mut mask = zeroed();
        for &core in cores
            .iter()
            .filter(|&&core| core < libc::CPU_SETSIZE as usize)
        {
            libc::CPU_SET(core, &mut mask);
        }
        (!cores.is_empty()).then_some(mask)
    }
}

/// Safe to call between `fork` and `exec`.
pub(crate) fn set_affinity(thread: i32, mask: &libc::cpu_set_t) -> io::Result<()> {
    // SAFETY: the size is that of the mask.
    checked(unsafe { libc::sched_setaffinity(thread, size_of_val(mask), mask) })
}

fn affinity(thread: i32) -> io::Result<libc::cpu_set_t> {
    // SAFETY: zeroes are an empty set, and the size is its own.
    unsafe {
        let mut mask = zeroed();
        checked(libc::sched_getaffinity(
            thread,
            size_of_val(&mask),
            &mut mask,
        ))?;
        Ok(mask)
    }
}

/// 0 for the first hardware thread of a physical core. Two runs on one slow each other down.
fn sibling_rank(core: usize) -> usize {
    let path = format!("/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list");
    let siblings = std::fs::read_to_string(path).unwrap_or_default();
    let first = siblings.trim().split([',', '-']).next();
    let first = first.and_then(|first| first.parse::<usize>().ok());
    usize::from(first.is_some_and(|first| first != core))
}
