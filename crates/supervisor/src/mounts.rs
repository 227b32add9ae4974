//! The file system that a tree sees in a mount namespace of its own.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use crate::containment::Mount;
use crate::paths::real;
use crate::{Access, Containment, system};

/// A read-only mount does not stop `connect`, and daemons that start processes listen in here.
const SOCKETS: &str = "/run";
/// What stays visible in [`SOCKETS`]: removable disks, and NixOS's programs.
const BESIDE_SOCKETS: [&str; 3] = ["/run/media", "/run/current-system", "/run/opengl-driver"];

/// The mounts over the machine's read-only root, each after those that it lies in. With
/// `has_landlock`, what a tree cannot read anyway is not covered.
pub(crate) fn plan(
    containment: &Containment,
    access: &Access,
    has_landlock: bool,
) -> BTreeMap<Utf8PathBuf, Mount> {
    // Of two mounts for one path, the later replaces the earlier.
    let mut wanted = BTreeMap::from_iter(access.on_the_way.iter().cloned());
    let given = access.readable.iter();
    wanted.extend(given.map(|path| (path.clone(), Mount::ReadOnly)));
    if !containment.network && Utf8Path::new(SOCKETS).is_dir() {
        for path in BESIDE_SOCKETS.map(Utf8Path::new) {
            let mount = path.read_link_utf8().map_or(Mount::ReadOnly, Mount::Link);
            wanted.extend(path.exists().then(|| (path.into(), mount)));
        }
        wanted.insert(SOCKETS.into(), Mount::Empty);
    }
    let hidden = access.hidden.iter();
    wanted.extend(hidden.map(|path| (path.clone(), Mount::Empty)));
    let own = containment.mounts.iter().filter(|it| it.1 != Mount::Empty);
    // Bubblewrap cannot mount on a path that leads through an absolute link.
    wanted.extend(own.map(|(at, mount)| (real(at), mount.clone())));

    let mut mounts = BTreeMap::new();
    for (at, mount) in wanted {
        let mut outer = at.ancestors().filter_map(|dir| mounts.get(dir));
        let around = outer.find(|&outer| *outer != Mount::Folder);
        let is_covered = matches!(around, Some(Mount::Private(_) | Mount::Empty));
        let is_needed = match mount {
            Mount::ReadOnly => around.is_some_and(|around| *around != Mount::ReadOnly),
            Mount::Link(_) | Mount::Folder => is_covered,
            Mount::Empty => {
                let is_visible = around.is_some() || access.was_given(&at) || system::holds(&at);
                !is_covered && (is_visible || !has_landlock || at == SOCKETS)
            }
            _ => true,
        };
        if is_needed {
            mounts.insert(at, mount);
        }
    }
    mounts
}
