//! Judging where a tree connects and sends to: its own servers, and the sockets that it was given.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::net::IpAddr;

use rustix::io::Errno;

use super::files::locate;
use super::guard::Judge;
use super::listener::{Answer, Held};
use crate::mounts::Mount;
use crate::system;

/// As many as the kernel sends in one call.
const MOST_MESSAGES: u32 = 1024;
/// The state of a listening socket in `/proc/net/tcp`.
const LISTENING: &str = "0A";

/// For `sendmsg` and `sendmmsg`, whose messages each begin with an address and its length.
pub(super) fn judge_messages(judge: &mut Judge, held: &Held, count: u32) -> io::Result<Answer> {
    for place in 0..u64::from(count.min(MOST_MESSAGES)) {
        let message = held.arguments[1].wrapping_add(place * size_of::<libc::mmsghdr>() as u64);
        let head = held.read(message, 12)?;
        let address = u64::from_ne_bytes(field(&head, 0)?);
        let length = u32::from_ne_bytes(field(&head, 8)?);
        let answer = judge_address(judge, held, address, length)?;
        if answer != Answer::Proceed {
            return Ok(answer);
        }
    }
    Ok(Answer::Proceed)
}

pub(super) fn judge_address(
    judge: &mut Judge,
    held: &Held,
    address: u64,
    length: u32,
) -> io::Result<Answer> {
    if address == 0 || length == 0 {
        return Ok(Answer::Proceed);
    }
    let length = size_of::<libc::sockaddr_storage>().min(length as usize);
    let address = held.read(address, length)?;
    let host: IpAddr = match u16::from_ne_bytes(field(&address, 0)?).into() {
        libc::AF_UNIX => return judge_local(judge, held, &address[2..]),
        _ if !judge.guard.gaps.network => return Ok(Answer::Proceed),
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
        servers.extend(listed(held, table, |row| {
            let takes_calls = table.starts_with("udp") || *row.get(3)? == LISTENING;
            (takes_calls && row[1].ends_with(&port)).then_some(*row.get(9)?)
        }));
    }
    Ok(if_own(judge, &servers))
}

fn judge_local(judge: &mut Judge, held: &Held, name: &[u8]) -> io::Result<Answer> {
    if let [0, name @ ..] = name {
        let name = format!("@{}", String::from_utf8_lossy(name).replace('\0', "@"));
        let servers = listed(held, "unix", |row| {
            (row.get(7..)?.join(" ") == name).then(|| row[6])
        });
        return Ok(if_own(judge, &servers));
    }
    let name = &name[..memchr::memchr(0, name).unwrap_or(name.len())];
    let socket = locate(held, libc::AT_FDCWD, name, true)?;
    let guard = &judge.guard;
    let around = socket.ancestors().find_map(|dir| guard.mounts.get(dir));
    let is_allowed = matches!(
        around,
        Some(Mount::Writable(_) | Mount::Private(_) | Mount::Overlay { .. })
    ) || guard.access.can_write(&socket)
        || guard.access.was_given(&socket)
        || judge.attach_sockets.holds(&socket)
        || system::NAME_SERVICES
            .iter()
            .any(|dir| socket.starts_with(dir));
    Ok(match is_allowed {
        true => Answer::Proceed,
        false => Answer::Fail(Errno::ACCESS),
    })
}

/// The sockets that `inode` picks from a table in `/proc/net`, as their descriptors' links name them.
fn listed(
    held: &Held,
    table: &str,
    inode: impl for<'r> Fn(&[&'r str]) -> Option<&'r str>,
) -> Vec<String> {
    let bytes = fs::read(format!("/proc/{}/net/{table}", held.thread)).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let inodes = text
        .lines()
        .filter_map(|row| inode(&Vec::from_iter(row.split_whitespace())));
    // A connection that waits to be accepted has none.
    let inodes = inodes.filter(|&inode| inode != "0");
    inodes.map(|inode| format!("socket:[{inode}]")).collect()
}

/// Somebody else's server looks like none at all.
fn if_own(judge: &mut Judge, servers: &[String]) -> Answer {
    let tables = judge.members().into_iter();
    let tables = tables.filter_map(|member| fs::read_dir(format!("/proc/{member}/fd")).ok());
    let open = tables
        .flatten()
        .filter_map(|entry| entry.ok()?.path().read_link().ok());
    let open = HashSet::<_>::from_iter(open);
    match servers
        .iter()
        .all(|server| open.contains(std::path::Path::new(server)))
    {
        true => Answer::Proceed,
        false => Answer::Fail(Errno::CONNREFUSED),
    }
}

fn field<const N: usize>(bytes: &[u8], start: usize) -> io::Result<[u8; N]> {
    let field = bytes.get(start..).and_then(<[u8]>::first_chunk);
    field.copied().ok_or_else(|| Errno::INVAL.into())
}
