//! The measuring step's options, its audit, and what it does once for many runs.

use std::fs;

use crate::test_dir::{TestDir, fields, succeed};

const COMPUTE: &str = "contest_compute_metrics results_good_1";
const FIRST: &str = "good/results_good_1/G_1/metrics";

fn generated(runs: u32) -> TestDir {
    let dir = TestDir::new();
    dir.add_tool("good");
    dir.run("good", &format!("contest_generate_tests good {runs} 1 1"));
    dir
}

#[test]
fn an_audit_passes_true_verdicts_and_names_a_false_one() {
    let dir = generated(1);
    let output = dir.run("good", &format!("{COMPUTE} --audit 3"));
    output.assert_stdout("3 verdicts of 1 runs judged again, 0 differ");

    let mutants = format!("{FIRST}/mutants.csv");
    dir.write(
        &mutants,
        dir.read(&mutants).replacen(",killed,", ",survived,", 1),
    );
    let output = dir.try_run("good", &format!("{COMPUTE} --audit 100"));
    assert_eq!(output.code, Some(1));
    let expected = "G_1: mutant 1 (twice, line 6) is recorded as survived, and the reference engine says killed";
    output.assert_stdout(expected);
}

#[test]
fn identical_suites_are_measured_once_even_in_an_ascii_locale() {
    let dir = generated(3);
    let extra = "public class Extra { @org.junit.Test public void é() { org.junit.Assert.assertEquals(1, p.Gauge.clamp(1)); } }";
    dir.write("good/results_good_1/G_3/temp/testcases/Extra.java", extra);
    succeed(
        dir.command("good", &format!("{COMPUTE} --full-matrix"))
            .env("LC_ALL", "C"),
    );
    let metrics = |run| format!("good/results_good_1/G_{run}/metrics");
    let same_as = [1, 2, 3]
        .map(|run| dir.json(&format!("{}/metrics.json", metrics(run)))["same_as"].to_string());
    assert_eq!(same_as, ["null", "\"G_1\"", "null"]);
    let row = dir
        .rows(&format!("{}/transcript.csv", metrics(2)))
        .remove(0);
    assert_eq!(fields(&row, "run mutantsKilled"), "2 2");
    assert!(
        dir.read(&format!("{}/kills.csv", metrics(3)))
            .contains(",Extra#é\n")
    );
}

#[test]
fn runs_with_different_settings_are_not_mixed_silently() {
    let dir = generated(1);
    dir.run("good", &format!("{COMPUTE} --skip-mutation"));
    let row = dir.rows(&format!("{FIRST}/transcript.csv")).remove(0);
    assert_eq!(
        fields(&row, "status linesCovered mutantsTotal mutantsKilled"),
        "ok 1 ? ?"
    );

    dir.run("good", "contest_generate_tests good 1 2 1");
    let output = dir.try_run("good", COMPUTE);
    output.assert_refused(&["skip_mutation: true and false"]);

    dir.run("good", "contest_generate_tests good 1 1 2");
    dir.run("good", "contest_compute_metrics results_good_2");
    let output = dir.try_run(".", "contest_transcript_single .");
    output.assert_refused(&["measured differently"]);
    assert!(!dir.path("results.tmp").exists());
    let output = dir.run(".", "contest_transcript_single . --allow-mixed");
    output.assert_stderr("measured differently");
}

#[test]
fn a_test_that_finds_a_real_fault_earns_the_bonus() {
    let dir = generated(1);
    // The fixture's `iadd` becomes `isub`.
    let mut class = fs::read(dir.path("subject/classes/p/Gauge.class")).unwrap();
    let at = class
        .windows(4)
        .position(|code| code == [0x1a, 0x1a, 0x60, 0xac])
        .unwrap();
    class[at + 2] = 0x64;
    dir.write("before/p/Gauge.class", class);
    dir.edit("benchmarks.list", "classes=", "faulty=( before ) classes=");
    dir.run("good", COMPUTE);
    assert_eq!(
        dir.rows(&format!("{FIRST}/transcript.csv"))[0]["failTests"],
        "1"
    );
    let score = |flags| {
        dir.run(
            ".",
            &format!("contest_score {FIRST}/transcript.csv out {flags}"),
        );
        dir.json("out/output/scores.json")["tools"][0]["score"]
            .as_f64()
            .unwrap()
    };
    assert!((score("--weight-faults 4") - score("--weight-faults 0") - 4.0).abs() < 1e-9);
}
