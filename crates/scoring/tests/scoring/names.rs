//! The words and cells that flags and stored files are made of.

use tiltyard_scoring::stats::Magnitude;
use tiltyard_scoring::{COLUMNS, Formula, Missing, Row, Status, Weights};

use crate::rows::{measured, with};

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
    let mut row = Row::new("a", "X", 2, 60);
    row.class = Some("p.X".into());
    row.testcase_number = Some(-1);
    row.lines_coverage_ratio = Some(50.0);
    row.conditions_coverage_ratio = Some(f64::NAN);
    row.mutants_kill_ratio = Some(12.5);
    row.status = Some(Status::Ok);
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
        let scores = with(&[measured("a", benchmark, 1, 50.0)], |_| ()).unwrap();
        assert_eq!(scores.blocks[0].id.project(), project);
    }
}
