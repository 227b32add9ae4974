//! The means of containment, and which of them may be used.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, bubblewrap, cgroup};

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
}

impl Layer {
    const ALL: [Self; 3] = [Self::Keeper, Self::Cgroup, Self::Bubblewrap];

    /// Why this user cannot have the layer on this machine. It is tried once, on the first call.
    pub fn obstacle(self) -> Option<&'static str> {
        match self {
            Self::Keeper => None,
            Self::Cgroup => cgroup::hierarchies().err(),
            Self::Bubblewrap => bubblewrap::installed().err(),
        }
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Keeper => "keeper",
            Self::Cgroup => "cgroup",
            Self::Bubblewrap => "bubblewrap",
        })
    }
}

/// The layers that may be used where the machine has them. Parsed from names between commas.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layers {
    cgroup: bool,
    bubblewrap: bool,
}

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self {
        cgroup: true,
        bubblewrap: true,
    };

    /// The keeper alone.
    pub const KEEPER: Self = Self {
        cgroup: false,
        bubblewrap: false,
    };

    /// Those that `TILTYARD_LAYERS` names, or all of them.
    pub fn from_env() -> Result<Self, Error> {
        std::env::var_os(VARIABLE)
            .unwrap_or_default()
            .to_string_lossy()
            .parse()
    }

    /// The same, but for bubblewrap.
    #[must_use]
    pub fn without_bubblewrap(self) -> Self {
        Self {
            bubblewrap: false,
            ..self
        }
    }

    /// Whether `layer` is among them.
    pub fn allows(self, layer: Layer) -> bool {
        match layer {
            Layer::Keeper => true,
            Layer::Cgroup => self.cgroup,
            Layer::Bubblewrap => self.bubblewrap,
        }
    }

    /// Whether `layer` is among them, and the machine has it.
    pub fn has(self, layer: Layer) -> bool {
        self.allows(layer) && layer.obstacle().is_none()
    }
}

impl FromStr for Layers {
    type Err = Error;

    fn from_str(names: &str) -> Result<Self, Error> {
        if names.is_empty() {
            return Ok(Self::ALL);
        }
        let mut layers = Self::KEEPER;
        for name in names.split(',').map(str::trim) {
            match Layer::ALL.into_iter().find(|l| l.to_string() == name) {
                Some(Layer::Keeper) => {}
                Some(Layer::Cgroup) => layers.cgroup = true,
                Some(Layer::Bubblewrap) => layers.bubblewrap = true,
                None => return Err(Error::UnknownLayer(name.escape_debug().to_string())),
            }
        }
        Ok(layers)
    }
}
