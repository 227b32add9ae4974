//! The built-in entrants, through all four steps.

use tiltyard_jvm::Jdk;

use crate::yard::{Yard, fields, skip};

fn ranking(yard: &Yard) -> Vec<(String, f64)> {
    yard.run(".", "contest_transcript_single . -o all.parquet");
    yard.run(".", "contest_score all.parquet .");
    let scores = yard.json("output/scores.json");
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
    let yard = Yard::new();
    yard.run(".", "tiltyard init tool strong --builtin baseline");
    yard.run(
        ".",
        "tiltyard init tool weak --builtin baseline --no-assertions",
    );
    let [strong, weak] = ["strong", "weak"].map(|tool| yard.contest(tool, 8));
    let names = "ending brokenTests conditionsCovered mutantsKilled";
    // The fifth mutant, `x <= 0`, is equivalent.
    assert_eq!(fields(&strong, names), "ok 0 2 4");
    assert_eq!(fields(&weak, names), "ok 0 2 0");
    assert_eq!(ranking(&yard)[0].0, "strong");
}

#[test]
fn evosuite_generates_and_is_measured_on_a_jdk_8_that_nobody_named() {
    if Jdk::find(|feature| feature == 8).is_none() {
        return skip("a JDK 8");
    }
    let yard = Yard::new();
    yard.run(".", "tiltyard init tool evosuite --builtin evosuite");
    let row = yard.contest("evosuite", 20);
    let names = "ending brokenTests conditionsCovered";
    assert_eq!(fields(&row, names), "ok 0 2");
    assert_ne!(row["mutantsKilled"], "0");
    assert!(ranking(&yard)[0].1 > 0.0);
}

#[test]
fn evosuite_without_its_jdk_says_how_to_get_one() {
    let (yard, modern) = (Yard::new(), Jdk::find(|feature| feature > 8).unwrap());
    let mut init = yard.command(".", "tiltyard init tool evosuite --builtin evosuite --java");
    let said = crate::yard::hear(init.arg(modern.home()));
    assert_eq!(said.code, Some(1));
    assert!(said.stderr.contains("get JDK 8"), "{said:?}");
    assert!(!yard.path("evosuite").exists());
}

#[test]
fn a_folder_that_juge_wrote_is_measured() {
    let yard = Yard::new();
    yard.enter("sound");
    let run = "sound/results_old_60/G_3";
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
        yard.write(&format!("{run}/{file}"), content);
    }
    yard.run("sound", "contest_compute_metrics results_old_60");
    let row = &yard.rows(&format!("{run}/metrics/transcript.csv"))[0];
    let names =
        "tool run preparationTime generationTime testcaseNumber linesCovered mutantsCovered";
    assert_eq!(fields(row, names), "old 3 7 61000 1 2 2");
}
