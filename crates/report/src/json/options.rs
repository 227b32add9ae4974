//! The options that made the scores, as `scores.json` records them.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use tiltyard_scoring::{Formula, Missing, Options, Weights};

use crate::Error;

/// Rises when a field goes or changes its meaning, not when one is added.
pub(super) const FORMAT: u32 = 1;

#[derive(Deserialize)]
struct Recorded {
    formula: Formula,
    weights: Weights,
    filters: Filters,
    missing_option: Option<Missing>,
    bootstrap: Option<Bootstrap>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Filters {
    budgets: Vec<u32>,
    tools: Vec<String>,
    benchmarks: Vec<String>,
}

impl From<&Options> for Filters {
    fn from(options: &Options) -> Self {
        Self {
            budgets: options.only_budgets.clone(),
            tools: options.only_tools.clone(),
            benchmarks: options.only_benchmarks.clone(),
        }
    }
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
    let fix = "remove it, or give a scoring flag such as --formula";
    let recorded = tiltyard_files::read_record::<Recorded>(&path, FORMAT, fix)?;
    Ok(recorded.map(Recorded::options))
}

impl Recorded {
    fn options(self) -> Options {
        let mut options = Options::default();
        options.formula = self.formula;
        options.missing = self.missing_option;
        options.weights = self.weights;
        // JUGE's formula records a weight of 0 for faults, whatever it was given.
        if self.formula == Formula::Juge {
            options.weights.faults = Weights::default().faults;
        }
        options.only_budgets = self.filters.budgets;
        options.only_tools = self.filters.tools;
        options.only_benchmarks = self.filters.benchmarks;
        if let Some(bootstrap) = self.bootstrap {
            options.resamples = bootstrap.resamples;
            options.seed = bootstrap.seed;
        }
        options
    }
}
