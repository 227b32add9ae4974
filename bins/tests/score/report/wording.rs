//! The page says only what is so.

use std::fs;

use super::made_up::MadeUpCampaign;
use super::measures::THREE_TOOLS;
use super::reader::PageReader;
use super::support::TestDir;

#[test]
fn a_tool_that_ran_more_budgets_is_not_crowned_and_the_verdict_comes_first() {
    let Some(mut reader) = PageReader::new() else {
        return;
    };
    let dir = TestDir::with(&MadeUpCampaign {
        tools: &["busy", "better"],
        classes: 12,
        budgets: &[10, 20, 30],
        ..THREE_TOOLS
    });
    fs::remove_dir_all(dir.path("out/results_better_30")).unwrap();
    dir.run("tiltyard report out -o shared.html --only-budgets 10,20 --weight-faults 0");
    reader.open(&dir.path("shared.html"), 320);
    let fair = reader.texts("#board .score");
    let sentence = reader.text("#verdict .lede");

    dir.run("tiltyard report out --weight-faults 0 --latex paper");
    reader.open(&dir.path("out/report.html"), 320);
    assert_eq!(reader.text("#board bdi"), "busy|better");
    assert_eq!(
        reader.text("h1, #board .first bdi"),
        "better wins at 10 and 20 s|better"
    );
    assert_eq!(reader.text("#verdict .lede"), sentence);
    assert_eq!(reader.texts("#board .shared"), [&*fair[1], &fair[0]]);
    assert!(
        dir.read("paper/report.tex")
            .contains("better wins at 10 and 20 s")
    );
    let top =
        |selector| format!("document.querySelector('{selector}').getBoundingClientRect().top");
    assert_eq!(
        reader.eval(&format!(
            "{} < 200 && {} < {}",
            top("h1"),
            top("#board"),
            top("#warnings")
        )),
        true
    );

    for folder in ["out/results_busy_10", "out/results_busy_20"] {
        fs::remove_dir_all(dir.path(folder)).unwrap();
    }
    dir.run("tiltyard report out");
    reader.open(&dir.path("out/report.html"), 320);
    assert_eq!(
        reader.text("h1, #board .first"),
        "No budget was run by every tool"
    );
}

#[test]
fn one_tool_has_no_rivals_and_a_sample_is_called_one() {
    let Some(mut reader) = PageReader::new() else {
        return;
    };
    let dir = TestDir::with(&MadeUpCampaign {
        tools: &["mine"],
        text: "x",
        ..THREE_TOOLS
    });
    for file in tiltyard_files::plain_files(&dir.path("out")).unwrap() {
        if file.ends_with("metrics.json") {
            let path = format!("out/{file}");
            let sample = r#""mutant_sample": {"size": 13, "seed": 1}"#;
            dir.write(
                &path,
                &dir.read(&path).replace(r#""mutant_sample": null"#, sample),
            );
        }
    }
    dir.run("tiltyard report out --latex paper");
    reader.open(&dir.path("out/report.html"), 390);
    let all = reader.text("main").to_lowercase();
    for word in [
        "rival",
        "other tool",
        "no tool",
        "every tool",
        "head to head",
        "rank",
        "significan",
        "alone",
        "is first",
        "a12",
    ] {
        assert!(!all.contains(word), "{word} in {all}");
    }
    let mut counting =
        reader.texts(".lede, thead th, #class summary, .weight label, .measure option");
    counting.retain(|text| text.to_lowercase().contains("muta") || text.contains("strength"));
    assert!(
        counting.len() > 6
            && counting
                .iter()
                .all(|text| text.to_lowercase().contains("sampled")),
        "{counting:?}"
    );
    assert!(dir.read("paper/summary.tex").contains("sampled"));
}
