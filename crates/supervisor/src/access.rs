//! What a tree may read and write, by the machine's own paths and without links.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};

use crate::containment::Mount;
use crate::paths::{ResolvedPath, real};
use crate::{Containment, system};

/// The paths granted to a tree or hidden from it. Where they nest, the innermost decides.
#[derive(Debug, Clone, Default)]
pub struct Access {
    /// In addition to the system's folders, which every tree may read.
    pub(crate) readable: BTreeSet<Utf8PathBuf>,
    pub(crate) writable: BTreeSet<Utf8PathBuf>,
    pub(crate) hidden: BTreeSet<Utf8PathBuf>,
    /// The links and folders on the way to the readable paths.
    pub(crate) on_the_way: BTreeSet<(Utf8PathBuf, Mount)>,
}

impl Containment {
    /// What the tree may read and write, with links resolved as they are now.
    pub fn access(&self) -> Access {
        let mut access = Access::default();
        let read_only = BTreeSet::from_iter(&self.read_only);
        for resolved in read_only
            .into_iter()
            .filter_map(|path| ResolvedPath::of(path))
        {
            for (link, target) in resolved.links {
                access.on_the_way.insert((link, Mount::Link(target)));
            }
            for dir in resolved.detours {
                access.on_the_way.insert((dir, Mount::Folder));
            }
            access.readable.insert(resolved.end);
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
        self.is_granted(&path)
            .unwrap_or_else(|| is_device || system::holds(&path))
    }

    /// Whether `path` lies in a hidden path.
    pub fn hides(&self, path: &Utf8Path) -> bool {
        self.is_granted(&real(path)) == Some(false)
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

    /// Whether the innermost named path around `path` is granted; `None` if there is none.
    fn is_granted(&self, path: &Utf8Path) -> Option<bool> {
        path.ancestors().find_map(|dir| {
            let is_granted = self.readable.contains(dir) || self.writable.contains(dir);
            (is_granted || self.hidden.contains(dir)).then_some(is_granted)
        })
    }
}
