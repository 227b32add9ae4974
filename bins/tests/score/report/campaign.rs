//! The page of a real campaign, on a class whose lines and mutants can be worked out by reading it.

use std::fs;
use std::process::Command;

use tiltyard_jdk::Jdk;

use super::made_up::MadeUpCampaign;
use super::reader::PageReader;
use super::support::{TEN_TOOLS, TestDir};

const CAMPAIGN: &str = r#"budgets = [10]
subject = [{ id = "G", bin = "classes", src = "src", classes = ["p.Gauge"] }]
tool = [{ name = "doubler", suites = "doubler" }, { name = "clamper", suites = "clamper" }]
"#;

fn test_class(name: &str, bodies: &[&str]) -> String {
    let tests = bodies.iter().enumerate();
    let tests = tests.map(|(at, body)| {
        format!("@org.junit.Test public void t{at}() {{ org.junit.Assert.{body}; }}\n")
    });
    format!(
        "package p; public class {name} {{\n{}}}",
        String::from_iter(tests)
    )
}

fn campaign() -> TestDir {
    let dir = TestDir::new();
    dir.write(
        "src/p/Gauge.java",
        include_str!("../../../../fixtures/subject/p/Gauge.java"),
    );
    fs::create_dir(dir.path("classes")).unwrap();
    let mut javac = Command::new(Jdk::choose(None).unwrap().home().join("bin/javac"));
    javac
        .args(["-d", "classes", "src/p/Gauge.java"])
        .current_dir(dir.path(""));
    assert!(javac.status().unwrap().success());
    let doubling = [
        "assertEquals(4, Gauge.twice(2))",
        "fail(\"<img src=x> & more\")",
    ];
    dir.write(
        "doubler/p/TwiceTest.java",
        &test_class("TwiceTest", &doubling),
    );
    dir.write(
        "doubler/p/BadTest.java",
        &test_class("BadTest", &["assertTrue(Gauge.thrice())"]),
    );
    dir.write(
        "clamper/p/ClampTest.java",
        &test_class("ClampTest", &["assertEquals(5, Gauge.clamp(5))"]),
    );
    dir.write("tiltyard.toml", CAMPAIGN);
    dir
}

fn two_tools_are_compared_down_to_the_killing_test(reader: &mut PageReader) {
    assert!(
        reader
            .text("#duel-verdict")
            .starts_with("By score, clamper leads in 1 of 1 block, and doubler in 0.")
    );
    // Lines, branches and mutants, each of clamper alone and of doubler alone.
    assert_eq!(
        reader.texts("#duel-table td.number")[2..],
        ["2", "1", "1", "0", "2", "2"]
    );
    assert_eq!(
        reader.text("#only-a p"),
        "Lines: 2 – 10, 13|Branches: 1 – on lines 10|Mutants: 2"
    );
    assert_eq!(reader.text("#only-b :is(del, ins)"), "+|-|x + x|0");

    reader.activate("#only-b li button");
    assert_eq!(reader.text("#source :focus .line"), "6");
    assert_eq!(reader.text("#source .missed .line"), "4|6|11");
    assert_eq!(
        reader.texts("#evidence summary")[0],
        "doubler, run 1: p.TwiceTest#t0"
    );
    assert_eq!(
        reader.texts("#evidence pre")[0],
        "@org.junit.Test public void t0() { org.junit.Assert.assertEquals(4, Gauge.twice(2)); }"
    );
    reader.activate("#next-missed");
    assert_eq!(
        reader.text("#jumped, #source [aria-current] .line"),
        "Line 11, 3 of 3|11"
    );
    reader.press("Enter");
    assert_eq!(reader.text("#jumped"), "Line 4, 1 of 3");
    reader.choose("#class-tool", "doubler");
    assert_eq!(reader.text("#source .missed .line"), "4|10|11|13");
    reader.activate("#line-13 button");
    assert_eq!(
        reader.text("#evidence summary"),
        "clamper, run 1: p.ClampTest#t0"
    );
    reader.go(-1);
    reader.assert_has_focus();
    assert_eq!(reader.text("#evidence"), "");
}

fn the_commands_give_the_pages_numbers(dir: &TestDir, reader: &mut PageReader) {
    dir.run("tiltyard run --out out --redo clamper --weight-lines 9");
    for flags in ["--formula juge", "--formula documented"] {
        dir.run(&format!("tiltyard report out {flags}"));
        reader.open(&dir.path("out/report.html"), 1280);
        let shown = reader.text("#board .score");
        let campaign = reader
            .text("#campaign-command")
            .replace("--out out", "--out again");
        let report = reader.text("#report-command");
        for (command, page) in [(campaign, "again/report.html"), (report, "out/report.html")] {
            dir.run(&command);
            reader.open(&dir.path(page), 1280);
            assert_eq!(reader.text("#board .score"), shown, "{command}");
        }
    }
}

#[test]
fn a_campaign_ends_with_a_page_that_leads_to_its_code() {
    let Some(mut reader) = PageReader::new() else {
        return;
    };
    let dir = campaign();
    dir.run("tiltyard run --out out");
    let page = dir.path("out/report.html");
    reader.open(&page, 1280);
    assert_eq!(
        reader.text("#provisional, h1"),
        "clamper has the highest score"
    );
    assert_eq!(reader.text("#campaign-command"), "tiltyard run --out out");
    assert!(
        reader.text("#setup").contains(CAMPAIGN) && reader.text("#setup dl").contains("pitest")
    );

    // Of five lines and five mutants: each tool's, its own alone, the union and the rest.
    assert_eq!(
        reader.text("#overlap td:not(:empty)"),
        "2 (40.0%)|2|2 (40.0%)|2|1 (20.0%)|1|2 (40.0%)|2|3 (60.0%)|4 (80.0%)|2 (40.0%)|1 (20.0%)"
    );
    assert_eq!(
        reader.text("#class summary"),
        "Only clamper kills: 2 mutants|Only doubler kills: 2 mutants|No tool kills: 1 mutant"
    );
    assert_eq!(reader.text("#source .reached .line"), "6|10|13");
    assert_eq!(
        reader.text("#source .missed .text"),
        "public class Gauge {|return 0;"
    );
    assert_eq!(
        reader
            .texts("#line-6 .none, #line-6 .mark + .mark .all")
            .len(),
        2
    );
    assert_eq!(
        reader.text("#line-10 + .mutant"),
        "if (x <<= 0) { · run, and killed by no tool"
    );

    reader.focus("#grid [data-tool='1']");
    reader.press("Enter");
    assert_eq!(
        reader.text("#runs summary"),
        "Files that do not compile: 1|Flaky or broken tests: 1"
    );
    let messages = reader.text("#runs pre");
    assert!(
        messages.contains("thrice") && messages.contains("<img src=x> & more"),
        "{messages}"
    );
    assert_eq!(reader.texts("#source .mutant span").len(), 3);
    for mut reader in PageReader::both() {
        reader.open(&page, 1280);
        two_tools_are_compared_down_to_the_killing_test(&mut reader);
    }
    the_commands_give_the_pages_numbers(&dir, &mut reader);

    fs::remove_dir_all(dir.path("out/results_doubler_10/G-1_1/metrics")).unwrap();
    assert!(
        dir.run("tiltyard report out")
            .contains("unfinished: 1 of 2 runs")
    );
    reader.open(&page, 375);
    assert_eq!(reader.text("h1"), "There is no ranking yet");
    assert!(reader.text("#provisional").contains("1 of 2 runs are done"));
    assert_eq!(reader.text("#grid tbody button"), "left out|left out");

    fs::remove_dir_all(dir.path("out/results_doubler_10")).unwrap();
    dir.run("tiltyard report out --latex paper");
    reader.open(&page, 375);
    assert!(reader.text("h1").ends_with("so far"));
    assert!(dir.read("paper/leaderboard.tex").contains("Provisional"));

    // A tool that has yet to run on most classes has not lost there.
    let begun = MadeUpCampaign {
        tools: &["early", "late"],
        classes: 9,
        budgets: &[10],
        runs: 1,
        ..TEN_TOOLS
    };
    begun.write(&dir.path("begun")).unwrap();
    for class in 2..=begun.classes {
        let run = format!("begun/results_late_10/P{}-{class}_1", class % 3);
        fs::remove_dir_all(dir.path(&run)).unwrap();
    }
    for (file, sentence) in [
        ("other.json", "significantly better"),
        ("manifest.json", "too early"),
    ] {
        dir.write(&format!("begun/{file}"), &dir.read("out/manifest.json"));
        dir.run("tiltyard report begun");
        reader.open(&dir.path("begun/report.html"), 1280);
        assert!(reader.text("#verdict .lede").contains(sentence), "{file}");
        assert_eq!(
            reader.texts("#significance svg").is_empty(),
            sentence == "too early"
        );
        assert_eq!(
            reader.text("#board th").contains("Chance first"),
            sentence != "too early"
        );
    }
}
