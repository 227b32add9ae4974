//! Whatever a tool does is a row, scored on the files that it left.

use crate::test_dir::{TestDir, fields};

const COUNTS: &str = "status ending testcaseNumber uncompilableNumber linesCovered linesTotal mutantsKilled mutantsTotal";

fn row_of(tool: &str) -> (TestDir, String) {
    let dir = TestDir::new();
    dir.add_tool(tool);
    let row = fields(&dir.generate_and_measure(tool, 1), COUNTS);
    (dir, row)
}

#[test]
fn a_tool_that_crashes_is_scored_on_what_it_wrote() {
    let (dir, row) = row_of("crashes");
    assert_eq!(row, "ok crash 1 0 1 5 2 5");
    let log = dir.read("crashes/results_crashes_1/G_1/log_detailed.txt");
    assert!(log.contains("out of ideas"));
}

#[test]
fn a_tool_that_hangs_is_stopped_at_twice_its_budget() {
    let (dir, row) = row_of("hangs");
    assert_eq!(row, "ok timeout 1 0 1 5 2 5");
    let record = dir.json("hangs/results_hangs_1/G_1/generation.json");
    assert!(record["generation_ms"].as_u64().unwrap() >= 2000);
}

#[test]
fn other_lines_on_standard_output_are_logged_and_skipped() {
    let (dir, row) = row_of("logs-on-stdout");
    assert_eq!(row, "ok ok 1 0 1 5 2 5");
    let log = dir.read("logs-on-stdout/results_logs-on-stdout_1/G_1/log.txt");
    assert!(log.contains("? not READY yet"), "{log}");
}

#[test]
fn a_tool_without_tests_still_has_the_totals() {
    for (tool, ending) in [
        ("writes-nothing", "ok"),
        ("breaks-protocol", "protocol"),
        ("unstartable", "unavailable"),
    ] {
        assert_eq!(row_of(tool).1, format!("ok {ending} 0 0 0 5 0 5"));
    }
}

#[test]
fn a_suite_that_does_not_compile_is_a_row_with_the_compilers_words() {
    let (dir, row) = row_of("uncompilable");
    assert_eq!(row, "ok ok 1 1 0 5 0 5");
    let metrics = dir.read("uncompilable/results_uncompilable_1/G_1/metrics/metrics.json");
    assert!(metrics.contains("thrice"), "{metrics}");
}
