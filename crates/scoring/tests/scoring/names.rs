//! The words and cells that flags and stored files are made of.

use serde_json::json;
use tiltyard_scoring::stats::Magnitude;
use tiltyard_scoring::{COLUMNS, Formula, Missing, Row, Status, Weights};

use crate::rows::{measured, scored};

#[test]
fn choices_have_the_names_that_flags_and_files_use() {
    assert_eq!(
        [Formula::Documented, Formula::Juge].map(|formula| formula.to_string()),
        ["documented", "juge"]
    );
    assert_eq!(
        [Missing::Zero, Missing::Drop].map(Missing::name),
        ["zero", "drop"]
    );
    assert_eq!(
        [Status::Ok, Status::Unmeasured].map(|status| status.to_string()),
        ["ok", "unmeasured"]
    );
    assert_eq!(format!("{:>7}", Magnitude::Small), "  small");
    assert_eq!(
        Weights::default().to_string(),
        "lines 1, conditions 2, mutants 4, faults 4"
    );
}

#[test]
fn each_value_stands_under_its_column() {
    let row = Row::new("a", "X", 2, 60)
        .class("p.X")
        .testcase_number(-1)
        .lines_coverage_ratio(50.0)
        .conditions_coverage_ratio(f64::NAN)
        .mutants_kill_ratio(12.5)
        .status(Status::Ok);
    let fields = row.fields();
    assert_eq!(fields.len(), COLUMNS.len());
    let cells = COLUMNS.into_iter().zip(fields.iter().map(String::as_str));
    assert_eq!(
        cells.filter(|&(_, cell)| cell != "?").collect::<Vec<_>>(),
        [
            ("tool", "a"),
            ("benchmark", "X"),
            ("class", "p.X"),
            ("run", "2"),
            ("testcaseNumber", "-1"),
            ("linesCoverageRatio", "50.0"),
            ("mutantsKillRatio", "12.5"),
            ("timeBudget", "60"),
            ("status", "ok"),
            ("format", "1"),
        ]
    );
}

#[test]
fn a_project_is_a_benchmark_without_its_number() {
    for (benchmark, project) in [
        ("GSON-12", "GSON"),
        ("a-b_1", "a-b"),
        ("log-4j", "log-4j"),
        ("-1", "-1"),
        ("X-", "X-"),
    ] {
        let scores = scored(&[measured("a", benchmark, 1, 50.0)]);
        assert_eq!(scores.blocks[0].id.project(), project);
    }
}

#[test]
fn scores_serialise_with_their_blocks_runs_and_undefined_tests() {
    let rows = [measured("a", "X", 1, 50.0), Row::new("b", "X", 1, 10)];
    let json = serde_json::to_value(scored(&rows)).unwrap();
    assert_eq!(json["options"]["formula"], "documented");
    assert_eq!(json["blocks"][0]["cells"][0]["scores"], json!([0.5]));
    assert_eq!(json["runs"][1]["class"], "p.X");
    assert_eq!(json["tests"]["friedman"], json!({"Err": "too_few_blocks"}));
    assert_eq!(json["warnings"][0]["kind"], "missing_values");
}
