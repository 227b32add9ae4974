//! Forks a JVM with all its threads. It is the native half of `Fork.java`, for x86-64 Linux.
//!
//! `fork` copies only the calling thread. So every other thread is first stopped in a signal
//! handler, where the kernel has saved its registers on its own stack. The child then starts one new
//! thread on each of those stacks, which returns from the signal as if nothing had happened.
//!
//! A stopped thread may hold any lock, so this uses neither the C library nor the heap.
//! `build.rs` compiles it, and the harness carries it to the JVM.

#![no_std]

use core::arch::{asm, naked_asm};
use core::ptr;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

// What `fork` returns in place of a wait status. `Fork.java` has the same numbers.
const IN_CHILD: i32 = -1;
const THREADS_DO_NOT_STOP: i32 = -2;
const SHARES_A_DESCRIPTOR: i32 = -3;
const SHARES_MEMORY: i32 = -4;
const HAS_CHILDREN: i32 = -5;
const KERNEL_REFUSES: i32 = -6;
/// Added to the wait status if the child left processes behind.
const LEFT_PROCESSES: i32 = 1 << 16;

const MOST_THREADS: usize = 256;
const MOST_DESCRIPTORS: usize = 4096;
/// A real-time signal that neither the JVM nor the C library uses.
const STOP_SIGNAL: usize = 39;
/// How many pauses of 0.1 ms to wait for the other threads to stop.
const MOST_PAUSES: usize = 50_000;

mod call {
    pub const READ: usize = 0;
    pub const OPEN: usize = 2;
    pub const CLOSE: usize = 3;
    pub const FSTAT: usize = 5;
    pub const LSEEK: usize = 8;
    pub const SIGACTION: usize = 13;
    pub const SIGRETURN: usize = 15;
    pub const GETPID: usize = 39;
    pub const CLONE: usize = 56;
    pub const WAIT4: usize = 61;
    pub const FCNTL: usize = 72;
    pub const PRCTL: usize = 157;
    pub const ARCH_PRCTL: usize = 158;
    pub const GETTID: usize = 186;
    pub const FUTEX: usize = 202;
    pub const GETDENTS: usize = 217;
    pub const EXIT_GROUP: usize = 231;
    pub const TGKILL: usize = 234;
    pub const WAITID: usize = 247;
}

/// What it takes to start a stopped thread again in the child.
struct StoppedThread {
    id: AtomicUsize,
    /// The registers that the kernel saved for the signal.
    context: AtomicUsize,
    thread_pointer: AtomicUsize,
    /// Where the C library keeps the thread's id, and `pthread_join` waits for it to be cleared.
    id_address: AtomicUsize,
}

static THREADS: [StoppedThread; MOST_THREADS] = [const {
    StoppedThread {
        id: AtomicUsize::new(0),
        context: AtomicUsize::new(0),
        thread_pointer: AtomicUsize::new(0),
        id_address: AtomicUsize::new(0),
    }
}; MOST_THREADS];
/// How many of `THREADS` belong to threads that were signalled.
static SIGNALLED: AtomicUsize = AtomicUsize::new(0);
/// How many of those have yet to stop.
static AWAITED: AtomicU32 = AtomicU32::new(0);
/// Odd while threads are to stay stopped.
static ROUND: AtomicU32 = AtomicU32::new(0);

/// By descriptor, the inodes that were open before the first fork, and so before any test ran.
static OWN_INODES: [AtomicUsize; MOST_DESCRIPTORS] =
    [const { AtomicUsize::new(0) }; MOST_DESCRIPTORS];
static HAS_FORKED: AtomicBool = AtomicBool::new(false);
/// By descriptor, one more than its offset in a file; else 0.
static OFFSETS: [AtomicUsize; MOST_DESCRIPTORS] = [const { AtomicUsize::new(0) }; MOST_DESCRIPTORS];

/// Returns `IN_CHILD` in the child. The parent stands still until the child has ended, and then
/// gets its wait status.
#[unsafe(no_mangle)]
pub extern "C" fn Java_tiltyard_fast_Fork_forkAndWait() -> i32 {
    ROUND.fetch_add(1, SeqCst);
    let result = stop_other_threads().and_then(|()| fork_and_wait());
    ROUND.fetch_add(1, SeqCst);
    wake(&ROUND);
    result.unwrap_or_else(|refusal| refusal)
}

/// The id of this process. The JDK remembers the parent's.
#[unsafe(no_mangle)]
pub extern "C" fn Java_tiltyard_fast_Fork_processId() -> i32 {
    plain_syscall(call::GETPID, [0; 2]) as i32
}

/// Ends this process at once, whatever a security manager would say.
#[unsafe(no_mangle)]
pub extern "C" fn Java_tiltyard_fast_Fork_exit() {
    plain_syscall(call::EXIT_GROUP, [0; 2]);
}

fn fork_and_wait() -> Result<i32, i32> {
    const CHILD_SETTID_CLEARTID_SIGCHLD: usize = 0x0120_0011;
    const SET_CHILD_SUBREAPER: usize = 36;
    const INTERRUPTED: isize = -4;
    if has_children() {
        return Err(HAS_CHILDREN);
    }
    let descriptors = note_offsets()?;
    if HAS_FORKED.swap(true, SeqCst) && has_shared_memory()? {
        return Err(SHARES_MEMORY);
    }
    let id_address = id_address().ok_or(KERNEL_REFUSES)?;
    // What the child's processes leave behind then comes to us, and is seen.
    plain_syscall(call::PRCTL, [SET_CHILD_SUBREAPER, 1]);
    // SAFETY: the child gets a copy of all memory, and the kernel writes only its thread id there.
    let child = unsafe {
        syscall(
            call::CLONE,
            [CHILD_SETTID_CLEARTID_SIGCHLD, 0, 0, id_address],
        )
    };
    if child < 0 {
        return Err(KERNEL_REFUSES);
    }
    if child == 0 {
        plain_syscall(call::PRCTL, [SET_CHILD_SUBREAPER, 1]);
        signalled().iter().for_each(restart);
        return Ok(IN_CHILD);
    }
    let mut status = 0_i32;
    let arguments = [child as usize, address(&mut status), 0, 0];
    // SAFETY: the kernel writes one `i32`.
    while unsafe { syscall(call::WAIT4, arguments) } == INTERRUPTED {}
    restore_offsets(descriptors);
    Ok(status | if has_children() { LEFT_PROCESSES } else { 0 })
}

fn signalled() -> &'static [StoppedThread] {
    THREADS.get(..SIGNALLED.load(SeqCst)).unwrap_or_default()
}

/// Threads start and end meanwhile, so it looks again until every one that is listed has stopped.
fn stop_other_threads() -> Result<(), i32> {
    const SIGINFO_RESTORER_RESTART: usize = 0x1400_0004;
    let handler = stay_stopped as *const () as usize;
    let restorer = return_from_signal as *const () as usize;
    let mut action = [handler, SIGINFO_RESTORER_RESTART, restorer, usize::MAX];
    // SAFETY: `action` is the kernel's `struct sigaction`, and both functions live for ever.
    unsafe { syscall(call::SIGACTION, [STOP_SIGNAL, address(&mut action), 0, 8]) };
    let process = plain_syscall(call::GETPID, [0; 2]) as usize;
    let own = plain_syscall(call::GETTID, [0; 2]) as usize;
    SIGNALLED.store(0, SeqCst);
    AWAITED.store(0, SeqCst);
    for _ in 0..MOST_PAUSES {
        let stopped_before = count_stopped();
        let mut listed = 0;
        each_numbered_entry(c"/proc/self/task", |id, _| {
            if id == own {
                return Ok(());
            }
            listed += 1;
            if signalled().iter().all(|known| known.id.load(SeqCst) != id) {
                let thread = THREADS.get(signalled().len()).ok_or(THREADS_DO_NOT_STOP)?;
                thread.id.store(id, SeqCst);
                thread.context.store(0, SeqCst);
                SIGNALLED.fetch_add(1, SeqCst);
                AWAITED.fetch_add(1, SeqCst);
                plain_syscall(call::TGKILL, [process, id, STOP_SIGNAL]);
            }
            Ok(())
        })?;
        // The listing can skip a thread while another one ends, but the kernel's count cannot.
        if listed == stopped_before && count_threads() == listed + 1 {
            return Ok(());
        }
        let awaited = AWAITED.load(SeqCst);
        if awaited > 0 {
            wait(&AWAITED, awaited, Some([0, 100_000]));
        }
    }
    Err(THREADS_DO_NOT_STOP)
}

fn count_stopped() -> usize {
    let has_stopped = |thread: &&StoppedThread| thread.context.load(SeqCst) != 0;
    signalled().iter().filter(has_stopped).count()
}

/// The folder has a link for each thread, and two of its own.
fn count_threads() -> usize {
    let folder = open(c"/proc/self/task").ok();
    folder.map_or(0, |folder| status_of(folder.0).links.saturating_sub(2))
}

/// The handler of `STOP_SIGNAL`.
extern "C" fn stay_stopped(_signal: i32, _info: usize, context: usize) {
    const GET_FS: usize = 0x1003;
    let round = ROUND.load(SeqCst);
    let id = plain_syscall(call::GETTID, [0; 2]) as usize;
    let own = signalled().iter().find(|known| known.id.load(SeqCst) == id);
    let Some(own) = own.filter(|_| round % 2 == 1) else {
        return;
    };
    let mut thread_pointer = 0_usize;
    // SAFETY: the kernel writes one word.
    unsafe { syscall(call::ARCH_PRCTL, [GET_FS, address(&mut thread_pointer)]) };
    own.thread_pointer.store(thread_pointer, SeqCst);
    own.id_address.store(id_address().unwrap_or(0), SeqCst);
    own.context.store(context, SeqCst);
    if AWAITED.fetch_sub(1, SeqCst) == 1 {
        wake(&AWAITED);
    }
    while ROUND.load(SeqCst) == round {
        wait(&ROUND, round, None);
    }
}

#[unsafe(naked)]
extern "C" fn return_from_signal() {
    naked_asm!("mov eax, {}", "syscall", const call::SIGRETURN);
}

/// In the child, makes a thread that goes on where a stopped one was.
fn restart(thread: &StoppedThread) {
    /// The flags of `pthread_create`.
    const THREAD: usize = 0x003d_0f00;
    let context = thread.context.load(SeqCst);
    if context == 0 {
        // It ended before the signal reached it.
        return;
    }
    let id_address = thread.id_address.load(SeqCst);
    let started: isize;
    // SAFETY: the new thread's stack pointer is where a signal handler leaves it, on a stack that
    // no other thread of the child has. It runs none of our code but the call of `rt_sigreturn`.
    unsafe {
        asm!(
            "syscall", "test rax, rax", "jnz 2f", "mov eax, {}", "syscall", "2:",
            const call::SIGRETURN,
            inlateout("rax") call::CLONE => started,
            in("rdi") THREAD, in("rsi") context, in("rdx") id_address, in("r10") id_address,
            in("r8") thread.thread_pointer.load(SeqCst),
            lateout("rcx") _, lateout("r11") _,
        );
    }
    if started < 0 {
        plain_syscall(call::EXIT_GROUP, [1, 0]);
    }
}

fn id_address() -> Option<usize> {
    const GET_TID_ADDRESS: usize = 40;
    let mut found = 0_usize;
    // SAFETY: the kernel writes one word.
    let result = unsafe { syscall(call::PRCTL, [GET_TID_ADDRESS, address(&mut found)]) };
    (result == 0).then_some(found)
}

fn has_children() -> bool {
    const ALL_EXITED_NOHANG_NOWAIT: usize = 0x4100_0005;
    let mut info = [0_usize; 16];
    // SAFETY: `info` has the size of `siginfo_t`.
    unsafe {
        syscall(
            call::WAITID,
            [0, 0, address(&mut info), ALL_EXITED_NOHANG_NOWAIT],
        ) == 0
    }
}

/// Parent and child share what a descriptor leads to. Of a file that is only read, that is just the
/// offset, which can be put back. Anything else that a test has opened forbids a fork.
///
/// Returns a number above the highest descriptor.
fn note_offsets() -> Result<usize, i32> {
    const GET_FLAGS: usize = 3;
    const FROM_CURRENT: usize = 1;
    const FILE: usize = 0o10;
    const DEVICE: usize = 0o02;
    let mut end = 0;
    each_numbered_entry(c"/proc/self/fd", |descriptor, listing| {
        if descriptor == listing {
            return Ok(());
        }
        let own_inode = OWN_INODES.get(descriptor).ok_or(SHARES_A_DESCRIPTOR)?;
        let status = status_of(descriptor);
        if !HAS_FORKED.load(SeqCst) {
            own_inode.store(status.inode, SeqCst);
        }
        let is_read_only = plain_syscall(call::FCNTL, [descriptor, GET_FLAGS]) & 3 == 0;
        let is_harmless = is_read_only && matches!(status.kind, FILE | DEVICE);
        if !is_harmless && own_inode.load(SeqCst) != status.inode {
            return Err(SHARES_A_DESCRIPTOR);
        }
        if let (Some(offset), FILE) = (OFFSETS.get(descriptor), status.kind) {
            let now = plain_syscall(call::LSEEK, [descriptor, 0, FROM_CURRENT]);
            offset.store((now + 1).max(0) as usize, SeqCst);
            end = descriptor + 1;
        }
        Ok(())
    })?;
    Ok(end)
}

fn restore_offsets(descriptors: usize) {
    for (descriptor, offset) in OFFSETS.iter().enumerate().take(descriptors) {
        if let Some(offset) = offset.swap(0, SeqCst).checked_sub(1) {
            plain_syscall(call::LSEEK, [descriptor, offset, 0]);
        }
    }
}

/// Whether any mapping is writable and shared, so that a child's writes would reach the parent.
fn has_shared_memory() -> Result<bool, i32> {
    let maps = open(c"/proc/self/maps")?;
    let mut buffer = [0_u8; 4096];
    let mut last_bytes = 0_u32;
    loop {
        // SAFETY: the kernel fills at most the buffer.
        let length = unsafe { syscall(call::READ, [maps.0, address(&mut buffer), buffer.len()]) };
        if length <= 0 {
            return Ok(false);
        }
        for &byte in buffer.iter().take(length as usize) {
            last_bytes = last_bytes << 8 | u32::from(byte);
            if matches!(&last_bytes.to_be_bytes(), b"w-s " | b"wxs ") {
                return Ok(true);
            }
        }
    }
}

/// Visits the entries of a folder whose names are numbers, with the descriptor of the listing.
fn each_numbered_entry(
    folder: &core::ffi::CStr,
    mut visit: impl FnMut(usize, usize) -> Result<(), i32>,
) -> Result<(), i32> {
    let folder = open(folder)?;
    let mut buffer = [0_u8; 4096];
    loop {
        let arguments = [folder.0, address(&mut buffer), buffer.len()];
        // SAFETY: the kernel fills at most the buffer.
        let length = unsafe { syscall(call::GETDENTS, arguments) };
        let mut entries = buffer.get(..length as usize).ok_or(KERNEL_REFUSES)?;
        if entries.is_empty() {
            return Ok(());
        }
        // An entry has its size at byte 16, and its name from byte 19.
        while let Some([low, high, _, name @ ..]) = entries.get(16..) {
            if name.first().is_some_and(u8::is_ascii_digit) {
                let digits = name.iter().take_while(|byte| byte.is_ascii_digit());
                let number = digits.fold(0, |sum, digit| sum * 10 + usize::from(digit - b'0'));
                visit(number, folder.0)?;
            }
            let size = usize::from(u16::from_le_bytes([*low, *high]));
            entries = entries.get(size..).unwrap_or_default();
        }
    }
}

struct Descriptor(usize);

impl Drop for Descriptor {
    fn drop(&mut self) {
        plain_syscall(call::CLOSE, [self.0]);
    }
}

fn open(path: &core::ffi::CStr) -> Result<Descriptor, i32> {
    // SAFETY: the kernel reads a C string.
    let opened = unsafe { syscall(call::OPEN, [path.as_ptr() as usize]) };
    usize::try_from(opened)
        .map(Descriptor)
        .or(Err(KERNEL_REFUSES))
}

struct FileStatus {
    inode: usize,
    links: usize,
    /// The top four bits of the mode.
    kind: usize,
}

fn status_of(descriptor: usize) -> FileStatus {
    let mut words = [0_usize; 18];
    // SAFETY: `words` has the size of `struct stat`.
    unsafe { syscall(call::FSTAT, [descriptor, address(&mut words)]) };
    FileStatus {
        inode: words[1],
        links: words[2],
        kind: words[3] >> 12 & 0xf,
    }
}

/// Sleeps while `word` holds `value`, for at most a `limit` of seconds and nanoseconds.
fn wait(word: &AtomicU32, value: u32, mut limit: Option<[usize; 2]>) {
    const WAIT_PRIVATE: usize = 128;
    let limit = limit.as_mut().map_or(0, address);
    let arguments = [word.as_ptr() as usize, WAIT_PRIVATE, value as usize, limit];
    // SAFETY: the kernel only reads the word and the limit.
    unsafe { syscall(call::FUTEX, arguments) };
}

fn wake(word: &AtomicU32) {
    const WAKE_PRIVATE: usize = 129;
    plain_syscall(
        call::FUTEX,
        [word.as_ptr() as usize, WAKE_PRIVATE, MOST_THREADS],
    );
}

fn address<T>(value: &mut T) -> usize {
    ptr::from_mut(value).expose_provenance()
}

/// A system call that neither reads nor writes memory.
fn plain_syscall<const N: usize>(number: usize, arguments: [usize; N]) -> isize {
    // SAFETY: every caller names such a call.
    unsafe { syscall(number, arguments) }
}

/// # Safety
///
/// The arguments that the call takes for addresses must be valid for what it does with them.
unsafe fn syscall<const N: usize>(number: usize, arguments: [usize; N]) -> isize {
    let argument = |index: usize| arguments.get(index).copied().unwrap_or(0);
    let result;
    // SAFETY: the caller's promise. The kernel changes no other register.
    unsafe {
        asm!(
            "syscall",
            inlateout("rax") number => result,
            in("rdi") argument(0), in("rsi") argument(1), in("rdx") argument(2),
            in("r10") argument(3), in("r8") 0,
            lateout("rcx") _, lateout("r11") _,
            options(nostack),
        );
    }
    result
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        plain_syscall(call::EXIT_GROUP, [1]);
    }
}
