//! One workload generates, and another checks.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::fixture::{Fixture, SOURCE, entry, fields, shell};

const SAMPLER: &str = r#"echo '[{"value": "a", "time": "1s"}, {"value": "(b c)", "time": "2s"}, {"value": "d", "time": "4s"},]'"#;

/// Passes the first batch, and finds a bug at the second input of the next.
const CHECKER: &str = r#"if mkdir seen; then echo '{"status": "passed", "tests": 2, "discarded": 1}'
    else echo "{\"status\": \"found_bug\", \"tests\": 1, \"counterexample\": \"$(cat "$1") $2\"}"; fi"#;

fn fixture(sampler: &str, checker: &str) -> Fixture {
    let check = json!({"Command": {"command": "sh", "args": ["-c", checker, "sh", "${inputs}", "${property}"]}});
    let fixture = Fixture::new(
        json!({"build_steps": [shell("cp lib.rs built")], "capabilities": {"test": [check]}}),
    );
    let steps = json!({"build_steps": [shell("cp A.java built")],
        "run_step": {"Match": {"value": "cross", "options": {"true": shell(sampler)}}}});
    fixture.write("workloads/Java/W/steps.json", steps.to_string());
    fixture.write("workloads/Java/W/A.java", SOURCE);
    fixture
}

/// Whether the generator and the checker were built with a bug.
fn mutated(fixture: &Fixture) -> [bool; 2] {
    ["Java/W", "Rust/w"]
        .map(|dir| fixture.read(&format!(".tiltyard/copy/workloads/{dir}/built")) != SOURCE)
}

fn outcome(fixture: &Fixture, timeout: f64, names: &str) -> String {
    fixture.run(&[entry(
        &["s"],
        json!({"language": "Java", "workload": "W", "cross": true, "timeout": timeout}),
    )]);
    fields(&fixture.records(), names).join("\n")
}

#[test]
fn the_clock_counts_the_samples_that_were_checked() {
    let fixture = fixture(SAMPLER, CHECKER);
    assert_eq!(
        outcome(
            &fixture,
            10.5,
            "status time passed discarded tests counterexample language cross"
        ),
        "found_bug 10000000000ns 3 1 5 (a (b c) d) P Java true"
    );
    assert_eq!(mutated(&fixture), [true, true]);
}

#[test]
fn a_checker_that_counts_discards_as_tests_is_not_charged_for_them_twice() {
    let checker =
        r#"echo '{"status": "FoundBug", "tests": 1, "passed": 0, "discarded": 1}'; exit 1"#;
    assert_eq!(
        outcome(
            &fixture(SAMPLER, checker),
            60.0,
            "time passed discarded tests"
        ),
        "3000000000ns 0 1 2"
    );
}

#[test]
fn a_bug_after_the_limit_is_a_timeout() {
    assert_eq!(
        outcome(&fixture(SAMPLER, CHECKER), 9.0, "status time samples"),
        "timed_out 10000000000ns 5"
    );
}

#[test]
fn early_etna_has_its_checker_found_by_name() {
    let fixture = fixture(SAMPLER, "");
    fixture.write("workloads/Rust/w/steps.json", "{}");
    let path = "workloads/Rust/w/target/release/w-serialized";
    fixture.write(path, format!("#!/bin/sh\n{CHECKER}"));
    std::fs::set_permissions(fixture.path(path), std::fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(outcome(&fixture, 60.0, "counterexample"), "(a (b c) d) P");
}

#[test]
fn late_etna_mutates_and_credits_the_consumer() {
    let fixture = fixture(SAMPLER, CHECKER);
    let mode = json!({"Cross": {"producer": {"workload": "W"}, "consumer": {"workload": "w"}}});
    let entries = [entry(
        &["s"],
        json!({"language": Value::Null, "workload": Value::Null, "mode": mode}),
    )];
    assert_eq!(
        (fixture.run(&entries).found, fixture.run(&entries).made),
        (1, 0)
    );
    assert_eq!(
        fields(
            &fixture.records(),
            "mode language workload producer_language producer_workload"
        ),
        ["cross Rust w Java W"]
    );
    assert_eq!(mutated(&fixture), [false, true]);
}

#[test]
fn a_broken_sampler_or_checker_aborts_the_trial() {
    let passes = r#"echo '{"status": "passed", "tests": 1}'"#;
    for (sampler, checker, timeout, error) in [
        (
            "echo no >&2; exit 3",
            CHECKER,
            30.0,
            "the sampler failed: it exited with status 3: no",
        ),
        (
            "echo []",
            CHECKER,
            30.0,
            "the sampler failed: it returned no samples",
        ),
        (
            "echo words",
            CHECKER,
            30.0,
            "the sampler failed: it must print one array",
        ),
        (
            "sleep 100",
            CHECKER,
            0.2,
            "the sampler failed: one batch outlasted",
        ),
        (
            SAMPLER,
            "exit 1",
            30.0,
            "the checker failed: it exited with status 1",
        ),
        (
            r#"echo '[{"value": "a", "time": "0s"}]'"#,
            passes,
            30.0,
            "100 batches in a row",
        ),
    ] {
        let said = outcome(&fixture(sampler, checker), timeout, "status error");
        assert!(said.starts_with(&format!("aborted {error}")), "{said}");
    }
}
