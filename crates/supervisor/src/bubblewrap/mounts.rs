//! A containment's file system, as bubblewrap's arguments.

use camino::{Utf8Path, Utf8PathBuf};

use crate::Containment;
use crate::containment::Mount;

/// A read-only mount does not stop `connect`, and daemons that start processes listen in here.
const SOCKETS: &str = "/run";
/// What lies there and is no socket: removable disks, and NixOS's programs.
const BESIDE_SOCKETS: [&str; 3] = ["/run/media", "/run/current-system", "/run/opengl-driver"];

pub(super) fn arguments(containment: &Containment) -> Vec<String> {
    let mut arguments = Vec::new();
    let mut add = |words: &[&str]| arguments.extend(words.iter().map(|&word| word.to_owned()));
    add(&["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
    let mounts = plan(containment);
    for (at, mount) in &mounts {
        let target = at.read_link_utf8();
        let at = at.as_str();
        match (mount, target) {
            (Mount::ReadOnly, Ok(target)) => add(&["--symlink", target.as_str(), at]),
            (Mount::ReadOnly, Err(_)) => add(&["--ro-bind", at, at]),
            (Mount::Writable(dir) | Mount::Private(dir), _) => add(&["--bind", dir.as_str(), at]),
            (Mount::Overlay { upper, work }, _) => {
                add(&["--overlay-src", at]);
                add(&["--overlay", upper.as_str(), work.as_str(), at]);
            }
            (Mount::Empty, _) => add(&["--tmpfs", at]),
        }
    }
    // Last, since mount points are made in them. Left writable, they would be unmetered memory.
    for (at, _) in mounts.iter().filter(|(_, mount)| *mount == Mount::Empty) {
        add(&["--remount-ro", at.as_str()]);
    }
    add(&["--remount-ro", "/dev"]);
    arguments
}

/// The mounts, outermost first.
fn plan(containment: &Containment) -> Vec<(Utf8PathBuf, Mount)> {
    // Bubblewrap cannot mount on a path that leads through an absolute link.
    let real = |path: &Utf8Path| path.canonicalize_utf8().unwrap_or_else(|_| path.to_owned());
    let mut mounts: Vec<_> = containment.mounts.clone();
    let mut needed = containment.needed.clone();
    if !containment.network && Utf8Path::new(SOCKETS).is_dir() {
        mounts.push((SOCKETS.into(), Mount::Empty));
        needed.extend(BESIDE_SOCKETS.map(Utf8PathBuf::from));
    }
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
