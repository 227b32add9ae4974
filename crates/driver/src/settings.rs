//! What a tool may use, and how it is timed.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use camino::Utf8PathBuf;
use tiltyard_results::{Late, ViewKind};
use tiltyard_supervisor::{Layer, Layers, Limits, may_run_uncontained};

/// What a tool may use, and how it is timed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The limits of one process of the tool, with all that it starts.
    pub limits: Limits,
    /// How many cores a run has to itself.
    pub cores: NonZeroUsize,
    /// How much is kept of each of its two logs.
    pub output_bytes: usize,
    /// Whether it can reach the network.
    pub network: bool,
    /// The layers of containment to use, where the machine has them.
    pub layers: Layers,
    /// The longest that it may take to get ready.
    pub preparation_limit: Duration,
    /// What happens when its budget ends.
    pub late: Late,
    /// The view of its folder that is wanted. An overlay falls back to a copy.
    pub view: ViewKind,
    /// Whether one process gets all the classes of a subject.
    pub multi_class: bool,
    /// If it may measure its tests while it generates, the settings for that.
    #[doc(hidden)]
    pub feedback: Option<tiltyard_jvm::Settings>,
    /// Variables beside the few that every tool gets.
    pub env: BTreeMap<String, String>,
    /// The names of variables that are passed on from our environment, and masked in all that is kept.
    pub secrets: Vec<String>,
    /// Absolute paths that it and its tests may read.
    pub mounts: Vec<Utf8PathBuf>,
    /// The path at which its folder appears, if not its own. It needs bubblewrap.
    pub mount_at: Option<Utf8PathBuf>,
    /// How many of its runs may go at a time.
    pub max_parallel: Option<NonZeroUsize>,
    /// How many GPUs a run has to itself.
    pub gpus: usize,
    /// Words before its command, with `{dir}` for the run's folder and `{gpus}` for its devices.
    pub wrapper: Vec<String>,
}

impl Settings {
    /// The default limit on memory, in bytes.
    pub const MEMORY: u64 = 4 << 30;
    /// The default limit on processes and threads.
    pub const PROCESSES: u64 = 4096;
    /// The default limit on what a run writes, in bytes.
    pub const DISK: u64 = 2 << 30;
    /// The default limit on the files that a run makes.
    pub const FILES: u64 = 100_000;
    /// The default of [`Settings::output_bytes`].
    pub const OUTPUT: usize = 1 << 20;
    /// The default of [`Settings::preparation_limit`], in seconds.
    pub const PREPARATION_SECONDS: u32 = 300;

    /// The defaults, with the layers that `TILTYARD_LAYERS` allows.
    pub fn from_env() -> Result<Self, crate::Error> {
        Ok(Self::new(Layers::from_env()?))
    }

    /// The defaults, with these layers.
    pub fn new(layers: Layers) -> Self {
        let mut limits = Limits::default();
        limits.memory_bytes = Some(Self::MEMORY);
        limits.processes = Some(Self::PROCESSES);
        limits.disk_bytes = Some(Self::DISK);
        limits.files = Some(Self::FILES);
        Self {
            limits,
            cores: NonZeroUsize::MIN,
            output_bytes: Self::OUTPUT,
            network: false,
            layers,
            preparation_limit: Duration::from_secs(Self::PREPARATION_SECONDS.into()),
            late: Late::default(),
            view: ViewKind::default(),
            multi_class: false,
            feedback: None,
            env: BTreeMap::new(),
            secrets: Vec::new(),
            mounts: Vec::new(),
            mount_at: None,
            max_parallel: None,
            gpus: 0,
            wrapper: Vec::new(),
        }
    }

    /// Whether `env` and `secrets` may have this name.
    pub fn is_variable(name: &str) -> bool {
        let is_word = name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_ours = name.starts_with("TILTYARD_");
        is_word && !is_ours && name.starts_with(|first: char| !first.is_ascii_digit())
    }

    /// Whether its wrapper is left to contain it. A container engine needs the sockets, mounts and
    /// privileges that our layers take away.
    pub(crate) fn trusts_wrapper(&self) -> bool {
        !self.wrapper.is_empty() && may_run_uncontained()
    }

    pub(crate) fn usable_layers(&self) -> Layers {
        match (self.trusts_wrapper(), self.layers.allows(Layer::Cgroup)) {
            (false, _) => self.layers,
            (true, true) => Layers::KEEPER.with(Layer::Cgroup),
            (true, false) => Layers::KEEPER,
        }
    }

    pub(crate) fn has_bubblewrap(&self) -> bool {
        self.usable_layers().has(Layer::Bubblewrap)
    }
}
