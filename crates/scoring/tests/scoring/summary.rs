//! The means of each measure, and the tests on them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tiltyard_scoring::{Measure, Options, Row, Status, Summary, score};

/// A run whose ten tests pass, and which covers so many of ten lines. Its class has no branch.
fn run(tool: &str, benchmark: &str, number: u32, lines: i64) -> Row {
    Row::new(tool, benchmark, number, 10)
        .generation_time(0)
        .passing_tests(10)
        .lines_total(10)
        .lines_covered(lines)
        .lines_coverage_ratio(10.0 * lines as f64)
        .conditions_total(0)
        .conditions_covered(0)
        .conditions_coverage_ratio(0.0)
        .mutants_total(4)
        .mutants_covered(2)
        .mutants_killed(1)
        .mutants_kill_ratio(25.0)
}

fn summary(rows: &[Row]) -> Summary {
    score(rows, &Options::default()).unwrap().summary
}

#[test]
fn each_class_counts_once_and_what_is_undefined_or_unmeasured_not_at_all() {
    let damaged = run("a", "Y", 1, 10)
        .uncompilable_tests(2)
        .other_repairs(6)
        .broken_tests(3)
        .flaky_tests(1);
    let with_branches = damaged.conditions_total(4).conditions_covered(3);
    let unmeasured = Row::new("a", "X", 3, 10).status(Status::Unmeasured);
    let summary = summary(&[
        run("a", "X", 1, 2),
        run("a", "X", 2, 4),
        unmeasured,
        with_branches,
    ]);
    let figures = &summary.tools[0].figures;
    assert_eq!(
        figures.means,
        [75.0, 75.0, 65.0, 75.0, 25.0, 50.0].map(Some)
    );
    assert_eq!(figures.runs, 3);
    let counts = figures.counts;
    assert_eq!(
        [
            counts.tests,
            counts.uncompilable,
            counts.failing,
            counts.flaky
        ],
        [30, 2, 2, 1].map(Some)
    );
    assert_eq!(
        summary.classes[0].figures.means[Measure::BranchCoverage as usize],
        None
    );
}

#[test]
fn juges_run_without_a_suite_covers_nothing_and_has_no_compile_rate() {
    let empty = run("b", "X", 1, 0)
        .passing_tests(0)
        .lines_total(0)
        .mutants_total(0)
        .mutants_covered(0)
        .mutants_killed(0);
    let summary = summary(&[run("a", "X", 1, 5), empty, Row::new("c", "X", 1, 10)]);
    for tool in &summary.tools[1..] {
        assert_eq!(
            tool.figures.means,
            [None, None, Some(0.0), None, Some(0.0), None]
        );
    }
}

#[test]
fn a_lead_on_every_benchmark_has_the_exact_p_and_is_corrected_for_three_pairs() {
    let mut rows = Vec::new();
    for (tool, lines) in [("a", 8), ("b", 5), ("c", 5)] {
        for benchmark in 0..8 {
            rows.extend((1..=3).map(|number| {
                run(
                    tool,
                    &benchmark.to_string(),
                    number,
                    lines + i64::from(number) - 2,
                )
            }));
        }
    }
    let summary = summary(&rows);
    let tests = summary.tests(Measure::LineCoverage);
    let found = Vec::from_iter(
        tests
            .iter()
            .map(|it| (it.difference, it.effect.a12, it.p, it.p_holm)),
    );
    let clear = (30.0, 1.0, 2.0 / 256.0, 6.0 / 256.0);
    assert_eq!(found, [clear, clear, (0.0, 0.5, 1.0, 1.0)]);
    assert!(summary.tests(Measure::BranchCoverage).is_empty());
    let p = summary.blocks(Measure::LineCoverage)[0].comparisons[0]
        .p
        .unwrap();
    assert!((p.raw - 2.0 / 20.0).abs() < 1e-12, "{p:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn every_mean_is_a_percentage_whatever_the_counts_and_their_order(counts in prop::collection::vec(prop::array::uniform5(-2..12_i64), 1..12)) {
        let row = |(number, [lines, tests, broken, dropped, killed]): (u32, [i64; 5])| {
            run(["a", "b"][number as usize % 2], &(number % 3).to_string(), number, lines)
                .testcase_number(tests).broken_tests(broken).uncompilable_tests(dropped).mutants_killed(killed)
        };
        let mut rows = Vec::from_iter((1..).zip(counts).map(row));
        let found = summary(&rows);
        let mut means = found.tools.iter().flat_map(|tool| tool.figures.means).flatten();
        prop_assert!(means.all(|mean| (0.0..=100.0).contains(&mean)));
        rows.reverse();
        prop_assert_eq!(summary(&rows), found);
    }
}
