//! Rows that stand for one run count once if they agree, and are refused if they do not.

use tiltyard_scoring::{Error, find_conflict};

use crate::rows::{measured, score_with, scored};

#[test]
fn rows_that_agree_count_once_even_if_one_names_no_class() {
    let mut rows = [(1, 25.0), (1, 25.0), (1, 25.0), (2, 75.0)]
        .map(|(run, percent)| measured("a", "X", run, percent));
    rows[2].class = None;
    assert_eq!(find_conflict(&rows), None);
    let scores = scored(&rows);
    assert_eq!(scores.blocks[0].cells[0].scores, [0.25, 0.75]);
    let warnings: Vec<_> = scores.warnings.iter().map(ToString::to_string).collect();
    assert_eq!(warnings, ["2 repeated rows skipped"]);
}

#[test]
fn rows_that_differ_are_named_with_their_first_difference() {
    let mut rows = [("b", 50.0), ("a", 25.0), ("a", 75.0)]
        .map(|(tool, percent)| measured(tool, "X", 3, percent));
    rows[2].class = None;
    rows[2].mutants_alive = Some(1);
    let conflict = find_conflict(&rows).unwrap();
    assert_eq!(
        conflict.to_string(),
        "rows 2 and 3 differ in linesCoverageRatio but are both run 3 of a on X at 10 s; delete one"
    );
    assert_eq!(score_with(&rows, |_| ()), Err(Error::Conflict(conflict)));
}

#[test]
fn a_measured_row_without_a_class_joins_the_only_class_of_its_benchmark() {
    let mut rows = [measured("a", "X", 1, 25.0), measured("a", "X", 2, 75.0)];
    rows[0].class = None;
    let blocks = scored(&rows).blocks;
    assert_eq!(blocks.len(), 1);
    assert_eq!(blocks[0].id.class.as_deref(), Some("p.X"));
    assert_eq!(blocks[0].cells[0].mean, 0.5);
}
