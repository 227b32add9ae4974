//! The files at the top of a campaign's folder.

use std::collections::BTreeMap;

use camino::Utf8Path;
use serde::Deserialize;
use serde_json::Value;

use super::Damage;

/// Named values that are shown as they are.
pub(crate) type Facts = BTreeMap<String, Value>;

/// `manifest.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    pub(crate) generation: Facts,
    pub(crate) benchmarks: BTreeMap<String, Facts>,
    pub(crate) tools: BTreeMap<String, Facts>,
}

/// `invocation.json`: how the campaign was last started.
#[derive(Deserialize)]
pub(crate) struct Invocation {
    pub(crate) command: Vec<String>,
    /// The text of the campaign file.
    pub(crate) campaign: String,
}

impl Manifest {
    pub(crate) fn read(dir: &Utf8Path, damage: &mut Damage) -> Option<Self> {
        damage.json(&dir.join("manifest.json"))
    }
}

impl Invocation {
    pub(crate) fn read(dir: &Utf8Path, damage: &mut Damage) -> Option<Self> {
        damage.json(&dir.join("invocation.json"))
    }
}
