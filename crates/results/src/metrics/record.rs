//! `metrics.json`: the details of a run's measurement, and the settings that it was made with.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use tiltyard_files::{self as files, Error};
use tiltyard_supervisor::Enforcement;

use super::compilation::Compilation;
use super::settings::{Engine, Settings};
use super::stages::{BrokenTest, Coverage, Stability};
use crate::layout::{METRICS, METRICS_RECORD};

/// The format of `metrics.json`, and of the files beside it.
pub const FORMAT: u32 = 1;
/// The key in [`Metrics::versions`] of the rules by which suites are run and counted. A record
/// without it went by revision 1.
pub const RULES: &str = "rules";
/// Today's revision of the rules. It goes up whenever the same suite may get other counts.
pub const RULES_REVISION: &str = "2";

/// What to do about a damaged file of `metrics/`.
pub(super) const FIX: &str = "remove the run's metrics/ and measure it again";

/// The record. In an archive it has only `format`, `status`, `stage_ms`, `settings` and `versions`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Metrics {
    /// The format of this file.
    pub format: u32,
    /// `ok`, or `unmeasured`.
    pub status: String,
    /// Why the stages that are `None` could not be measured.
    pub reason: Option<String>,
    /// The run with an identical suite whose measurement this is a copy of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_as: Option<String>,
    /// The JDK that compiled and ran the tests.
    pub jdk: Option<JdkVersion>,
    /// Its options for assertions, locale, time zone and encoding.
    pub jvm_options: Option<Vec<String>>,
    /// What held the tests to their limits.
    pub containment: Option<Enforcement>,
    /// The engine that gave the result.
    pub engine: Option<Engine>,
    /// What compiled.
    pub compilation: Option<Compilation>,
    /// Which tests are broken.
    pub stability: Option<Stability>,
    /// What the stable tests cover.
    pub coverage: Option<Coverage>,
    /// The stable tests that fail on the subject's faulty version.
    pub faults: Option<Vec<BrokenTest>>,
    /// The tests that tell the two versions apart only because one lacks something that they use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub incompatible: Vec<BrokenTest>,
    /// The real fault of the run's benchmark, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<FaultRecord>,
    /// Why the fast engine gave up a shortcut, and how often.
    pub fallbacks: Option<BTreeMap<String, usize>>,
    /// Wall time by stage.
    pub stage_ms: BTreeMap<String, u64>,
    /// How many mutants were kept apart from the others in each way.
    pub mutants_by_isolation: Option<BTreeMap<String, usize>>,
    /// The choices that can change a measurement.
    pub settings: Settings,
    /// The versions of Tiltyard, of its rules and of its libraries.
    pub versions: BTreeMap<String, String>,
}

/// A real fault, as it is recorded.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FaultRecord {
    /// The id of its subject, whose benchmarks all share it.
    pub name: String,
    /// Which version the tools see.
    pub direction: Direction,
    /// The commit of its fix.
    pub commit: Option<String>,
    /// The day of that commit, as `2025-03-31`.
    pub date: Option<String>,
}

/// Which version of a subject the tools write their tests for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Direction {
    /// The fixed one.
    #[default]
    Detect,
    /// The faulty one, given a description of the bug.
    Reproduce,
}

impl Direction {
    /// Its word in a campaign file.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A JDK, as it is recorded.
#[derive(Debug, Serialize, Deserialize)]
pub struct JdkVersion {
    /// Its folder.
    pub home: Utf8PathBuf,
    /// Such as `17.0.15`.
    pub version: String,
}

impl Metrics {
    /// The record of the run in the folder `run`. `None` if it is not measured, or JUGE measured it.
    pub fn read(run: &Utf8Path) -> Result<Option<Self>, Error> {
        read_json(run, METRICS_RECORD)
    }

    /// Writes it into the folder that becomes a run's `metrics/`.
    pub fn write(&self, metrics: &Utf8Path) -> Result<(), Error> {
        files::write_json(&metrics.join(METRICS_RECORD), self)
    }

    /// Whether Tiltyard has measured the run in the folder `run`, by other rules than today's.
    pub fn is_outdated(run: &Utf8Path) -> Result<bool, Error> {
        Ok(Self::read(run)?.is_some_and(|record| record.rules() != RULES_REVISION))
    }

    /// The first setting, rule or library that differs and can change a count.
    pub fn difference(&self, other: &Self) -> Option<String> {
        if let Some(setting) = self.settings.difference(&other.settings) {
            return Some(setting);
        }
        if self.rules() != other.rules() {
            let both = format!("{} and {}", self.rules(), other.rules());
            return Some(format!("by revisions {both} of Tiltyard's rules"));
        }
        ["pitest", "jacoco"].into_iter().find_map(|name| {
            let ours = self.versions.get(name)?;
            let theirs = other.versions.get(name)?;
            (ours != theirs).then(|| format!("{name}: {ours} and {theirs}"))
        })
    }

    fn rules(&self) -> &str {
        self.versions.get(RULES).map_or("1", String::as_str)
    }
}

/// Reads a JSON file of a run's `metrics/`, if it is there.
pub(super) fn read_json<T: DeserializeOwned>(
    run: &Utf8Path,
    name: &str,
) -> Result<Option<T>, Error> {
    files::read_record(&run.join(METRICS).join(name), FORMAT, FIX)
}
