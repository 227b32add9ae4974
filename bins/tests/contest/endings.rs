//! Whatever a tool does is a row, scored on the files that it left.

use crate::yard::{Yard, fields};

const COUNTS: &str = "status ending testcaseNumber uncompilableNumber linesCovered linesTotal mutantsKilled mutantsTotal";

fn row_of(entrant: &str) -> (Yard, String) {
    let yard = Yard::new();
    yard.enter(entrant);
    let row = fields(&yard.contest(entrant, 1), COUNTS);
    (yard, row)
}

#[test]
fn a_tool_that_crashes_is_scored_on_what_it_wrote() {
    let (yard, row) = row_of("crashes");
    assert_eq!(row, "ok crash 1 0 1 5 2 5");
    let log = yard.read("crashes/results_crashes_1/G_1/log_detailed.txt");
    assert!(log.contains("out of ideas"));
}

#[test]
fn a_tool_that_hangs_is_stopped_at_twice_its_budget() {
    let (yard, row) = row_of("hangs");
    assert_eq!(row, "ok timeout 1 0 1 5 2 5");
    let record = yard.json("hangs/results_hangs_1/G_1/generation.json");
    assert!(record["generation_ms"].as_u64().unwrap() >= 2000);
}

#[test]
fn babble_is_logged_and_skipped() {
    let (yard, row) = row_of("babbles");
    assert_eq!(row, "ok ok 1 0 1 5 2 5");
    let log = yard.read("babbles/results_babbles_1/G_1/log.txt");
    assert!(log.contains("? not READY yet"), "{log}");
}

#[test]
fn a_tool_without_tests_still_has_the_totals() {
    for (entrant, ending) in [
        ("idles", "ok"),
        ("miscounts", "protocol"),
        ("unstartable", "unavailable"),
    ] {
        assert_eq!(row_of(entrant).1, format!("ok {ending} 0 0 0 5 0 5"));
    }
}

#[test]
fn a_suite_that_does_not_compile_is_a_row_with_the_compilers_words() {
    let (yard, row) = row_of("garbles");
    assert_eq!(row, "ok ok 1 1 0 5 0 5");
    let metrics = yard.read("garbles/results_garbles_1/G_1/metrics/metrics.json");
    assert!(metrics.contains("thrice"), "{metrics}");
}
