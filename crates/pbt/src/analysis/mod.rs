//! What a store says: which tasks each strategy solved, how fast, and who beats whom.
//!
//! Here a *task* is a workload, a set of mutations and a property.

mod current;
mod significance;
mod trials;
mod workload;

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use serde::Serialize;

pub use self::significance::{Pair, Significance, TaskComparison};
use self::trials::StrategyId;
use crate::Error;
use crate::error::choices;
use crate::store::Contents;

/// How to analyse. The default is as in ETNA's study of 2023.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Options {
    /// The seconds between buckets, rising.
    pub bounds: Vec<f64>,
    /// Whether a task is placed by the mean of its trials, and not by the slowest.
    pub by_mean: bool,
    /// Seconds within which a bug must be found, where that is less than a trial's timeout.
    pub limit: Option<f64>,
    /// Whether significance compares the number of inputs, and not time.
    pub by_inputs: bool,
    /// Strategies that always try the same inputs.
    pub deterministic: Vec<String>,
    /// The strategies to look at; empty for all.
    pub strategies: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            bounds: vec![0.1, 1.0, 10.0, 60.0],
            by_mean: false,
            limit: None,
            by_inputs: false,
            deterministic: Vec::new(),
            strategies: Vec::new(),
        }
    }
}

/// The outcome of an experiment.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    format: u32,
    /// By workload, and then by strategy.
    pub workloads: BTreeMap<String, BTreeMap<String, Tally>>,
    /// By workload.
    pub significance: BTreeMap<String, Significance>,
    /// How it was made.
    pub options: Options,
    /// What the numbers leave out or cannot be sure of.
    pub warnings: Vec<String>,
}

/// One strategy on one workload.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// Tasks on which every trial found the bug in time.
    pub solved: usize,
    /// Tasks on which some did, but not all.
    pub partial: usize,
    /// Tasks below each bound and not below the one before, and then all others.
    pub buckets: Vec<usize>,
}

/// Analyses a store that Tiltyard or ETNA wrote.
pub fn analyse(store: &Utf8Path, options: &Options) -> Result<Analysis, Error> {
    let positive = |seconds: &f64| seconds.is_finite() && *seconds > 0.0;
    if !options.bounds.is_sorted_by(|a, b| a < b)
        || !options.bounds.iter().chain(&options.limit).all(positive)
    {
        return Err(Error::Request("the bounds and the limit must be seconds above 0, and the bounds must rise, as in 0.1,1,10,60".into()));
    }
    let contents = Contents::read(store)?;
    let mut records = Vec::new();
    let cut_off = contents.each(|record| records.push(record))?;
    let mut analysis = Analysis {
        format: 1,
        workloads: BTreeMap::new(),
        significance: BTreeMap::new(),
        options: options.clone(),
        warnings: cut_off.into_iter().collect(),
    };
    let (mut searches, others): (Vec<_>, Vec<_>) = records
        .iter()
        .partition(|record| matches!(record.mode(), "solve" | "cross"));
    analysis.warn(
        others.len(),
        "",
        "record(s) are of the modes Sample, Test or Shrink, and are left out",
    );
    analysis.warn(
        current::retain(&mut searches),
        "",
        "record(s) were made before the source or the `params` changed, and are left out",
    );
    let mut known = BTreeSet::new();
    for (name, mut tasks) in trials::gather(searches.into_iter(), options.limit) {
        let mut labels = trials::labels(&tasks);
        known.extend(
            labels
                .iter()
                .flat_map(|(id, label)| [id.name.to_owned(), label.clone()]),
        );
        labels.retain(|id, label| {
            options.strategies.is_empty() || is_among(id, label, &options.strategies)
        });
        tasks
            .values_mut()
            .for_each(|cells| cells.retain(|id, _| labels.contains_key(id)));
        tasks.retain(|_, cells| !cells.is_empty());
        analysis.add(name, tasks, &labels);
    }
    let mut named = options.strategies.iter().chain(&options.deterministic);
    if let Some(name) = named.find(|&name| !known.contains(name)) {
        let known = choices(name, known.iter().map(String::as_str));
        return Err(Error::Request(format!(
            "{store} has no strategy `{name}`; {known}"
        )));
    }
    Ok(analysis)
}

fn is_among(id: &StrategyId<'_>, label: &str, names: &[String]) -> bool {
    names.iter().any(|name| name == id.name || name == label)
}

impl Analysis {
    /// As `tiltyard pbt analyse --json` prints it.
    pub fn json(&self) -> String {
        // Nothing here has a key that is not a string, which is the one way to fail.
        serde_json::to_string(self).unwrap_or_default()
    }

    fn warn(&mut self, count: usize, workload: &str, what: &str) {
        if count > 0 {
            let colon = if workload.is_empty() { "" } else { ": " };
            self.warnings
                .push(format!("{workload}{colon}{count} {what}"));
        }
    }
}
