//! The files at the top of a campaign's folder, without the values of any `env`.

use std::collections::BTreeMap;

use camino::Utf8Path;
use serde::Deserialize;
use serde_json::Value;

use super::{Damage, json};

const MANIFEST: &str = "manifest.json";
const ENV: &str = "env";
/// Shorter values turn up by chance.
const SHORTEST_VALUE: usize = 8;
const WITHHELD: &str = "# Not shown, since it may hold values of `env`.
# The next `tiltyard run` on this folder records it without them.";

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
    /// An earlier Tiltyard recorded the text as it was.
    #[serde(default)]
    hides_env: bool,
}

/// The values of `env` that an earlier Tiltyard left in a campaign's folder.
#[derive(Default)]
pub(super) struct EnvValues(Vec<String>);

impl Manifest {
    /// Of each `env`, it has only the names.
    pub(crate) fn read(dir: &Utf8Path, damage: &mut Damage) -> Option<Self> {
        let mut manifest: Self = damage.json(&dir.join(MANIFEST))?;
        for env in manifest
            .tools
            .values_mut()
            .filter_map(|facts| facts.get_mut(ENV))
        {
            let names = env
                .as_object()
                .into_iter()
                .flat_map(|env| env.keys().cloned());
            *env = names.collect();
        }
        Some(manifest)
    }
}

impl Invocation {
    pub(crate) fn read(dir: &Utf8Path, damage: &mut Damage) -> Option<Self> {
        let mut invocation: Self = damage.json(&dir.join("invocation.json"))?;
        if !invocation.hides_env {
            let values = EnvValues::read(dir);
            let mut words = invocation.campaign.split(|c: char| !c.is_alphanumeric());
            if !values.0.is_empty() || words.any(|word| word == ENV) {
                invocation.campaign = WITHHELD.into();
            }
            for word in &mut invocation.command {
                *word = values.blot(word);
            }
        }
        Some(invocation)
    }
}

impl EnvValues {
    /// From the manifest in `dir`, if there is one. A newer manifest has hashes, which no text holds.
    pub(super) fn read(dir: &Utf8Path) -> Self {
        let manifest: Manifest = json(&dir.join(MANIFEST)).ok().flatten().unwrap_or_default();
        let tables = manifest
            .tools
            .values()
            .filter_map(|facts| facts.get(ENV)?.as_object());
        let values = tables
            .flat_map(|env| env.values())
            .filter_map(Value::as_str);
        let mut values = Vec::from_iter(values.map(str::to_owned));
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self(values)
    }

    /// The length of the longest.
    pub(super) fn longest(&self) -> usize {
        self.0.first().map_or(0, String::len)
    }

    /// The text with a `*` for each byte of a value.
    pub(super) fn blot(&self, text: &str) -> String {
        let long = self.0.iter().filter(|value| value.len() >= SHORTEST_VALUE);
        long.fold(text.to_owned(), |text, value| {
            text.replace(value, &"*".repeat(value.len()))
        })
    }
}
