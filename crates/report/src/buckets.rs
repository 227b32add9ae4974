//! The outcome of an experiment on property-based testing: the bucket chart, and who beats whom.

mod chart;
mod text;

use camino::Utf8Path;
use serde::Serialize;

use crate::{Error, page};

/// An analysed experiment.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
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
#[non_exhaustive]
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
#[non_exhaustive]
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
    /// Writes the charts alone if `path` ends in `.svg`, and otherwise the whole page.
    pub fn write(&self, path: &Utf8Path) -> Result<(), Error> {
        let text = if page::is_svg(path) {
            chart::svg(self, &self.workloads)?
        } else {
            self.page()?
        };
        page::write(path, &text)
    }

    fn page(&self) -> Result<String, Error> {
        let charts = self.workloads.chunks(1).map(|one| chart::svg(self, one));
        let context = minijinja::context! {
            experiment => self,
            charts => charts.collect::<Result<Vec<_>, _>>()?,
            labels => self.labels(),
            buckets_note => self.buckets_note(),
            comparison_note => self.comparison_note(),
        };
        page::render(include_str!("buckets/page.html"), context)
    }

    fn labels(&self) -> Vec<String> {
        let below = self.bounds.iter().map(|bound| format!("< {bound} s"));
        below.chain(["rest".into()]).collect()
    }

    fn buckets_note(&self) -> String {
        let trial = if self.by_mean {
            "the mean of its trials"
        } else {
            "its slowest trial"
        };
        format!(
            "A task is solved if every trial found the bug in time, and is placed by {trial}. The rest are slower, partly solved or unsolved."
        )
    }

    fn comparison_note(&self) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn experiment() -> Experiment {
        let strategy = |name: &str, buckets: [usize; 3], against| Strategy {
            name: name.into(),
            solved: buckets[0] + buckets[1],
            partial: 1,
            buckets: buckets.into(),
            against,
        };
        Experiment {
            bounds: vec![0.1, 1.0],
            workloads: vec![Workload {
                name: "<i>\u{1b}".into(),
                strategies: vec![
                    strategy("<b>&", [30, 0, 10], vec![None, Some((7, 0.9))]),
                    strategy("slow", [0, 20, 20], vec![Some((0, 0.1)), None]),
                ],
                compared: 20,
            }],
            warnings: vec!["<u>".into()],
            ..Experiment::default()
        }
    }

    #[test]
    fn segments_are_as_wide_as_their_counts() {
        let experiment = experiment();
        let svg = chart::svg(&experiment, &experiment.workloads).unwrap();
        let segments = svg.lines().filter(|line| line.contains("<title>"));
        let widths: Vec<_> = segments
            .map(|line| line.split('"').nth(5).unwrap())
            .collect();
        assert_eq!(widths, ["420.0", "140.0", "280.0", "280.0"]);
    }

    #[test]
    fn names_stay_text() {
        let page = experiment().page().unwrap();
        assert!(page.contains("&lt;b&gt;&amp;") && page.contains("&lt;u&gt;"));
        assert!(["<b>", "<i>", "<u>"].iter().all(|tag| !page.contains(tag)));
        assert!(!experiment().text().contains('\u{1b}'));
    }

    #[test]
    fn the_text_has_the_counts_and_the_wins() {
        let text = experiment().text();
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(
            lines[1],
            "#  strategy  solved  partial  < 0.1 s  < 1 s  rest"
        );
        assert_eq!(
            lines[2],
            "1  <b>&          30        1       30      0    10"
        );
        assert!(lines.contains(&"1  <b>&             -  7 (0.90)"), "{text}");
    }
}
