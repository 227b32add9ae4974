//! A containment's file system, as bubblewrap's arguments.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::absent;
use crate::containment::Mount;

/// Bubblewrap reads the whole mount table for each bind, so thousands of mounts take many seconds.
pub(super) fn of(mounts: &BTreeMap<Utf8PathBuf, Mount>, devices: &[Utf8PathBuf]) -> Vec<String> {
    let places = Vec::from_iter(mounts.keys().map(Utf8PathBuf::as_path));
    let granted = mounts.iter().filter(|(_, mount)| **mount != Mount::Empty);
    let rebuilt =
        BTreeSet::from_iter(granted.filter_map(|(at, _)| absent::parent_to_rebuild(at, &places)));
    let mut arguments = Vec::new();
    // Bubblewrap's own root is fresh and empty.
    if !rebuilt.contains(Utf8Path::new("/")) {
        arguments.extend(["--ro-bind", "/", "/"].map(String::from));
    }
    for &dir in &rebuilt {
        if dir != "/" {
            arguments.extend(["--tmpfs".into(), dir.to_string()]);
        }
        arguments.extend(absent::refill(dir));
    }
    let mut add = |words: &[&str]| arguments.extend(words.iter().map(|&word| word.to_owned()));
    add(&["--dev", "/dev", "--proc", "/proc"]);
    for device in devices {
        add(&["--dev-bind-try", device.as_str(), device.as_str()]);
    }
    let mut empty_folders = Vec::new();
    for (path, mount) in mounts {
        let at = path.as_str();
        match mount {
            Mount::ReadOnly => add(&["--ro-bind", at, at]),
            Mount::Writable(dir) | Mount::Private(dir) => add(&["--bind", dir.as_str(), at]),
            Mount::Overlay { lower, upper, work } => {
                add(&["--overlay-src", lower.as_str()]);
                add(&["--overlay", upper.as_str(), work.as_str(), at]);
            }
            Mount::Empty if path.is_file() => add(&["--ro-bind", "/dev/null", at]),
            Mount::Empty => {
                add(&["--tmpfs", at]);
                empty_folders.push(at);
            }
            Mount::Link(target) => add(&["--symlink", target.as_str(), at]),
            Mount::Folder => add(&["--dir", at]),
        }
    }
    // Last, since mount points are made in them. Left writable, they would be unmetered memory.
    for at in empty_folders {
        add(&["--remount-ro", at]);
    }
    for dir in rebuilt {
        add(&["--remount-ro", dir.as_str()]);
    }
    add(&["--remount-ro", "/dev"]);
    arguments
}
