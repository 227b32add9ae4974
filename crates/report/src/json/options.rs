//! Reading back from `scores.json` what made the scores.

use camino::Utf8Path;
use serde::Deserialize;
use tiltyard_scoring::{Formula, Missing, Options};

use super::Weights;
use crate::Error;

#[derive(Deserialize)]
struct Recorded {
    formula: String,
    weights: Weights,
    filters: Filters,
    missing_option: Option<String>,
    bootstrap: Option<Bootstrap>,
}

#[derive(Deserialize)]
struct Filters {
    budgets: Vec<u32>,
    tools: Vec<String>,
    benchmarks: Vec<String>,
}

#[derive(Deserialize)]
struct Bootstrap {
    resamples: u32,
    seed: u64,
}

/// The options that made the scores in `folder`, or `None` if it has no `scores.json`.
///
/// # Errors
///
/// If that file is damaged, or of a newer format.
pub fn recorded_options(folder: &Utf8Path) -> Result<Option<Options>, Error> {
    let path = folder.join("scores.json");
    let read = crate::evidence::json::<Recorded>(&path);
    let options = read.and_then(|recorded| recorded.map(Recorded::options).transpose());
    options.map_err(|cause| Error::Scores { path, cause })
}

impl Recorded {
    fn options(self) -> Result<Options, String> {
        let mut options = Options::default();
        options.formula = named(Formula::ALL, Formula::name, &self.formula)?;
        let missing = self
            .missing_option
            .map(|name| named(Missing::ALL, Missing::name, &name));
        options.missing = missing.transpose()?;
        let weights = &mut options.weights;
        (weights.lines, weights.conditions) = (self.weights.lines, self.weights.conditions);
        weights.mutants = self.weights.mutants;
        // The other formula records 0, whatever it was given.
        if options.formula == Formula::Documented {
            weights.faults = self.weights.faults;
        }
        options.only_budgets = self.filters.budgets;
        options.only_tools = self.filters.tools;
        options.only_benchmarks = self.filters.benchmarks;
        (options.resamples, options.seed) = match self.bootstrap {
            Some(bootstrap) => (bootstrap.resamples, bootstrap.seed),
            None => (options.resamples, options.seed),
        };
        Ok(options)
    }
}

fn named<T: Copy>(all: &[T], name: fn(T) -> &'static str, given: &str) -> Result<T, String> {
    let found = all.iter().copied().find(|&one| name(one) == given);
    found.ok_or_else(|| format!("{given:?} is not known to this Tiltyard"))
}
