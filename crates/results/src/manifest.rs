//! `manifest.json`: what a campaign's runs were made with, and so must go on with.

use std::collections::BTreeMap;
use std::time::Duration;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use tiltyard_files::{self as files, Error};

use crate::facts::{self, Facts};
use crate::layout::{MANIFEST, is_safe_id};
use crate::metrics::{RULES, RULES_REVISION};

/// A campaign's plan, with the settings and hashes of its tools and benchmarks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The format of this file.
    pub format: u32,
    /// The version that last extended the campaign.
    pub tiltyard: String,
    /// Runs of each tool on each benchmark at each budget.
    pub runs: u32,
    /// The tools that have another number of runs. Unlike a fact, it may grow.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tool_runs: BTreeMap<String, u32>,
    /// In seconds.
    pub budgets: Vec<u32>,
    /// The seed, and the limits of tools.
    pub generation: Facts,
    /// The settings, rules and libraries of measuring.
    pub measurement: Facts,
    /// By id.
    pub benchmarks: BTreeMap<String, Facts>,
    /// By name.
    pub tools: BTreeMap<String, Facts>,
    /// The values of `env` that the file holds as they are, if release 0.1.0 wrote it.
    #[serde(skip)]
    pub plain_env_values: Vec<String>,
}

impl Manifest {
    /// Today's format.
    pub const FORMAT: u32 = 1;

    /// The manifest in the folder `out`, if a campaign has run there.
    pub fn read(out: &Utf8Path) -> Result<Option<Self>, Error> {
        let path = out.join(MANIFEST);
        let fix = "restore the campaign's manifest, or name another folder";
        let Some(mut manifest) = files::read_record::<Self>(&path, Self::FORMAT, fix)? else {
            return Ok(None);
        };
        let plain = manifest.tools.values_mut().flat_map(facts::hash_plain_env);
        manifest.plain_env_values = plain.collect();
        // Release 0.1.0 had neither option, and only facts that both manifests have are compared.
        if !manifest.measurement.is_empty() {
            manifest
                .measurement
                .entry("salvage".into())
                .or_insert(false.into());
        }
        for tool in manifest
            .tools
            .values_mut()
            .filter(|it| it.contains_key("sees_mutants"))
        {
            tool.entry("feedback".into()).or_insert(false.into());
        }
        let mut names = manifest.tools.keys().chain(manifest.benchmarks.keys());
        if let Some(name) = names.find(|name| !is_safe_id(name)) {
            let problem = format!("{name:?} cannot name a folder; {fix}");
            return Err(Error::input(&path, problem));
        }
        Ok(Some(manifest))
    }

    /// Like [`Manifest::read`], for a folder that must have one.
    pub fn require(out: &Utf8Path) -> Result<Self, Error> {
        let problem = "no campaign has run here; name the folder that `tiltyard run` had as --out";
        Self::read(out)?.ok_or_else(|| Error::input(out, problem))
    }

    /// Writes it into `out`.
    pub fn write(&self, out: &Utf8Path) -> Result<(), Error> {
        files::write_json(&out.join(MANIFEST), self)
    }

    /// How many runs it plans of a tool on each benchmark at each budget.
    pub fn runs_of(&self, tool: &str) -> u32 {
        match self.is_one_suite(tool) {
            true => 1,
            false => self.tool_runs.get(tool).copied().unwrap_or(self.runs),
        }
    }

    /// Whether a tool's tests are stored, and the same whatever the run's number. Release 0.1.0
    /// entered such tests once for each run.
    pub fn is_one_suite(&self, tool: &str) -> bool {
        let fact = |name| self.tools.get(tool)?.get(name)?.as_str();
        match fact("driver") {
            Some("developers") => true,
            Some("suites") => fact("suites").is_some_and(|path| !path.contains("{run}")),
            _ => false,
        }
    }

    /// The limit on a mutant's time that the campaign began with.
    pub fn mutant_limit(&self) -> Option<Duration> {
        let seconds = self.measurement.get("mutant_limit_seconds")?.as_f64()?;
        Duration::try_from_secs_f64(seconds).ok()
    }

    /// Whether an earlier Tiltyard wrote it, which measured by other rules.
    pub fn is_outdated(&self) -> bool {
        let rules = self.measurement.get(RULES);
        !self.measurement.is_empty() && rules.is_none_or(|it| it != RULES_REVISION)
    }
}
