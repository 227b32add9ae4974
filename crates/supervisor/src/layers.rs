//! The means of containment, and which of them may be used.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, bubblewrap, cgroup, landlock, namespaces, seccomp, uncontained};

const VARIABLE: &str = "TILTYARD_LAYERS";

/// One means of containment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layer {
    /// A subreaper that ends the tree, with limits by polling. It is always used.
    Keeper,
    /// A cgroup beneath the caller's own.
    Cgroup,
    /// Namespaces for processes, the network and mounts.
    Bubblewrap,
    /// Namespaces for the network and mounts, where there is no bubblewrap.
    Namespaces,
    /// The kernel's rules on the files, sockets and processes that a tree may touch.
    Landlock,
    /// A check of the system calls that none of the other layers covers.
    Seccomp,
}

impl Layer {
    const ALL: [Self; 6] = [
        Self::Keeper,
        Self::Cgroup,
        Self::Bubblewrap,
        Self::Namespaces,
        Self::Landlock,
        Self::Seccomp,
    ];

    /// Why this user cannot have the layer on this machine. It is tried once, on the first call.
    pub fn obstacle(self) -> Option<&'static str> {
        match self {
            Self::Keeper => None,
            Self::Cgroup => cgroup::hierarchies().err(),
            Self::Bubblewrap => bubblewrap::installed().err(),
            Self::Namespaces => namespaces::obstacle(),
            Self::Landlock => landlock::version().err(),
            Self::Seccomp => seccomp::obstacle(),
        }
    }

    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Keeper => "keeper",
            Self::Cgroup => "cgroup",
            Self::Bubblewrap => "bubblewrap",
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Seccomp => "seccomp",
        })
    }
}

/// The layers that may be used where the machine has them. Parsed from names between commas.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layers {
    named: u8,
    /// Whether Landlock and seccomp are used though not named, and a start is refused where nothing
    /// stops writes. [`crate::consent_to_run_uncontained`] lifts both.
    protects_files: bool,
}

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self {
        named: u8::MAX,
        protects_files: true,
    };

    /// The keeper alone, for a program that is trusted with the caller's files.
    pub const KEEPER: Self = Self {
        named: Layer::Keeper.bit(),
        protects_files: false,
    };

    /// Those that `TILTYARD_LAYERS` names, or all of them.
    pub fn from_env() -> Result<Self, Error> {
        std::env::var_os(VARIABLE)
            .unwrap_or_default()
            .to_string_lossy()
            .parse()
    }

    /// The same with one more.
    #[must_use]
    pub fn with(self, layer: Layer) -> Self {
        let named = self.named | layer.bit();
        Self { named, ..self }
    }

    /// The same without one.
    #[must_use]
    pub fn without(self, layer: Layer) -> Self {
        let named = self.named & !layer.bit() | Layer::Keeper.bit();
        Self { named, ..self }
    }

    /// Whether `layer` is among them.
    pub fn allows(self, layer: Layer) -> bool {
        let is_always_tried = matches!(layer, Layer::Landlock | Layer::Seccomp);
        self.named & layer.bit() != 0 || is_always_tried && self.insists()
    }

    /// Whether `layer` is among them, and the machine has it.
    pub fn has(self, layer: Layer) -> bool {
        self.allows(layer) && layer.obstacle().is_none()
    }

    /// Whether a tree sees folders at other paths than their own, and has a `/tmp` to itself.
    pub fn has_mounts(self) -> bool {
        self.has(Layer::Bubblewrap) || self.has(Layer::Namespaces)
    }

    /// Whether a tree can write in its own folders only.
    pub fn stops_writes(self) -> bool {
        self.has(Layer::Landlock) || self.has_mounts()
    }

    /// Fails if nothing stops a tree's writes, unless the user has agreed to that.
    pub fn require_protection(self) -> Result<(), Error> {
        match self.insists() && !self.stops_writes() {
            true => Err(Error::Uncontained(
                Layer::Landlock.obstacle().unwrap_or_default(),
            )),
            false => Ok(()),
        }
    }

    fn insists(self) -> bool {
        self.protects_files && !uncontained::may_run_uncontained()
    }
}

impl FromStr for Layers {
    type Err = Error;

    fn from_str(names: &str) -> Result<Self, Error> {
        if names.is_empty() {
            return Ok(Self::ALL);
        }
        let mut layers = Self {
            protects_files: true,
            ..Self::KEEPER
        };
        for name in names.split(',').map(str::trim) {
            let layer = Layer::ALL.into_iter().find(|it| it.to_string() == name);
            let unknown = || Error::UnknownLayer(name.escape_debug().to_string());
            layers = layers.with(layer.ok_or_else(unknown)?);
        }
        Ok(layers)
    }
}
