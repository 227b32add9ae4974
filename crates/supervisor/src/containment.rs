//! What a tree may use, see and write.

use camino::Utf8PathBuf;

use crate::{Layers, Limits};

/// The sandbox of a [`crate::Command`]. Unless more is granted, a tree reads only the system,
/// writes nowhere, and reaches only its own processes and servers.
///
/// Paths must be absolute. What the machine's layers cannot enforce is in [`Self::enforcement`].
#[derive(Debug, Clone)]
pub struct Containment {
    pub(crate) layers: Layers,
    pub(crate) limits: Limits,
    pub(crate) cores: Vec<usize>,
    pub(crate) network: bool,
    pub(crate) mounts: Vec<(Utf8PathBuf, Mount)>,
    pub(crate) read_only: Vec<Utf8PathBuf>,
    /// The folders whose growth counts against the limits on disk and files.
    pub(crate) metered: Vec<Utf8PathBuf>,
    pub(crate) devices: Vec<Utf8PathBuf>,
    pub(crate) makes_private_files: bool,
}

/// What appears at a path.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mount {
    /// The machine's own file or folder.
    ReadOnly,
    Writable(Utf8PathBuf),
    /// A folder of the tree's own in the place of one that everybody shares.
    Private(Utf8PathBuf),
    Overlay {
        lower: Utf8PathBuf,
        upper: Utf8PathBuf,
        work: Utf8PathBuf,
    },
    /// An empty folder, or an empty file in the place of a file.
    Empty,
    /// A link to this target, made again where another mount covers the machine's link.
    Link(Utf8PathBuf),
    /// A folder without its contents, made again where another mount covers the machine's.
    Folder,
}

impl Containment {
    /// Holds a tree to `limits` with those of `layers` that the machine has.
    pub fn new(layers: Layers, limits: Limits) -> Self {
        Self {
            layers,
            limits,
            cores: Vec::new(),
            network: false,
            mounts: Vec::new(),
            read_only: Vec::new(),
            metered: Vec::new(),
            devices: Vec::new(),
            makes_private_files: false,
        }
    }

    /// Keeps the tree on these cores; see [`crate::CorePool`].
    #[must_use]
    pub fn cores(mut self, cores: &[usize]) -> Self {
        self.cores = cores.to_vec();
        self
    }

    /// Grants or denies the machine's network.
    #[must_use]
    pub fn network(mut self, granted: bool) -> Self {
        self.network = granted;
        self
    }

    /// Lets the tree write in a folder, which is metered.
    #[must_use]
    pub fn writable(self, dir: impl Into<Utf8PathBuf>) -> Self {
        let dir = dir.into();
        self.metered(&dir).writable_at(dir.clone(), dir)
    }

    /// Lets the tree write in a folder, which is not metered. With [`Layers::has_mounts`] it
    /// appears at `at`.
    #[must_use]
    pub fn writable_at(self, dir: impl Into<Utf8PathBuf>, at: impl Into<Utf8PathBuf>) -> Self {
        self.mount(at, Mount::Writable(dir.into()))
    }

    /// Counts a folder's growth against the limits on disk and files.
    #[must_use]
    pub fn metered(mut self, dir: impl Into<Utf8PathBuf>) -> Self {
        self.metered.push(dir.into());
        self
    }

    /// Lets the tree read a path, and not write it, even inside a folder that is writable or private.
    #[must_use]
    pub fn read_only(mut self, path: impl Into<Utf8PathBuf>) -> Self {
        self.read_only.push(path.into());
        self
    }

    /// Lets the tree use a device below `/dev`, beside `null`, `random` and the like.
    #[must_use]
    pub fn device(mut self, path: impl Into<Utf8PathBuf>) -> Self {
        self.devices.push(path.into());
        self
    }

    /// Keeps the tree from a file or folder, though it may lie in one that is granted.
    #[must_use]
    pub fn hidden(self, path: impl Into<Utf8PathBuf>) -> Self {
        self.mount(path, Mount::Empty)
    }

    /// Keeps other users from the files that the tree makes.
    #[must_use]
    pub fn private_files(mut self) -> Self {
        self.makes_private_files = true;
        self
    }

    /// Lets the tree write in `dir`, which is metered. With [`Layers::has_mounts`] it appears in the
    /// place of a `shared` folder such as `/tmp`.
    #[must_use]
    pub fn private(self, dir: impl Into<Utf8PathBuf>, shared: impl Into<Utf8PathBuf>) -> Self {
        let dir = dir.into();
        self.metered(&dir).mount(shared, Mount::Private(dir))
    }

    /// Sends what the tree writes in `dir` to `upper`, which is metered. `work` is an empty folder
    /// on the same file system. The start fails without bubblewrap 0.11, or if the kernel objects.
    #[must_use]
    pub fn overlay(
        self,
        dir: impl Into<Utf8PathBuf>,
        upper: impl Into<Utf8PathBuf>,
        work: impl Into<Utf8PathBuf>,
    ) -> Self {
        let dir = dir.into();
        self.overlay_at(dir.clone(), upper, work, dir)
    }

    /// Like [`Self::overlay`], but it appears at `at`, which need not exist.
    #[must_use]
    pub fn overlay_at(
        self,
        dir: impl Into<Utf8PathBuf>,
        upper: impl Into<Utf8PathBuf>,
        work: impl Into<Utf8PathBuf>,
        at: impl Into<Utf8PathBuf>,
    ) -> Self {
        let lower = dir.into();
        let upper = upper.into();
        let work = work.into();
        self.metered(&upper)
            .mount(at, Mount::Overlay { lower, upper, work })
    }

    pub(crate) fn has_overlay(&self) -> bool {
        let mut mounts = self.mounts.iter();
        mounts.any(|(_, mount)| matches!(mount, Mount::Overlay { .. }))
    }

    fn mount(mut self, at: impl Into<Utf8PathBuf>, mount: Mount) -> Self {
        self.mounts.push((at.into(), mount));
        self
    }
}
