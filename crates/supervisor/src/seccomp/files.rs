//! Checking changes to a file's permissions, owner, times and length.

use std::ffi::OsStr;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use camino::Utf8PathBuf;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::attach;
use super::calls::FileArgument;
use super::listener::{Answer, PendingCall};
use super::tree_state::TreeState;

pub(super) fn check_change(
    tree: &mut TreeState,
    pending: &PendingCall,
    argument: FileArgument,
) -> io::Result<Answer> {
    let first = pending.arguments[0] as i32;
    let file = match argument {
        FileArgument::Descriptor => locate(pending, first, b"", true)?,
        FileArgument::Path { follows_link } => {
            locate(pending, libc::AT_FDCWD, &pending.path(0)?, follows_link)?
        }
        FileArgument::PathAt { flags } => {
            let flags = flags.map_or(0, |place| pending.arguments[place] as i32);
            let follows_link = flags & libc::AT_SYMLINK_NOFOLLOW == 0;
            locate(pending, first, &pending.path(1)?, follows_link)?
        }
    };
    // A pipe, or a file in memory, has no path on any disk.
    let has_no_path = file.is_relative() || file.as_str().starts_with("/memfd:");
    let is_allowed =
        has_no_path || tree.access.can_write(&file) || attach::is_callers(pending, &file);
    Ok(match is_allowed {
        true => Answer::Proceed,
        false => Answer::Fail(Errno::ACCESS),
    })
}

/// The file that the caller means by a path from the descriptor `start`, without links.
pub(super) fn locate(
    pending: &PendingCall,
    start: i32,
    path: &[u8],
    follows_link: bool,
) -> io::Result<Utf8PathBuf> {
    let mut whole = PathBuf::from(format!("/proc/{}", pending.thread));
    let rest = if let Some(rest) = path.strip_prefix(b"/proc/self/") {
        rest
    } else if let Some(rest) = path.strip_prefix(b"/") {
        whole.push("root");
        rest
    } else if start == libc::AT_FDCWD {
        whole.push("cwd");
        path
    } else {
        whole.push(format!("fd/{start}"));
        path
    };
    let mut flags = OFlags::PATH | OFlags::CLOEXEC;
    if !rest.is_empty() {
        // As text, since `push` would start again at a path with two leading slashes.
        whole.as_mut_os_string().push("/");
        whole.as_mut_os_string().push(OsStr::from_bytes(rest));
        flags.set(OFlags::NOFOLLOW, !follows_link);
    }
    let file = rustix::fs::open(whole, flags, Mode::empty())?;
    let found = std::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
    Ok(found.to_string_lossy().into_owned().into())
}
