//! One run's `generation.json`, `metrics.json` and standard error.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::Value;

use super::campaign::EnvValues;
use super::{Damage, Facts, open};

/// How much of the end of a failed tool's standard error is shown.
const LAST_BYTES: u64 = 1500;

/// What is known of a run. JUGE's folders have none of it.
#[derive(Default)]
pub(crate) struct RunFolder {
    pub(crate) generation: Option<Generation>,
    pub(crate) metrics: Option<Metrics>,
    /// If the tool was given another's tests to build on.
    pub(crate) additions: Option<Additions>,
    /// The tool's last words, if its run did not end well.
    pub(crate) errors: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Generation {
    ending: String,
    pub(crate) detail: Option<String>,
    pub(crate) cpu_ms: Option<f64>,
    pub(crate) peak_memory_bytes: Option<f64>,
    /// More than 1 if the two figures above are those of several runs together.
    pub(crate) classes_in_process: usize,
    pub(crate) seed: Option<u64>,
    pub(crate) usage: BTreeMap<String, f64>,
    pub(crate) usage_problem: Option<String>,
    pub(crate) sees_mutants: bool,
    pub(crate) given: Option<Facts>,
    pub(crate) src: Option<Utf8PathBuf>,
    pub(crate) cpu: Option<String>,
    pub(crate) cores_shared: bool,
    pub(crate) limits: Value,
    pub(crate) containment: Option<Containment>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Containment {
    pub(crate) layers: Vec<String>,
    pub(crate) not_enforced: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Metrics {
    pub(crate) reason: Option<String>,
    pub(crate) compilation: Option<Compilation>,
    pub(crate) stability: Option<Stability>,
    pub(crate) coverage: Option<Coverage>,
    pub(crate) faults: Option<Vec<Failure>>,
    pub(crate) jdk: Option<Jdk>,
    pub(crate) settings: Value,
    pub(crate) versions: Value,
}

#[derive(Deserialize)]
pub(crate) struct Compilation {
    pub(crate) dropped: Vec<Dropped>,
}

#[derive(Deserialize)]
pub(crate) struct Dropped {
    pub(crate) file: String,
    pub(crate) messages: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct Stability {
    pub(crate) broken: Vec<Failure>,
}

#[derive(Deserialize)]
pub(crate) struct Failure {
    pub(crate) test: String,
    pub(crate) reason: String,
}

#[derive(Deserialize)]
pub(crate) struct Coverage {
    pub(crate) lines_total: usize,
    pub(crate) covered_lines: Vec<u32>,
    #[serde(default)]
    pub(crate) missed_lines: Vec<u32>,
}

#[derive(Deserialize)]
pub(crate) struct Jdk {
    pub(crate) version: String,
}

/// `added.json`: how a suite differs from the one that its tool was given.
#[derive(Deserialize)]
pub(crate) struct Additions {
    added: Option<Items>,
    lost: Option<Items>,
}

#[derive(Deserialize)]
struct Items {
    lines: Option<Vec<u32>>,
    mutants: Option<Vec<u32>>,
}

impl Additions {
    pub(crate) const NAMES: [&str; 4] = ["Lines added", "Lines lost", "Kills added", "Kills lost"];

    /// In the order of [`Self::NAMES`], as far as they were measured.
    pub(crate) fn counts(&self) -> [Option<usize>; 4] {
        let lines = |items: &Option<Items>| Some(items.as_ref()?.lines.as_ref()?.len());
        let kills = |items: &Option<Items>| Some(items.as_ref()?.mutants.as_ref()?.len());
        [
            lines(&self.added),
            lines(&self.lost),
            kills(&self.added),
            kills(&self.lost),
        ]
    }
}

impl Generation {
    pub(crate) fn failed(&self) -> bool {
        self.ending != "ok"
    }
}

impl RunFolder {
    pub(crate) fn read(dir: &Utf8Path, damage: &mut Damage) -> Self {
        let mut generation: Option<Generation> = damage.json(&dir.join("generation.json"));
        let failed = generation.as_ref().is_some_and(Generation::failed);
        let given = generation.as_ref().is_some_and(|run| run.given.is_some());
        let log = dir.join("log_detailed.txt");
        let campaign = dir.parent().and_then(Utf8Path::parent).filter(|_| failed);
        let values = campaign.map(EnvValues::read).unwrap_or_default();
        if let Some(detail) = generation.as_mut().and_then(|run| run.detail.as_mut()) {
            *detail = values.blot(detail);
        }
        Self {
            generation,
            metrics: damage.json(&dir.join("metrics/metrics.json")),
            additions: given
                .then(|| damage.json(&dir.join("metrics/added.json")))
                .flatten(),
            errors: failed
                .then(|| damage.note(&log, tail(&log, &values)))
                .flatten(),
        }
    }
}

fn tail(path: &Utf8Path, values: &EnvValues) -> Result<Option<String>, String> {
    let Some((mut file, length)) = open(path)? else {
        return Ok(None);
    };
    // More is read than is shown, so that the cut cannot hide the start of a value from the search.
    let wanted = LAST_BYTES + values.longest() as u64;
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(length.saturating_sub(wanted)))
        .and_then(|_| file.take(wanted).read_to_end(&mut bytes))
        .map_err(|cause| cause.to_string())?;
    let text = values.blot(&String::from_utf8_lossy(&bytes));
    let text = &text[text.ceil_char_boundary(text.len().saturating_sub(LAST_BYTES as usize))..];
    let cut = if length > LAST_BYTES { "…" } else { "" };
    Ok((!text.trim().is_empty()).then(|| format!("{cut}{}", text.trim())))
}
