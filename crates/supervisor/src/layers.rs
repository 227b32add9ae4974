//! The user's choice of layers.

use std::str::FromStr;

use crate::{Error, Layer, uncontained};

const VARIABLE: &str = "TILTYARD_LAYERS";

/// The layers that may be used where the machine has them. Parsed from names between commas.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layers {
    /// One bit for each layer.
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

    /// These layers and `layer`.
    #[must_use]
    pub fn with(self, layer: Layer) -> Self {
        let named = self.named | layer.bit();
        Self { named, ..self }
    }

    /// These layers except `layer`. The keeper cannot be removed.
    #[must_use]
    pub fn without(self, layer: Layer) -> Self {
        let named = self.named & !layer.bit() | Layer::Keeper.bit();
        Self { named, ..self }
    }

    /// Whether `layer` may be used, if the machine has it.
    pub fn allows(self, layer: Layer) -> bool {
        let is_always_tried = matches!(layer, Layer::Landlock | Layer::Seccomp);
        self.named & layer.bit() != 0 || is_always_tried && self.must_protect_files()
    }

    pub(crate) fn must_protect_files(self) -> bool {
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
            let unknown = |_| Error::UnknownLayer(name.escape_debug().to_string());
            layers = layers.with(name.parse().map_err(unknown)?);
        }
        Ok(layers)
    }
}
