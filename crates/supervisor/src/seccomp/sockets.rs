//! Checking where a tree connects and sends to: its own servers, and the sockets that it was given.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::net::IpAddr;

use rustix::io::Errno;

use super::files::locate;
use super::listener::{Answer, PendingCall};
use super::tree_state::TreeState;
use crate::containment::Mount;
use crate::system;

/// As many as the kernel sends in one call.
const MOST_MESSAGES: u32 = 1024;
/// The state of a listening socket in `/proc/net/tcp`.
const LISTENING: &str = "0A";

/// For `sendmsg` and `sendmmsg`, whose messages each begin with an address and its length.
pub(super) fn check_messages(
    tree: &mut TreeState,
    pending: &PendingCall,
    count: u32,
) -> io::Result<Answer> {
    for place in 0..u64::from(count.min(MOST_MESSAGES)) {
        let message = pending.arguments[1].wrapping_add(place * size_of::<libc::mmsghdr>() as u64);
        let head = pending.read(message, 12)?;
        let address = u64::from_ne_bytes(field(&head, 0)?);
        let length = u32::from_ne_bytes(field(&head, 8)?);
        let answer = check_address(tree, pending, address, length)?;
        if answer != Answer::Proceed {
            return Ok(answer);
        }
    }
    Ok(Answer::Proceed)
}

pub(super) fn check_address(
    tree: &mut TreeState,
    pending: &PendingCall,
    address: u64,
    length: u32,
) -> io::Result<Answer> {
    if address == 0 || length == 0 {
        return Ok(Answer::Proceed);
    }
    let length = size_of::<libc::sockaddr_storage>().min(length as usize);
    let address = pending.read(address, length)?;
    let host: IpAddr = match u16::from_ne_bytes(field(&address, 0)?).into() {
        libc::AF_UNIX => return check_unix_socket(tree, pending, &address[2..]),
        _ if !tree.checks.network => return Ok(Answer::Proceed),
        libc::AF_UNSPEC | libc::AF_NETLINK => return Ok(Answer::Proceed),
        libc::AF_INET => field::<4>(&address, 4)?.into(),
        libc::AF_INET6 => field::<16>(&address, 8)?.into(),
        _ => return Ok(Answer::Fail(Errno::NETUNREACH)),
    };
    let host = host.to_canonical();
    if !host.is_loopback() && !host.is_unspecified() {
        return Ok(Answer::Fail(Errno::NETUNREACH));
    }
    let port = format!(":{:04X}", u16::from_be_bytes(field(&address, 2)?));
    let mut servers = Vec::new();
    for table in ["tcp", "tcp6", "udp", "udp6"] {
        servers.extend(sockets_in_table(pending, table, |row| {
            let takes_calls = table.starts_with("udp") || *row.get(3)? == LISTENING;
            (takes_calls && row[1].ends_with(&port)).then_some(*row.get(9)?)
        }));
    }
    Ok(allow_if_own(tree, &servers))
}

fn check_unix_socket(
    tree: &mut TreeState,
    pending: &PendingCall,
    name: &[u8],
) -> io::Result<Answer> {
    if let [0, name @ ..] = name {
        let name = format!("@{}", String::from_utf8_lossy(name).replace('\0', "@"));
        let servers = sockets_in_table(pending, "unix", |row| {
            (row.get(7..)?.join(" ") == name).then(|| row[6])
        });
        return Ok(allow_if_own(tree, &servers));
    }
    let name = &name[..memchr::memchr(0, name).unwrap_or(name.len())];
    let socket = locate(pending, libc::AT_FDCWD, name, true)?;

    let around = socket.ancestors().find_map(|dir| tree.mounts.get(dir));
    let is_allowed = matches!(
        around,
        Some(Mount::Writable(_) | Mount::Private(_) | Mount::Overlay { .. })
    ) || tree.access.can_write(&socket)
        || tree.access.was_given(&socket)
        || tree.attach_sockets.holds(&socket)
        || system::NAME_SERVICES
            .iter()
            .any(|dir| socket.starts_with(dir));
    Ok(match is_allowed {
        true => Answer::Proceed,
        false => Answer::Fail(Errno::ACCESS),
    })
}

/// The sockets that `inode` picks from a table in `/proc/net`, as their descriptors' links name them.
fn sockets_in_table(
    pending: &PendingCall,
    table: &str,
    inode: impl for<'r> Fn(&[&'r str]) -> Option<&'r str>,
) -> Vec<String> {
    let bytes = fs::read(format!("/proc/{}/net/{table}", pending.thread)).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let inodes = text
        .lines()
        .filter_map(|row| inode(&Vec::from_iter(row.split_whitespace())));
    // A connection that waits to be accepted has none.
    let inodes = inodes.filter(|&inode| inode != "0");
    inodes.map(|inode| format!("socket:[{inode}]")).collect()
}

/// Allows the call if the tree holds all of `servers` open. Otherwise it seems that nothing listens.
fn allow_if_own(tree: &mut TreeState, servers: &[String]) -> Answer {
    let tables = tree.pids().into_iter();
    let tables = tables.filter_map(|member| fs::read_dir(format!("/proc/{member}/fd")).ok());
    let open = tables
        .flatten()
        .filter_map(|entry| entry.ok()?.path().read_link().ok());
    let open = HashSet::<_>::from_iter(open);
    let is_own = |server: &String| open.contains(std::path::Path::new(server));
    match servers.iter().all(is_own) {
        true => Answer::Proceed,
        false => Answer::Fail(Errno::CONNREFUSED),
    }
}

fn field<const N: usize>(bytes: &[u8], start: usize) -> io::Result<[u8; N]> {
    let field = bytes.get(start..).and_then(<[u8]>::first_chunk);
    field.copied().ok_or_else(|| Errno::INVAL.into())
}
