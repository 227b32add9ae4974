//! The parts of the machine that every tree may use.

use std::os::unix::fs::MetadataExt;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};

use crate::paths;

const READABLE: [&str; 18] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/etc",
    // It often leads into /run.
    "/etc/resolv.conf",
    "/proc",
    "/sys",
    "/snap",
    "/nix/store",
    "/gnu/store",
    "/run/current-system",
    "/run/opengl-driver",
    "/var/cache/fontconfig",
    "/var/lib/sss/mc",
];

/// Not readable though they lie in `/usr`: container images keep the user's project there.
const PROJECTS: [&str; 2] = ["/usr/src", "/usr/local/src"];

pub(crate) const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
];

/// Folders with the sockets of the daemons that look up users and hosts.
pub(crate) const NAME_SERVICES: [&str; 4] = [
    "/run/nscd",
    "/run/systemd/resolve",
    "/run/systemd/userdb",
    "/var/lib/sss/pipes",
];

/// The system's folders that exist on this machine, without links.
pub(crate) fn readable() -> &'static [Utf8PathBuf] {
    static FOUND: LazyLock<Vec<Utf8PathBuf>> = LazyLock::new(|| {
        let mut found = existing(&READABLE);
        found.sort();
        found.dedup_by(|inner, outer| inner.starts_with(outer));
        found
    });
    &FOUND
}

/// What lies in [`readable`] and is the user's own, or secret.
pub(crate) fn closed() -> &'static [Utf8PathBuf] {
    static FOUND: LazyLock<Vec<Utf8PathBuf>> = LazyLock::new(|| {
        let mut found = existing(&PROJECTS);
        found.retain(|dir| dir.read_dir().is_ok_and(|mut all| all.next().is_some()));
        found.extend(paths::home().filter(|home| !readable().contains(home)));
        // Root owns files such as /etc/shadow, so their permissions would not keep a tree out.
        if rustix::process::geteuid().is_root() {
            add_private_files("/etc".into(), &mut found);
        }
        found
    });
    &FOUND
}

/// Whether every tree may read this path, which has no links.
pub(crate) fn holds(path: &Utf8Path) -> bool {
    let is_above = |dir: &Utf8PathBuf| path.starts_with(dir);
    let is_closed = || closed().iter().any(|dir| dir != "/" && is_above(dir));
    readable().iter().any(is_above) && !is_closed()
}

fn existing(paths: &[&str]) -> Vec<Utf8PathBuf> {
    let real = |path| Utf8Path::new(path).canonicalize_utf8().ok();
    paths.iter().filter_map(real).collect()
}

fn add_private_files(dir: &Utf8Path, found: &mut Vec<Utf8PathBuf>) {
    for entry in dir.read_dir_utf8().into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
            continue;
        }
        match entry.metadata() {
            Ok(about) if about.mode() & 0o004 == 0 => found.push(entry.into_path()),
            Ok(about) if about.is_dir() => add_private_files(entry.path(), found),
            _ => {}
        }
    }
}
