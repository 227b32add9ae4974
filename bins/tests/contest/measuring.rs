//! The measuring step's options, its audit, and what it does once for many runs.

use std::fs;

use crate::yard::{Yard, fields, hear};

const COMPUTE: &str = "contest_compute_metrics results_sound_1";
const FIRST: &str = "sound/results_sound_1/G_1/metrics";

fn generated(runs: u32) -> Yard {
    let yard = Yard::new();
    yard.enter("sound");
    yard.run("sound", &format!("contest_generate_tests sound {runs} 1 1"));
    yard
}

#[test]
fn an_audit_passes_true_verdicts_and_names_a_false_one() {
    let yard = generated(1);
    let said = yard.run("sound", &format!("{COMPUTE} --audit 3"));
    assert!(
        said.stdout
            .contains("3 verdicts of 1 runs judged again, 0 differ"),
        "{said:?}"
    );

    let mutants = format!("{FIRST}/mutants.csv");
    yard.write(
        &mutants,
        yard.read(&mutants).replacen(",killed,", ",survived,", 1),
    );
    let said = yard.attempt("sound", &format!("{COMPUTE} --audit 100"));
    assert_eq!(said.code, Some(1));
    let expected = "G_1: mutant 1 (twice, line 6) is recorded as survived, and the reference engine says killed";
    assert!(said.stdout.contains(expected), "{said:?}");
}

#[test]
fn identical_suites_are_measured_once_even_in_an_ascii_locale() {
    let yard = generated(3);
    let extra = "public class Extra { @org.junit.Test public void é() { org.junit.Assert.assertEquals(1, p.Gauge.clamp(1)); } }";
    yard.write("sound/results_sound_1/G_3/temp/testcases/Extra.java", extra);
    let said = hear(
        yard.command("sound", &format!("{COMPUTE} --full-matrix"))
            .env("LC_ALL", "C"),
    );
    assert_eq!(said.code, Some(0), "{said:?}");
    let metrics = |run| format!("sound/results_sound_1/G_{run}/metrics");
    let same_as = [1, 2, 3]
        .map(|run| yard.json(&format!("{}/metrics.json", metrics(run)))["same_as"].to_string());
    assert_eq!(same_as, ["null", "\"G_1\"", "null"]);
    let row = yard
        .rows(&format!("{}/transcript.csv", metrics(2)))
        .remove(0);
    assert_eq!(fields(&row, "run mutantsKilled"), "2 2");
    assert!(
        yard.read(&format!("{}/kills.csv", metrics(3)))
            .contains(",Extra#é\n")
    );
}

#[test]
fn runs_with_different_settings_are_not_mixed_silently() {
    let yard = generated(1);
    yard.run("sound", &format!("{COMPUTE} --skip-mutation"));
    let row = yard.rows(&format!("{FIRST}/transcript.csv")).remove(0);
    assert_eq!(
        fields(&row, "status linesCovered mutantsTotal mutantsKilled"),
        "ok 1 ? ?"
    );

    yard.run("sound", "contest_generate_tests sound 1 2 1");
    let said = yard.attempt("sound", COMPUTE);
    assert!(
        said.code == Some(1) && said.stderr.contains("skip_mutation: true and false"),
        "{said:?}"
    );

    yard.run("sound", "contest_generate_tests sound 1 1 2");
    yard.run("sound", "contest_compute_metrics results_sound_2");
    let said = yard.attempt(".", "contest_transcript_single .");
    assert!(
        said.code == Some(1) && said.stderr.contains("measured differently"),
        "{said:?}"
    );
    assert!(!yard.path("results.tmp").exists());
    let said = yard.run(".", "contest_transcript_single . --allow-mixed");
    assert!(said.stderr.contains("measured differently"));
}

#[test]
fn a_test_that_finds_a_real_fault_earns_the_bonus() {
    let yard = generated(1);
    // The fixture's `iadd` becomes `isub`.
    let mut class = fs::read(yard.path("subject/classes/p/Gauge.class")).unwrap();
    let at = class
        .windows(4)
        .position(|code| code == [0x1a, 0x1a, 0x60, 0xac])
        .unwrap();
    class[at + 2] = 0x64;
    yard.write("before/p/Gauge.class", class);
    yard.write(
        "benchmarks.list",
        yard.read("benchmarks.list")
            .replace("classes=", "faulty=( before ) classes="),
    );
    yard.run("sound", COMPUTE);
    assert_eq!(
        yard.rows(&format!("{FIRST}/transcript.csv"))[0]["failTests"],
        "1"
    );
    let score = |flags| {
        yard.run(
            ".",
            &format!("contest_score {FIRST}/transcript.csv out {flags}"),
        );
        yard.json("out/output/scores.json")["tools"][0]["score"]
            .as_f64()
            .unwrap()
    };
    assert!((score("--weight-faults 4") - score("--weight-faults 0") - 4.0).abs() < 1e-9);
}
