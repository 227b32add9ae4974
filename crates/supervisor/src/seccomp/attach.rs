//! The socket through which an agent, such as Mockito's, attaches to a JVM.
//!
//! A JVM always makes it in `/tmp`, as `.java_pidN.tmp`, and then drops the ending. Where a tree
//! has no `/tmp` of its own, the right to rename there would let it remove the user's files. So it
//! may only make sockets there, and we do the renaming.

use std::fs;
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};

use super::listener::{Answer, PendingCall};

pub(crate) const ATTACH_DIR: &str = "/tmp";

/// The attach sockets of one tree. Dropping any clone removes them, since its JVMs may not do that.
#[derive(Debug, Clone, Default)]
pub(crate) struct AttachSockets(Arc<Mutex<Vec<Utf8PathBuf>>>);

impl AttachSockets {
    /// Renames the calling JVM's attach socket for it. Any other renaming is left to Landlock.
    pub(super) fn rename(
        &self,
        pending: &PendingCall,
        old: usize,
        new: usize,
    ) -> io::Result<Answer> {
        let old = Utf8PathBuf::from(&*String::from_utf8_lossy(&pending.path(old)?));
        let finished = old.with_extension("");
        if !is_callers(pending, &old) || pending.path(new)? != finished.as_str().as_bytes() {
            return Ok(Answer::Proceed);
        }
        fs::rename(old, &finished)?;
        self.paths().push(finished);
        Ok(Answer::Done)
    }

    pub(super) fn holds(&self, socket: &Utf8Path) -> bool {
        self.paths().iter().any(|own| own == socket)
    }

    fn paths(&self) -> MutexGuard<'_, Vec<Utf8PathBuf>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for AttachSockets {
    fn drop(&mut self) {
        for socket in self.paths().drain(..) {
            let _ = fs::remove_file(socket);
        }
    }
}

/// Whether this is the unfinished socket of the calling JVM.
pub(super) fn is_callers(pending: &PendingCall, file: &Utf8Path) -> bool {
    let name = file.strip_prefix(ATTACH_DIR).map_or("", Utf8Path::as_str);
    let jvm = name
        .strip_prefix(".java_pid")
        .and_then(|it| it.strip_suffix(".tmp"));
    let is_socket = || {
        file.symlink_metadata()
            .is_ok_and(|it| it.file_type().is_socket())
    };
    let jvm = jvm.and_then(|id| id.parse().ok());
    jvm.is_some_and(|jvm| crate::proc::is_same_process(pending.thread, jvm)) && is_socket()
}
