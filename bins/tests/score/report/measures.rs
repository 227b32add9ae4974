//! Any measure takes the place of the score, with the numbers of the summary's files.

use super::made_up::MadeUpCampaign;
use super::reader::PageReader;
use super::support::{CsvRow, TEN_TOOLS, TestDir};

pub(super) const THREE_TOOLS: MadeUpCampaign<'_> = MadeUpCampaign {
    tools: &["=a", "b,\"c\"", "d"],
    classes: 7,
    budgets: &[30],
    ..TEN_TOOLS
};

/// With the page open, and its scores in `scored/output`.
pub(super) fn three_tools(reader: &mut PageReader) -> TestDir {
    let dir = TestDir::with(&THREE_TOOLS);
    dir.run("tiltyard report out");
    dir.run("contest_transcript_single out -o transcript.csv");
    dir.scores("");
    reader.open(&dir.path("out/report.html"), 1280);
    dir
}

pub(super) fn rounded(row: &CsvRow, column: &str, decimals: usize) -> String {
    let text = row[column]
        .parse::<f64>()
        .map(|number| format!("{number:.decimals$}"));
    text.map_or("–".into(), |it| it.replace('-', "−"))
}

#[test]
fn the_summary_the_tests_and_the_tables_agree_with_the_files() {
    for mut reader in PageReader::both() {
        let dir = three_tools(&mut reader);
        let measures =
            "compile_rate pass_rate line_coverage branch_coverage mutation_score test_strength";
        let summary = dir.rows("scored/output/summary.csv");
        let means = summary
            .iter()
            .flat_map(|row| measures.split(' ').map(|it| rounded(row, it, 1)));
        assert_eq!(reader.texts("#rates td.rate"), Vec::from_iter(means));

        reader.choose("#significance .measure", "mutation_score");
        let of_measure = |file| {
            let mut rows = dir.rows(&format!("scored/output/{file}.csv"));
            rows.retain(|row| row.get("measure").is_none_or(|it| it == "mutation_score"));
            rows
        };
        let tests = of_measure("summary_tests");
        let figures = |row| {
            [
                rounded(row, "difference", 1),
                rounded(row, "a12", 2),
                rounded(row, "p_holm", 3),
            ]
        };
        assert_eq!(
            reader.texts("#pair-tests td"),
            Vec::from_iter(tests.iter().flat_map(figures))
        );
        assert!(
            reader
                .text("#duel-verdict")
                .contains(&format!("(p = {})", rounded(&tests[0], "p_holm", 3)))
        );

        // The open block is the first, and the open tool is the leader.
        let mut classes = of_measure("summary_by_class");
        classes.retain(|row| row["tool"] == summary[0]["tool"]);
        let own = classes
            .iter()
            .find(|row| row["benchmark"] == "P0-3")
            .unwrap();
        let mean = rounded(own, "mutation_score", 1);
        assert!(reader.text("#grid [aria-current]").starts_with(&mean));
        assert_eq!(reader.text("#spread .chosen .number"), mean);
        let pairs = of_measure("summary_tests_by_class");
        let is_first_two = |row: &&CsvRow| {
            row["tool_a"] != summary[2]["tool"] && row["tool_b"] != summary[2]["tool"]
        };
        let pair = pairs
            .iter()
            .filter(is_first_two)
            .find(|row| row["benchmark"] == "P0-3")
            .unwrap();
        assert_eq!(
            reader.texts("#pairs td")[1..3],
            [pair["magnitude"].clone(), rounded(pair, "p_holm", 3)]
        );

        classes.sort_by(|a, b| a["mutation_score"].cmp(&b["mutation_score"]));
        let [least, median, most] =
            [0, 3, 6].map(|index| rounded(&classes[index], "mutation_score", 1));
        let title = reader.eval("document.querySelector('#rates td:nth-child(7) .track').title");
        assert_eq!(title, format!("{least} to {most}, median {median}"));

        reader.choose("#show", "lead");
        let rival = reader.texts("#grid [data-tool='0'] .rival").remove(0);
        assert!(
            reader.texts("#board bdi")[1..]
                .iter()
                .any(|name| rival == format!("over {name}"))
        );
    }
}
