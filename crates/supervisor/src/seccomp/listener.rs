//! The descriptor on which the kernel reports pending calls, and takes our answers.

#![expect(unsafe_code, reason = "seccomp's listener has no safe interface")]

use std::fs::File;
use std::io;
use std::mem::zeroed;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixDatagram;

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;

use crate::syscall::checked;

/// Mark the `sendmsg` that hands the listener over. The filter lets it pass, since no monitor could
/// answer it yet. No ordinary program sends with this mix of flags.
pub(super) const HANDOVER_FLAGS: i32 = libc::MSG_NOSIGNAL | libc::MSG_EOR | libc::MSG_CONFIRM;
const RECEIVE: u32 = 0xC050_2100;
const SEND: u32 = 0xC018_2101;

pub(super) struct Listener(OwnedFd);

/// A call that waits for an answer.
pub(super) struct PendingCall {
    id: u64,
    /// The calling thread, by our id for it.
    pub(super) thread: i32,
    pub(super) number: libc::c_long,
    pub(super) arguments: [u64; 6],
}

#[derive(PartialEq, Eq)]
pub(super) enum Answer {
    Proceed,
    /// We have done it in the caller's place.
    Done,
    Fail(Errno),
}

/// A control message with one descriptor.
#[repr(C)]
struct DescriptorMessage {
    header: libc::cmsghdr,
    descriptor: RawFd,
}

fn message_for(control: &mut DescriptorMessage) -> libc::msghdr {
    // SAFETY: zeroes are a valid `msghdr`.
    let mut message: libc::msghdr = unsafe { zeroed() };
    message.msg_control = std::ptr::from_mut(control).cast();
    message.msg_controllen = size_of::<DescriptorMessage>() as _;
    message
}

/// Sends the listener from the program's process. It does not allocate.
pub(super) fn hand_over(listener: RawFd, socket: &UnixDatagram) -> io::Result<()> {
    // SAFETY: zeroes are valid `DescriptorMessage`, which outlive the message that points to them.
    unsafe {
        let mut control: DescriptorMessage = zeroed();
        control.header.cmsg_len = libc::CMSG_LEN(size_of::<RawFd>() as u32) as _;
        control.header.cmsg_level = libc::SOL_SOCKET;
        control.header.cmsg_type = libc::SCM_RIGHTS;
        control.descriptor = listener;
        checked(libc::sendmsg(
            socket.as_raw_fd(),
            &message_for(&mut control),
            HANDOVER_FLAGS,
        ) as i32)
    }
}

impl Listener {
    /// Takes what [`hand_over`] has sent.
    pub(super) fn receive(socket: &UnixDatagram) -> io::Result<Self> {
        let flags = libc::MSG_CMSG_CLOEXEC | libc::MSG_DONTWAIT;
        // SAFETY: as in `hand_over`. A descriptor that has come is new, and ours alone.
        unsafe {
            let mut control: DescriptorMessage = zeroed();
            checked(
                libc::recvmsg(socket.as_raw_fd(), &mut message_for(&mut control), flags) as i32,
            )?;
            match control.header.cmsg_type {
                libc::SCM_RIGHTS => Ok(Self(OwnedFd::from_raw_fd(control.descriptor))),
                _ => Err(Errno::MFILE.into()),
            }
        }
    }

    /// Waits for the next call. There is none once the tree is gone.
    pub(super) fn next(&self) -> Option<PendingCall> {
        loop {
            let mut waiting = [PollFd::new(&self.0, PollFlags::IN)];
            let _ = rustix::event::poll(&mut waiting, None);
            let events = waiting[0].revents();
            if events.contains(PollFlags::HUP) {
                return None;
            }
            // SAFETY: zeroes are a valid notice, and the kernel fills just that.
            unsafe {
                let mut notice: libc::seccomp_notif = zeroed();
                // It fails if the caller has died meanwhile.
                if events.contains(PollFlags::IN)
                    && libc::ioctl(self.0.as_raw_fd(), RECEIVE as _, &mut notice) == 0
                {
                    return Some(PendingCall {
                        id: notice.id,
                        thread: notice.pid as i32,
                        number: notice.data.nr.into(),
                        arguments: notice.data.args,
                    });
                }
            }
        }
    }

    pub(super) fn answer(&self, pending: &PendingCall, answer: Answer) {
        let response = libc::seccomp_notif_resp {
            id: pending.id,
            val: 0,
            error: match answer {
                Answer::Fail(cause) => -cause.raw_os_error(),
                _ => 0,
            },
            flags: match answer {
                Answer::Proceed => libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
                _ => 0,
            },
        };
        // SAFETY: the kernel reads just the response. A caller that has died needs none.
        unsafe { libc::ioctl(self.0.as_raw_fd(), SEND as _, &response) };
    }
}

impl PendingCall {
    /// Up to `length` bytes of the caller's memory.
    pub(super) fn read(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let memory = File::open(format!("/proc/{}/mem", self.thread))?;
        let mut bytes = vec![0; length];
        let length = memory.read_at(&mut bytes, address)?;
        bytes.truncate(length);
        Ok(bytes)
    }

    /// The path that an argument points to. A null pointer is an empty one.
    pub(super) fn path(&self, place: usize) -> io::Result<Vec<u8>> {
        let mut bytes = match self.arguments[place] {
            0 => Vec::new(),
            address => self.read(address, libc::PATH_MAX as usize)?,
        };
        bytes.truncate(memchr::memchr(0, &bytes).unwrap_or(bytes.len()));
        Ok(bytes)
    }
}
