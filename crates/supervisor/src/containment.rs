//! What a tree may use, see and write.

use camino::Utf8PathBuf;

use crate::cgroup::{self, Controller};
use crate::{Enforcement, Layer, Layers, Limit, Limits, Means};

/// The confines of a [`crate::Command`]. Unless more is granted, the whole file system is
/// read-only and the only network is a loopback of its own.
///
/// Paths must be absolute. What the machine's layers cannot enforce is in [`Self::enforcement`].
#[derive(Debug, Clone)]
pub struct Containment {
    pub(crate) layers: Layers,
    pub(crate) limits: Limits,
    pub(crate) cores: Vec<usize>,
    pub(crate) network: bool,
    pub(crate) mounts: Vec<(Utf8PathBuf, Mount)>,
    pub(crate) needed: Vec<Utf8PathBuf>,
    pub(crate) metered: Vec<Utf8PathBuf>,
    pub(crate) devices: Vec<Utf8PathBuf>,
}

/// What appears at a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Mount {
    ReadOnly,
    Writable(Utf8PathBuf),
    /// A folder of the tree's own in the place of one that everybody shares.
    Private(Utf8PathBuf),
    Overlay {
        lower: Utf8PathBuf,
        upper: Utf8PathBuf,
        work: Utf8PathBuf,
    },
    Empty,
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
            needed: Vec::new(),
            metered: Vec::new(),
            devices: Vec::new(),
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

    /// Lets the tree write in a folder, which is not metered. Under bubblewrap it appears at `at`.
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

    /// Keeps a path visible and read-only, even inside a folder that is writable or private.
    #[must_use]
    pub fn read_only(mut self, path: impl Into<Utf8PathBuf>) -> Self {
        self.needed.push(path.into());
        self
    }

    /// Keeps a device below `/dev` usable. Bubblewrap shows only `null`, `random` and the like.
    #[must_use]
    pub fn device(mut self, path: impl Into<Utf8PathBuf>) -> Self {
        self.devices.push(path.into());
        self
    }

    /// Under bubblewrap, shows a folder as empty.
    #[must_use]
    pub fn hidden(self, dir: impl Into<Utf8PathBuf>) -> Self {
        self.mount(dir, Mount::Empty)
    }

    /// Meters `dir`, and under bubblewrap shows it in the place of a `shared` folder such as `/tmp`.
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
        let (lower, upper, work) = (dir.into(), upper.into(), work.into());
        self.metered(&upper)
            .mount(at, Mount::Overlay { lower, upper, work })
    }

    /// The layers that a start will use, and what they enforce. A start that cannot have them fails.
    pub fn enforcement(&self) -> Enforcement {
        let hierarchies = cgroup::needed(self);
        let by_cgroup = |controller, otherwise| {
            let offered = hierarchies.iter().any(|one| one.offers(controller));
            Some(if offered { Means::Kernel } else { otherwise })
        };
        let sandboxed = self.layers.has(Layer::Bubblewrap);
        let by_sandbox = sandboxed.then_some(Means::Kernel);
        let by_meter = (!self.metered.is_empty()).then_some(Means::Polling);
        let memory = by_cgroup(Controller::Memory, Means::Polling);
        let cores = by_cgroup(Controller::Cpuset, Means::Affinity);
        let processes = by_cgroup(Controller::Pids, Means::Polling);

        let mut record = Enforcement::default();
        record.layers.push(Layer::Keeper);
        record
            .layers
            .extend((!hierarchies.is_empty()).then_some(Layer::Cgroup));
        record.layers.extend(sandboxed.then_some(Layer::Bubblewrap));
        for (limit, asked, means) in [
            (Limit::Memory, self.limits.memory_bytes.is_some(), memory),
            (Limit::Cores, !self.cores.is_empty(), cores),
            (Limit::Processes, self.limits.processes.is_some(), processes),
            (Limit::Disk, self.limits.disk_bytes.is_some(), by_meter),
            (Limit::Files, self.limits.files.is_some(), by_meter),
            (Limit::Network, !self.network, by_sandbox),
            (Limit::Writes, true, by_sandbox),
        ] {
            match (asked, means) {
                (false, _) => {}
                (true, Some(means)) => drop(record.enforced.insert(limit, means)),
                (true, None) => record.not_enforced.push(limit),
            }
        }
        record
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
