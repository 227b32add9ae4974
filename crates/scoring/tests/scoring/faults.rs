//! Who found which real fault.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tiltyard_scoring::{Faults, Options, Row, Status, score};

fn run(tool: &str, fault: &str, class: u32, number: u32, failing: Option<i64>) -> Row {
    let mut row = Row::new(tool, format!("{fault}-{class}"), number, 10)
        .status(Status::Ok)
        .generation_time(1)
        .passing_tests(9)
        .lines_coverage_ratio(0.0)
        .conditions_coverage_ratio(0.0)
        .mutants_kill_ratio(0.0)
        .fault(fault);
    row.fail_tests = failing;
    row
}

fn faults(rows: &[Row]) -> Faults {
    score(rows, &Options::default()).unwrap().faults
}

#[test]
fn a_run_number_counts_once_for_all_the_classes_of_a_fault_and_only_if_all_are_measured() {
    let found = faults(&[
        run("a", "F10", 1, 1, Some(1)),
        run("a", "F10", 2, 1, Some(2)).incompatible_tests(3),
        run("a", "F10", 1, 2, Some(0)),
        run("a", "F10", 2, 2, Some(0)),
        run("a", "F10", 1, 3, Some(0)),
        run("a", "F10", 2, 3, None),
        run("a", "F2", 1, 1, Some(1)),
        run("b", "F10", 1, 1, Some(0)),
        run("b", "F10", 2, 1, Some(0)),
        run("b", "F2", 1, 1, None),
    ]);
    let cells = found
        .cells
        .iter()
        .map(|it| (&*it.fault, &*it.tool, it.runs, it.detected));
    assert_eq!(
        Vec::from_iter(cells),
        [
            ("F2", "a", 1, 1),
            ("F2", "b", 0, 0),
            ("F10", "a", 2, 1),
            ("F10", "b", 1, 0)
        ]
    );
    let totals = found
        .tools
        .iter()
        .map(|it| (it.found, it.faults, it.per_run, it.incompatible_tests));
    assert_eq!(Vec::from_iter(totals), [(2, 2, 1.5, 3), (0, 1, 0.0, 0)]);
    // Nobody knows whether b would have found F2.
    assert_eq!(found.tools[0].found_alone, ["F10".into()]);
}

fn interval(found: u32, faults_tried: u32) -> [f64; 2] {
    let row = |fault| {
        run(
            "a",
            &format!("F{fault}"),
            1,
            1,
            Some((fault < found).into()),
        )
    };
    faults(&Vec::from_iter((0..faults_tried).map(row))).tools[0].interval
}

#[test]
fn the_interval_is_wilsons() {
    // From SciPy's binomtest(k, n).proportion_ci(method="wilson").
    for (found, tried, expected) in [
        (0, 10, [0.000000, 0.277533]),
        (3, 10, [0.107791, 0.603222]),
        (10, 10, [0.722467, 1.000000]),
        (1, 1, [0.206549, 1.000000]),
        (29, 60, [0.361750, 0.606922]),
    ] {
        let ends: [f64; 2] = expected;
        for (end, expected) in interval(found, tried).into_iter().zip(ends) {
            assert!((end - expected).abs() < 1e-6, "{found} of {tried}: {end}");
        }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2), cases: 30, failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_interval_holds_the_share_and_has_a_width(found in 0_u32..20, missed in 1_u32..20) {
        let [low, high] = interval(found, found + missed);
        let share = f64::from(found) / f64::from(found + missed);
        prop_assert!(0.0 <= low && low <= share + 1e-12 && share < high && high < 1.0);
    }
}
