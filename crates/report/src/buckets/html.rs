//! The page of an experiment.

use camino::Utf8Path;

use super::{Experiment, chart};
use crate::{Error, page};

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
        page::render(include_str!("page.html"), context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::buckets::{Strategy, Workload};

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
