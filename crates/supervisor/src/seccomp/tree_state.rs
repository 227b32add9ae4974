//! What the checks of system calls need to know about one tree.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use super::attach::AttachSockets;
use super::calls::SeccompChecks;
use crate::Access;
use crate::containment::Mount;
use crate::members::TreeMembers;

pub(super) struct TreeState {
    pub(super) checks: SeccompChecks,
    pub(super) access: Access,
    /// Empty if the tree sees the machine's own paths.
    pub(super) mounts: BTreeMap<Utf8PathBuf, Mount>,
    pub(super) members: TreeMembers,
    pub(super) attach_sockets: AttachSockets,
}

impl TreeState {
    pub(super) fn pids(&mut self) -> Vec<i32> {
        self.members.list().iter().map(|it| it.pid).collect()
    }
}
