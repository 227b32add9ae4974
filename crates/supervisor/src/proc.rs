//! The process table, read from `/proc`.

use std::collections::HashMap;
use std::ffi::CStr;
use std::io::Write;
use std::mem::MaybeUninit;

use rustix::fs::{Mode, OFlags, RawDir};

pub(crate) struct Entry {
    pub(crate) pid: i32,
    pub(crate) parent: i32,
    resident_pages: u64,
}

/// Visits every process. The keeper calls this after a fork, so it must not allocate.
pub(crate) fn each(mut visit: impl FnMut(Entry)) {
    let flags = OFlags::RDONLY | OFlags::CLOEXEC;
    let Ok(root) = rustix::fs::open(c"/proc", flags, Mode::empty()) else {
        return;
    };
    let mut buffer = [MaybeUninit::uninit(); 8192];
    let mut entries = RawDir::new(&root, &mut buffer);
    while let Some(Ok(entry)) = entries.next() {
        let read = || {
            let pid: i32 = entry.file_name().to_str().ok()?.parse().ok()?;
            let mut path = [0; 32];
            write!(&mut path[..], "{pid}/stat").ok()?;
            let path = CStr::from_bytes_until_nul(&path).ok()?;
            let file = rustix::fs::openat(&root, path, flags, Mode::empty()).ok()?;
            let mut stat = [0; 1024];
            let length = rustix::io::read(&file, &mut stat).ok()?;
            parse(pid, &stat[..length])
        };
        if let Some(process) = read() {
            visit(process);
        }
    }
}

fn parse(pid: i32, stat: &[u8]) -> Option<Entry> {
    // The name in brackets is the process's own choice, and may hold anything.
    let name_end = stat.iter().rposition(|&byte| byte == b')')?;
    let mut fields = str::from_utf8(&stat[name_end + 1..])
        .ok()?
        .split_ascii_whitespace();
    let parent = fields.nth(1)?.parse().ok()?;
    let resident_pages = fields.nth(19)?.parse().ok()?;
    Some(Entry {
        pid,
        parent,
        resident_pages,
    })
}

/// The resident memory of everything below `root`, in bytes.
pub(crate) fn resident_below(root: i32) -> u64 {
    let mut children: HashMap<i32, Vec<Entry>> = HashMap::new();
    each(|entry| children.entry(entry.parent).or_default().push(entry));
    let (mut pages, mut parents) = (0, vec![root]);
    while let Some(parent) = parents.pop() {
        for child in children.remove(&parent).unwrap_or_default() {
            pages += child.resident_pages;
            parents.push(child.pid);
        }
    }
    pages * rustix::param::page_size() as u64
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_forge_the_parent() {
        let stat = b"7 (a) S 1 \xff) R 42 7 7 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 5 4096 13 0";
        let entry = super::parse(7, stat).unwrap();
        assert_eq!((entry.parent, entry.resident_pages), (42, 13));
    }
}
