//! The built-in tools, through all four steps.

use tiltyard_jdk::Jdk;

use crate::test_dir::{TestDir, fields, skip};

fn ranking(dir: &TestDir) -> Vec<(String, f64)> {
    dir.run(".", "contest_transcript_single . -o all.parquet");
    dir.run(".", "contest_score all.parquet .");
    let scores = dir.json("output/scores.json");
    let tools = scores["tools"].as_array().unwrap().iter();
    tools
        .map(|tool| {
            let name = tool["tool"].as_str().unwrap();
            (name.to_owned(), tool["score"].as_f64().unwrap())
        })
        .collect()
}

#[test]
fn the_baseline_beats_itself_without_assertions() {
    let dir = TestDir::new();
    dir.run(".", "tiltyard init tool strong --builtin baseline");
    dir.run(
        ".",
        "tiltyard init tool weak --builtin baseline --no-assertions",
    );
    let strong = dir.generate_and_measure("strong", 8);
    let weak = dir.generate_and_measure("weak", 8);
    let names = "ending brokenTests conditionsCovered mutantsKilled";
    // The fifth mutant, `x <= 0`, is equivalent.
    assert_eq!(fields(&strong, names), "ok 0 2 4");
    assert_eq!(fields(&weak, names), "ok 0 2 0");
    assert_eq!(ranking(&dir)[0].0, "strong");
}

#[test]
fn evosuite_generates_and_is_measured_on_a_jdk_8_that_nobody_named() {
    if Jdk::find(|feature| feature == 8).is_none() {
        return skip("a JDK 8");
    }
    let dir = TestDir::new();
    dir.run(".", "tiltyard init tool evosuite --builtin evosuite");
    let row = dir.generate_and_measure("evosuite", 20);
    let names = "ending brokenTests conditionsCovered";
    assert_eq!(fields(&row, names), "ok 0 2");
    assert_ne!(row["mutantsKilled"], "0");
    assert!(ranking(&dir)[0].1 > 0.0);
}

#[test]
fn evosuite_without_its_jdk_says_how_to_get_one() {
    let dir = TestDir::new();
    let modern = Jdk::find(|feature| feature > 8).unwrap();
    let mut init = dir.command(".", "tiltyard init tool evosuite --builtin evosuite --java");
    let output = crate::test_dir::output_of(init.arg(modern.home()));
    output.assert_refused(&["get JDK 8"]);
    assert!(!dir.path("evosuite").exists());
}

#[test]
fn a_folder_that_juge_wrote_is_measured() {
    let dir = TestDir::new();
    dir.add_tool("good");
    let run = "good/results_old_60/G_3";
    let test = "public class T { @org.junit.Test public void t() { p.Gauge.clamp(-1); } }";
    let dummy = "public class SBSTDummyForCoverageAndMutationCalculation { @org.junit.Test public void t() {} }";
    for (file, content) in [
        ("GENERATION_FINISHED.txt", ""),
        ("temp/testcases/T.java", test),
        ("temp/testcases/timing.txt", "genTime=61000\nprepTime=7\n"),
        (
            "temp/testcases/SBSTDummyForCoverageAndMutationCalculation.java",
            dummy,
        ),
    ] {
        dir.write(&format!("{run}/{file}"), content);
    }
    dir.run("good", "contest_compute_metrics results_old_60");
    let row = &dir.rows(&format!("{run}/metrics/transcript.csv"))[0];
    let names =
        "tool run preparationTime generationTime testcaseNumber linesCovered mutantsCovered";
    assert_eq!(fields(row, names), "old 3 7 61000 1 2 2");
}
