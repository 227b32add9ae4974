//! The map as a page.

use camino::Utf8Path;

use super::chart;
use super::map::{FeatureMap, VERDICTS};
use crate::{Error, page};

impl FeatureMap {
    /// Writes the figure alone if `path` ends in `.svg`, and otherwise one offline page.
    pub fn write(&self, path: &Utf8Path) -> Result<(), Error> {
        let text = if page::is_svg(path) {
            chart::svg(self)?
        } else {
            let tools = &self.tools;
            let rows = self.rows();
            let total = self.features.len();
            let context = minijinja::context!(tools, rows, total, verdicts => VERDICTS);
            page::render(include_str!("page.html"), context)?
        };
        page::write(path, &text)
    }
}

#[cfg(test)]
mod tests {
    use crate::features::*;

    #[test]
    fn a_cell_leads_to_its_missed_lines_and_names_stay_text() {
        let line = |number, text: &str, ran| SourceLine {
            number,
            text: text.into(),
            ran: Some(ran),
        };
        let lines = vec![line(7, "if (a<b) {", true), line(8, "return 1;", false)];
        let cell = ToolResult {
            verdict: 3,
            counts: [0, 0, 0, 2, 1],
            listings: vec![Listing {
                file: "B.java".into(),
                lines,
            }],
            ..ToolResult::default()
        };
        let feature = Feature {
            id: "B_<i>".into(),
            cells: vec![Some(cell), None],
            ..Feature::default()
        };
        let tool = ToolColumn {
            name: "<script>".into(),
            counts: [0, 0, 0, 1, 0],
            ..ToolColumn::default()
        };
        let map = FeatureMap {
            tools: vec![tool, ToolColumn::default()],
            features: vec![feature],
        };
        let dir = camino_tempfile::tempdir().unwrap();
        map.write(&dir.path().join("map.html")).unwrap();
        let page = std::fs::read_to_string(dir.path().join("map.html")).unwrap();
        let panel = page.split_once("id=\"c0-0\"").unwrap().1;
        assert!(page.contains("href=\"#c0-0\"") && !page.contains("href=\"#c0-1\""));
        assert!(
            panel.contains("class=\"missed\" data-line=\"8\">return 1;")
                && panel.contains("a&lt;b")
        );
        assert!(!page.contains("<script>") && !page.contains("<i>"));

        map.write(&dir.path().join("map.svg")).unwrap();
        let figure = std::fs::read_to_string(dir.path().join("map.svg")).unwrap();
        let marks = Vec::from_iter(figure.lines().filter(|line| line.contains("<title>B_")));
        assert!(
            matches!(marks[..], [one] if one.contains("B_&lt;i&gt;: NC") && one.contains("rx=\"7\""))
        );
        assert!(figure.contains(">0 of 1<") && !figure.contains("<script>"));
    }
}
