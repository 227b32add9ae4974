//! The thread that judges one tree's held calls.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::net::UnixDatagram;

use camino::Utf8PathBuf;
use rustix::io::Errno;

use super::attach::AttachSockets;
use super::calls::{self, Call};
use super::listener::{Answer, Held, Listener};
use super::{Gaps, files, signals, sockets};
use crate::Access;
use crate::census::Census;
use crate::mounts::Mount;

pub(crate) struct Guard {
    pub(super) handover: UnixDatagram,
    pub(super) gaps: Gaps,
    pub(super) access: Access,
    /// Empty if the tree sees the machine's own paths.
    pub(super) mounts: BTreeMap<Utf8PathBuf, Mount>,
}

/// A guard at work.
pub(super) struct Judge {
    pub(super) guard: Guard,
    pub(super) census: Census,
    pub(super) attach_sockets: AttachSockets,
}

impl Guard {
    /// Answers the tree until it is gone. Its program must have been started.
    pub(crate) fn start(self, census: Census) -> io::Result<AttachSockets> {
        let listener = Listener::receive(&self.handover)?;
        let calls = BTreeMap::from_iter(calls::judged(self.gaps));
        let attach_sockets = AttachSockets::default();
        let mut judge = Judge {
            guard: self,
            census,
            attach_sockets: attach_sockets.clone(),
        };
        let serve = move || {
            while let Some(held) = listener.next() {
                let call = calls.get(&held.number).ok_or(Errno::NOSYS.into());
                let answer = call.and_then(|&call| judge.judge(call, &held));
                // What we cannot look up, such as a file that is not there, fails for the caller too.
                let failure = |cause| Errno::from_io_error(&cause).unwrap_or(Errno::PERM);
                listener.answer(&held, answer.unwrap_or_else(|it| Answer::Fail(failure(it))));
            }
        };
        let thread = std::thread::Builder::new().name("guard".into());
        thread.spawn(serve).map(|_| attach_sockets)
    }
}

impl Judge {
    fn judge(&mut self, call: Call, held: &Held) -> io::Result<Answer> {
        match call {
            Call::Change(argument) => files::judge_change(self, held, argument),
            Call::Rename(old, new) => self.attach_sockets.rename(held, old, new),
            Call::Signal => Ok(signals::judge(self, held, held.arguments[0] as i32)),
            Call::SignalByDescriptor => signals::judge_descriptor(self, held),
            Call::Connect(place) => {
                let [address, length] = [place, place + 1].map(|at| held.arguments[at]);
                sockets::judge_address(self, held, address, length as u32)
            }
            Call::SendMessage => sockets::judge_messages(self, held, 1),
            Call::SendMessages => sockets::judge_messages(self, held, held.arguments[2] as u32),
        }
    }

    /// The ids of the tree's processes.
    pub(super) fn members(&mut self) -> Vec<i32> {
        self.census.take().iter().map(|member| member.pid).collect()
    }
}
