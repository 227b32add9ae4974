//! The filter that a program's process puts on itself.

#![expect(unsafe_code, reason = "these calls must be async-signal-safe")]

use std::io;
use std::os::unix::net::UnixDatagram;

use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, sock_filter};

use super::calls::{self, SeccompChecks};
use super::listener;
use crate::syscall::checked;

// Places in `seccomp_data`. An argument takes 8 bytes, with its low half first.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
const ARGUMENTS: u32 = 16;
/// On x86-64, the numbers from here on are those of 32-bit programs.
const X32_CALLS: u32 = 0x4000_0000;
/// From Linux 5.19: a signal does not break off a call that is being checked.
const WAIT_KILLABLE: libc::c_ulong = 1 << 5;

pub(crate) struct Filter {
    program: Vec<sock_filter>,
    /// Takes the listener to the monitor.
    handover: UnixDatagram,
}

impl Filter {
    pub(super) fn new(checks: SeccompChecks, handover: UnixDatagram) -> Self {
        let allow = answer(libc::SECCOMP_RET_ALLOW);
        let ask = answer(libc::SECCOMP_RET_USER_NOTIF);
        let absent = answer(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32);
        // Calls under other numbers, or through io_uring, would go unchecked.
        let mut program = vec![
            load(ARCHITECTURE),
            jump(BPF_JEQ, calls::ARCHITECTURE.unwrap_or_default(), 1, 0),
            absent,
            load(NUMBER),
            jump(BPF_JGE, X32_CALLS, 0, 1),
            absent,
        ];
        let mut on = |number: libc::c_long, steps: &[sock_filter]| {
            program.push(jump(BPF_JEQ, number as u32, 0, steps.len() as u8));
            program.extend(steps);
        };
        on(libc::SYS_io_uring_setup, &[absent]);
        let argument = |place: u32| load(ARGUMENTS + 8 * place);
        let ask_unless = |place, value| [argument(place), jump(BPF_JEQ, value, 0, 1), allow, ask];
        for (number, _) in calls::to_check(checks) {
            match number {
                // `sendto` without an address uses the one that `connect` was checked for.
                libc::SYS_sendto => on(number, &ask_unless(5, 0)),
                libc::SYS_sendmsg => on(number, &ask_unless(2, listener::HANDOVER_FLAGS as u32)),
                _ => on(number, &[ask]),
            }
        }
        if checks.attributes {
            // Before Linux 6.2, Landlock lets a file be emptied by opening it for reading.
            let refuse_emptying = |flags| {
                [
                    argument(flags),
                    jump(BPF_JSET, libc::O_TRUNC as u32, 0, 2),
                    jump(BPF_JSET, libc::O_ACCMODE as u32, 1, 0),
                    answer(libc::SECCOMP_RET_ERRNO | libc::EACCES as u32),
                    allow,
                ]
            };
            on(libc::SYS_openat, &refuse_emptying(2));
            #[cfg(target_arch = "x86_64")]
            on(libc::SYS_open, &refuse_emptying(1));
        }
        program.push(allow);
        Self { program, handover }
    }

    /// Puts the calling process under the filter. It does not allocate.
    pub(crate) fn install(&self) -> io::Result<()> {
        let program = libc::sock_fprog {
            len: self.program.len() as u16,
            filter: self.program.as_ptr().cast_mut(),
        };
        // Older kernels would otherwise slow a filtered process down, and so its tool.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // SAFETY: the kernel only reads the program, which has the stated length.
        let install = |flags: libc::c_ulong| unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &program,
            ) as i32
        };
        let listener = match install(flags | WAIT_KILLABLE) {
            ..0 => install(flags),
            listener => listener,
        };
        checked(listener)?;
        listener::hand_over(listener, &self.handover)
    }
}

fn load(place: u32) -> sock_filter {
    step(BPF_LD | BPF_W | BPF_ABS, place, 0, 0)
}

/// Skips so many steps if the test holds, and so many if it does not.
fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    step(BPF_JMP | test, value, if_true, if_false)
}

fn answer(action: u32) -> sock_filter {
    step(BPF_RET, action, 0, 0)
}

fn step(code: u32, k: u32, jt: u8, jf: u8) -> sock_filter {
    let code = code as u16;
    sock_filter { code, jt, jf, k }
}
