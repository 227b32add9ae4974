//! What is shown of an experiment.

use serde::Serialize;

/// An analysed experiment.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Experiment {
    /// The seconds between buckets, rising.
    pub bounds: Vec<f64>,
    /// Whether a task is placed by the mean of its trials, and not by the slowest.
    pub by_mean: bool,
    /// Whether strategies are compared by their number of inputs, and not by time.
    pub by_inputs: bool,
    /// Each has a chart.
    pub workloads: Vec<Workload>,
    /// What the numbers leave out.
    pub warnings: Vec<String>,
}

/// The strategies on one workload.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Workload {
    /// Its name.
    pub name: String,
    /// A bar for each.
    pub strategies: Vec<Strategy>,
    /// How many tasks they are compared on.
    pub compared: usize,
}

/// One strategy on one workload.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Strategy {
    /// Its name.
    pub name: String,
    /// Tasks on which every trial found the bug.
    pub solved: usize,
    /// Tasks on which only some did.
    pub partial: usize,
    /// Tasks in each bucket, fastest first; one more than there are bounds.
    pub buckets: Vec<usize>,
    /// Against each of the workload's strategies: the tasks won, and the mean A12.
    pub against: Vec<Option<(usize, f64)>>,
}

impl Experiment {
    pub(super) fn labels(&self) -> Vec<String> {
        let below = self.bounds.iter().map(|bound| format!("< {bound} s"));
        below.chain(["rest".into()]).collect()
    }

    pub(super) fn buckets_note(&self) -> String {
        let trial = if self.by_mean {
            "the mean of its trials"
        } else {
            "its slowest trial"
        };
        format!(
            "A task is solved if every trial found the bug in time, and is placed by {trial}. The rest are slower, partly solved or unsolved."
        )
    }

    pub(super) fn comparison_note(&self) -> String {
        let less = if self.by_inputs {
            "fewer inputs"
        } else {
            "less time"
        };
        format!(
            "A cell has the tasks on which its row needed {less} than its column with p < 0.05, uncorrected. In brackets is the mean A12: the chance that a trial of the row needs {less}."
        )
    }
}
