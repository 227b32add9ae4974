//! A containment's file system, as bubblewrap's arguments.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::absent::{self, real};
use crate::Containment;
use crate::containment::Mount;

/// A read-only mount does not stop `connect`, and daemons that start processes listen in here.
const SOCKETS: &str = "/run";
/// What lies there and is no socket: removable disks, and NixOS's programs.
const BESIDE_SOCKETS: [&str; 3] = ["/run/media", "/run/current-system", "/run/opengl-driver"];

pub(super) fn arguments(containment: &Containment) -> Vec<String> {
    let mounts = plan(containment);
    let places = Vec::from_iter(mounts.iter().map(|(at, _)| at.as_path()));
    let granted = mounts.iter().filter(|(_, mount)| *mount != Mount::Empty);
    let hosts = BTreeSet::from_iter(granted.filter_map(|(at, _)| absent::host(at, &places)));
    let mut arguments = Vec::new();
    // Bubblewrap's own root is fresh and empty.
    if !hosts.contains(Utf8Path::new("/")) {
        arguments.extend(["--ro-bind", "/", "/"].map(String::from));
    }
    for &host in &hosts {
        if host != "/" {
            arguments.extend(["--tmpfs".into(), host.to_string()]);
        }
        arguments.extend(absent::refill(host));
    }
    let mut add = |words: &[&str]| arguments.extend(words.iter().map(|&word| word.to_owned()));
    add(&["--dev", "/dev", "--proc", "/proc"]);
    for device in &containment.devices {
        add(&["--dev-bind-try", device.as_str(), device.as_str()]);
    }
    for (at, mount) in &mounts {
        let target = at.read_link_utf8();
        let at = at.as_str();
        match (mount, target) {
            (Mount::ReadOnly, Ok(target)) => add(&["--symlink", target.as_str(), at]),
            (Mount::ReadOnly, Err(_)) => add(&["--ro-bind", at, at]),
            (Mount::Writable(dir) | Mount::Private(dir), _) => add(&["--bind", dir.as_str(), at]),
            (Mount::Overlay { lower, upper, work }, _) => {
                add(&["--overlay-src", lower.as_str()]);
                add(&["--overlay", upper.as_str(), work.as_str(), at]);
            }
            (Mount::Empty, _) => add(&["--tmpfs", at]),
        }
    }
    // Last, since mount points are made in them. Left writable, they would be unmetered memory.
    for (at, _) in mounts.iter().filter(|(_, mount)| *mount == Mount::Empty) {
        add(&["--remount-ro", at.as_str()]);
    }
    for host in hosts {
        add(&["--remount-ro", host.as_str()]);
    }
    add(&["--remount-ro", "/dev"]);
    arguments
}

/// The mounts, outermost first.
fn plan(containment: &Containment) -> Vec<(Utf8PathBuf, Mount)> {
    let mut mounts: Vec<_> = containment.mounts.clone();
    let mut needed = containment.needed.clone();
    if !containment.network && Utf8Path::new(SOCKETS).is_dir() {
        mounts.push((SOCKETS.into(), Mount::Empty));
        needed.extend(BESIDE_SOCKETS.map(Utf8PathBuf::from));
    }
    // Bubblewrap cannot mount on a path that leads through an absolute link.
    mounts.iter_mut().for_each(|(at, _)| *at = real(at));

    let mut restored = Vec::new();
    for path in needed.iter().filter(|path| path.exists()) {
        let target = real(path);
        for (at, mount) in &mounts {
            if matches!(mount, Mount::Private(_)) || at == SOCKETS {
                // All that lies beside it too, so that links and `..` lead where they did.
                let top =
                    |path: &Utf8Path| Some(at.join(path.strip_prefix(at).ok()?.iter().next()?));
                let tops = [top(path), top(&target)].into_iter().flatten();
                restored.extend(tops.filter(|top| top.file_name().is_some()));
            } else if target.starts_with(at) {
                restored.push(target.clone());
            }
        }
    }
    for path in restored {
        if mounts.iter().all(|(at, _)| *at != path) {
            mounts.push((path, Mount::ReadOnly));
        }
    }
    mounts.sort_by_key(|(at, _)| at.components().count());
    mounts
}
