//! The thread that checks and answers one tree's pending system calls.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::net::UnixDatagram;

use camino::Utf8PathBuf;
use rustix::io::Errno;

use super::attach::AttachSockets;
use super::calls::{self, Call, SeccompChecks};
use super::filter::Filter;
use super::listener::{Answer, Listener, PendingCall};
use super::tree_state::TreeState;
use super::{files, signals, sockets};
use crate::Access;
use crate::containment::Mount;
use crate::members::TreeMembers;

pub(crate) struct Monitor {
    /// Receives the listener from the program's process.
    handover: UnixDatagram,
    tree: TreeState,
}

/// The filter for the program's process, and the monitor that answers it.
pub(crate) fn prepare(
    checks: SeccompChecks,
    access: Access,
    mounts: BTreeMap<Utf8PathBuf, Mount>,
) -> io::Result<(Filter, Monitor)> {
    let (handover, theirs) = UnixDatagram::pair()?;
    let tree = TreeState {
        checks,
        access,
        mounts,
        members: TreeMembers::default(),
        attach_sockets: AttachSockets::default(),
    };
    Ok((Filter::new(checks, theirs), Monitor { handover, tree }))
}

impl Monitor {
    /// Answers the tree's calls until it is gone. Its program must have been started.
    pub(crate) fn start(self, members: TreeMembers) -> io::Result<AttachSockets> {
        let listener = Listener::receive(&self.handover)?;
        let mut tree = TreeState {
            members,
            ..self.tree
        };
        let calls = BTreeMap::from_iter(calls::to_check(tree.checks));
        let attach_sockets = tree.attach_sockets.clone();
        let serve = move || {
            while let Some(pending) = listener.next() {
                let call = calls.get(&pending.number).ok_or(Errno::NOSYS.into());
                let answer = call.and_then(|&call| check(&mut tree, call, &pending));
                // What we cannot look up, such as a file that is not there, fails for the caller too.
                let failure = |cause| Errno::from_io_error(&cause).unwrap_or(Errno::PERM);
                listener.answer(
                    &pending,
                    answer.unwrap_or_else(|it| Answer::Fail(failure(it))),
                );
            }
        };
        let thread = std::thread::Builder::new().name("seccomp".into());
        thread.spawn(serve).map(|_| attach_sockets)
    }
}

fn check(tree: &mut TreeState, call: Call, pending: &PendingCall) -> io::Result<Answer> {
    match call {
        Call::Change(argument) => files::check_change(tree, pending, argument),
        Call::Rename(old, new) => tree.attach_sockets.rename(pending, old, new),
        Call::Signal => Ok(signals::check_target(
            tree,
            pending,
            pending.arguments[0] as i32,
        )),
        Call::SignalByDescriptor => signals::check_descriptor(tree, pending),
        Call::Connect(place) => {
            let length = pending.arguments[place + 1] as u32;
            sockets::check_address(tree, pending, pending.arguments[place], length)
        }
        Call::SendMessage => sockets::check_messages(tree, pending, 1),
        Call::SendMessages => sockets::check_messages(tree, pending, pending.arguments[2] as u32),
    }
}
