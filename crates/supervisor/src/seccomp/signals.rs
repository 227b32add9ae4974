//! Checking signals: a tree may send them to its own processes only.

use std::io;
use std::path::Path;

use rustix::io::Errno;
use rustix::process::Pid;

use super::listener::{Answer, PendingCall};
use super::tree_state::TreeState;
use crate::proc::is_same_process;

/// `target` is a process or a thread, or a group as `kill` names it.
pub(super) fn check_target(tree: &mut TreeState, pending: &PendingCall, target: i32) -> Answer {
    let is_in_group = |member| {
        let group = rustix::process::getpgid(Pid::from_raw(member));
        group.is_ok_and(|group| -group.as_raw_pid() == target)
    };
    let is_own = match target {
        0 => true,
        -1 => false,
        ..-1 => tree.pids().into_iter().any(is_in_group),
        _ if is_same_process(pending.thread, target) => true,
        _ if !Path::new(&format!("/proc/{target}")).exists() => return Answer::Fail(Errno::SRCH),
        _ => (tree.pids().into_iter()).any(|member| is_same_process(member, target)),
    };
    match is_own {
        true => Answer::Proceed,
        false => Answer::Fail(Errno::PERM),
    }
}

pub(super) fn check_descriptor(tree: &mut TreeState, pending: &PendingCall) -> io::Result<Answer> {
    let descriptor = pending.arguments[0] as i32;
    let about = std::fs::read_to_string(format!("/proc/{}/fdinfo/{descriptor}", pending.thread))?;
    let target = about.lines().find_map(|line| line.strip_prefix("Pid:"));
    Ok(match target.and_then(|id| id.trim().parse().ok()) {
        Some(target @ 1..) => check_target(tree, pending, target),
        _ => Answer::Fail(Errno::SRCH),
    })
}
