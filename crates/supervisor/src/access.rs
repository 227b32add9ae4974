//! What a tree may read and write, by the machine's own paths and without links.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};

use crate::mounts::Mount;
use crate::paths::{Route, real};
use crate::{Containment, system};

/// Of the paths that hold a file, the innermost decides.
#[derive(Debug, Clone, Default)]
pub struct Access {
    /// Beside the system's.
    pub(crate) readable: BTreeSet<Utf8PathBuf>,
    pub(crate) writable: BTreeSet<Utf8PathBuf>,
    pub(crate) hidden: BTreeSet<Utf8PathBuf>,
    /// The links and folders on the way to the readable paths.
    pub(crate) waypoints: BTreeSet<(Utf8PathBuf, Mount)>,
}

impl Containment {
    /// What it may read, as the file system is now.
    pub fn access(&self) -> Access {
        let mut access = Access::default();
        let needed = BTreeSet::from_iter(&self.needed);
        for route in needed.into_iter().filter_map(|path| Route::of(path)) {
            let links = route.links.into_iter();
            let folders = route.detours.into_iter();
            (access.waypoints).extend(links.map(|(link, target)| (link, Mount::Link(target))));
            (access.waypoints).extend(folders.map(|dir| (dir, Mount::Folder)));
            access.readable.insert(route.end);
        }
        for (at, mount) in &self.mounts {
            match mount {
                Mount::Writable(dir) | Mount::Private(dir) => access.writable.insert(real(dir)),
                Mount::Empty => access.hidden.insert(real(at)),
                _ => continue,
            };
        }
        access.hidden.retain(|path| !access.readable.contains(path));
        access
    }
}

impl Access {
    /// Whether a tree under Landlock can read the machine's file at this path.
    pub fn can_read(&self, path: &Utf8Path) -> bool {
        let path = real(path);
        let is_device = system::DEVICES.contains(&path.as_str());
        self.decision(&path)
            .unwrap_or_else(|| is_device || system::holds(&path))
    }

    /// Whether it lies in a path that was named as hidden.
    pub fn hides(&self, path: &Utf8Path) -> bool {
        self.decision(&real(path)) == Some(false)
    }

    /// Whether this path, which has no links, lies in one that was named as read-only.
    pub fn was_given(&self, path: &Utf8Path) -> bool {
        path.ancestors().any(|dir| self.readable.contains(dir))
    }

    pub(crate) fn can_write(&self, path: &Utf8Path) -> bool {
        let is_closed = |dir| self.hidden.contains(dir) || self.readable.contains(dir);
        let mut named = path.ancestors();
        let innermost = named.find(|&dir| self.writable.contains(dir) || is_closed(dir));
        innermost.is_some_and(|dir| self.writable.contains(dir))
    }

    /// A folder of another user's that only root's privileges open, on the way to a named path.
    pub(crate) fn needs_privileges(&self) -> Option<&Utf8Path> {
        let is_shut = |dir: &&Utf8Path| {
            let about = dir.metadata().ok().filter(|it| it.is_dir());
            about.is_some_and(|it| it.uid() != 0 && it.gid() != 0 && it.mode() & 0o001 == 0)
        };
        let named = self.readable.iter().chain(&self.writable);
        let on_the_way = BTreeSet::from_iter(named.flat_map(|path| path.ancestors()));
        on_the_way.into_iter().find(is_shut)
    }

    fn decision(&self, path: &Utf8Path) -> Option<bool> {
        path.ancestors().find_map(|dir| {
            let is_granted = self.readable.contains(dir) || self.writable.contains(dir);
            (is_granted || self.hidden.contains(dir)).then_some(is_granted)
        })
    }
}
