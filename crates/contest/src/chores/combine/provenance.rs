//! `parts.json`: which runs a combined run was made of. Those may be renumbered or made again.

use std::collections::{BTreeMap, HashSet};

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tiltyard_driver::layout::RECORD;
use tiltyard_files::At;

use super::Part;
use crate::results::{Results, Run};
use crate::{Error, Event, Progress, aside, files};

const FILE: &str = "parts.json";
const FORMAT: u32 = 1;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Provenance {
    format: u32,
    /// By tool, the hash of its run's record, which has the seed and the times. JUGE's have none.
    runs: BTreeMap<String, Option<String>>,
}

impl Provenance {
    pub(super) fn of(parts: &[Part<'_>]) -> Result<Self, Error> {
        let mut runs = BTreeMap::new();
        for part in parts {
            let path = part.run.dir.join(RECORD);
            let record = part
                .class
                .as_ref()
                .map(|_| files::head(&path).at(&path))
                .transpose()?;
            runs.insert(
                part.tool.into(),
                record.map(|text| format!("{:x}", Sha256::digest(text))),
            );
        }
        Ok(Self {
            format: FORMAT,
            runs,
        })
    }

    pub(super) fn write(&self, run: &Utf8Path) -> Result<(), Error> {
        Ok(files::write_json(&run.join(FILE), self)?)
    }
}

/// Sets aside the combined runs whose parts are other runs by now, or have another number. `wanted`
/// is by the number and the benchmark.
pub(super) fn set_aside_outdated(
    results: &Results,
    wanted: &BTreeMap<(u32, String), Provenance>,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let recorded = wanted
        .values()
        .filter(|it| it.runs.values().any(Option::is_some));
    let recorded = HashSet::<_>::from_iter(recorded);
    let mut outdated: Vec<Run> = Vec::new();
    for run in results.runs()? {
        let Some(made) =
            files::read_record::<Provenance>(&run.dir.join(FILE), FORMAT, "remove it")?
        else {
            continue;
        };
        let is_outdated = match wanted.get(&(run.number, run.benchmark.clone())) {
            // The union of other tools is refused instead.
            Some(now) => *now != made && now.runs.keys().eq(made.runs.keys()),
            None => recorded.contains(&made),
        };
        outdated.extend(is_outdated.then_some(run));
    }
    if !outdated.is_empty() {
        let folder = aside::set_aside(&outdated, &results.dir)?;
        progress(Event::Warning(&format!(
            "the parts of {} combined run(s) were renumbered or made again, so those were moved to {folder}",
            outdated.len()
        )));
    }
    Ok(())
}
