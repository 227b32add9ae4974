//! Aggregation, missing rows and filters by example, and the laws that hold for any rows.

use proptest::prelude::*;
use tiltyard_scoring::{
    Achievement, Change, Error, Formula, Missing, Options, Row, Scores, Status, WarningKind, score,
};

use crate::rows::{measured, score_with, scored, seeded, unmeasured};

fn totals(scores: &Scores) -> Vec<(&str, f64)> {
    let tools = scores.tools.iter();
    tools.map(|tool| (&*tool.tool, tool.score)).collect()
}

/// Tool `a` lacks one of its two runs on X, and its only run on Y.
fn gaps(gap: fn(&str, &str, u32) -> Row) -> [Row; 5] {
    [
        measured("a", "X", 1, 100.0),
        gap("a", "X", 2),
        gap("a", "Y", 1),
        measured("b", "X", 1, 25.0),
        measured("b", "Y", 1, 50.0),
    ]
}

#[test]
fn a_failure_of_the_harness_never_becomes_zero_unasked() {
    let rows = gaps(unmeasured);
    let scores = scored(&rows);
    assert!(scores.provisional);
    assert_eq!(totals(&scores), [("a", 1.0), ("b", 0.25)]);
    assert_eq!(scores.missing.len(), 2);
    assert_eq!(scores.left_out[0].to_string(), "Y at 10 s");
    let counted: Vec<_> = scores.runs.iter().map(|run| run.score).collect();
    assert_eq!(counted, [Some(1.0), None, None, Some(0.25), None]);

    let dropped = score_with(&rows, |o| o.missing = Some(Missing::Drop)).unwrap();
    assert!(!dropped.provisional);
    assert_eq!(dropped.tools, scores.tools);

    let zeroed = score_with(&rows, |o| o.missing = Some(Missing::Zero)).unwrap();
    assert!(!zeroed.provisional);
    assert_eq!(totals(&zeroed), [("b", 0.75), ("a", 0.5)]);
}

#[test]
fn gaps_without_a_status_cost_other_tools_nothing() {
    let rows = gaps(|tool, benchmark, run| Row::new(tool, benchmark, run, 10));
    let scores = scored(&rows);
    assert!(!scores.provisional);
    assert_eq!(totals(&scores), [("b", 0.75), ("a", 0.5)]);

    let dropped = score_with(&rows, |o| o.missing = Some(Missing::Drop)).unwrap();
    assert_eq!(totals(&dropped), [("a", 1.0), ("b", 0.75)]);
}

#[test]
fn nobody_is_ranked_when_no_block_is_left() {
    let rows = [unmeasured("a", "X", 1), measured("b", "X", 1, 50.0)];
    let scores = scored(&rows);
    assert!(scores.provisional);
    assert_eq!(scores.tools, []);
}

#[test]
fn a_budget_that_one_tool_ran_is_warned_of_and_can_be_filtered() {
    let mut rows = [
        measured("a", "X", 1, 75.0),
        measured("b", "X", 1, 50.0),
        measured("b", "X", 1, 50.0),
    ];
    rows[2].time_budget = 300;
    let all = scored(&rows);
    assert_eq!(totals(&all), [("b", 1.0), ("a", 0.75)]);
    assert_eq!(all.tools[1].by_budget, [(10, 0.75), (300, 0.0)].into());
    assert_eq!(all.warnings.len(), 1);
    assert_eq!(all.warnings[0].kind, WarningKind::AbsentBudgets);
    assert!(all.warnings[0].message.contains("ran: 300 s"));

    let shared = score_with(&rows, |o| o.only_budgets = vec![10]).unwrap();
    assert_eq!(totals(&shared), [("a", 0.75), ("b", 0.5)]);
    assert_eq!(shared.warnings, []);
}

#[test]
fn filters_keep_what_they_name() {
    let rows = [
        measured("a", "X", 1, 25.0),
        measured("a", "Y", 1, 50.0),
        measured("b", "X", 1, 75.0),
        measured("b", "Y", 1, 100.0),
    ];
    let one_tool = score_with(&rows, |o| o.only_tools = vec!["a".into()]).unwrap();
    assert_eq!(totals(&one_tool), [("a", 0.75)]);
    let one_benchmark = score_with(&rows, |o| o.only_benchmarks = vec!["Y".into()]).unwrap();
    assert_eq!(totals(&one_benchmark), [("b", 1.0), ("a", 0.5)]);
}

#[test]
fn options_that_make_no_sense_are_refused() {
    let rows = [measured("a", "X", 1, 50.0), measured("b", "Y", 1, 50.0)];
    let slip = score_with(&rows, |o| o.only_tools = vec!["c".into()]).unwrap_err();
    assert_eq!(
        slip.to_string(),
        "no row has the tool \"c\"; choose from a, b"
    );
    let disjoint = score_with(&rows, |o| {
        o.only_tools = vec!["a".into()];
        o.only_benchmarks = vec!["Y".into()];
    });
    assert_eq!(disjoint, Err(Error::FilteredOut));
    let nan = score_with(&rows, |o| o.weights.lines = f64::NAN);
    assert!(matches!(nan, Err(Error::Weight { name: "lines", .. })));
    assert_eq!(
        score_with(&rows, |o| o.resamples = 5),
        Err(Error::Resamples(5))
    );
    assert_eq!(score_with(&[], |_| ()), Err(Error::NoRows));
}

#[test]
fn a_row_without_a_class_is_missing_from_each_class_of_its_benchmark() {
    let mut rows = [
        measured("a", "X", 1, 100.0),
        measured("a", "X", 1, 50.0),
        Row::new("a", "X", 2, 10),
    ];
    rows[1].class = Some("p.Other".into());
    assert_eq!(totals(&scored(&rows)), [("a", 0.75)]);

    rows[2] = measured("a", "X", 2, 50.0);
    rows[2].class = None;
    assert!(matches!(
        score_with(&rows, |_| ()),
        Err(Error::AmbiguousClass(_))
    ));
}

#[test]
fn a_tool_column_of_serial_numbers_is_refused() {
    let rows: Vec<_> = (0..2000)
        .map(|n| Row::new(n.to_string(), "X", 1, 10))
        .collect();
    assert!(matches!(
        score_with(&rows, |_| ()),
        Err(Error::TooManyTools { tools: 2000, .. })
    ));
}

#[test]
fn a_score_is_split_into_what_earned_and_cost_it() {
    let late = measured("a", "X", 1, 100.0)
        .conditions_coverage_ratio(25.0)
        .mutants_kill_ratio(50.0)
        .fail_tests(1)
        .broken_tests(5)
        .generation_time(20_000);
    let tool = &scored(&[late, Row::new("a", "X", 2, 10)]).tools[0];
    let parts = tool.parts;
    let earned = [parts.lines, parts.conditions, parts.mutants, parts.faults];
    assert_eq!(earned, [0.5, 0.25, 1.0, 2.0]);
    assert_eq!([parts.lateness, parts.penalties], [-1.875, -0.25]);
    assert_eq!(tool.score, 1.625);
}

#[test]
fn tied_tools_share_a_place() {
    let rows = [("c", 25.0), ("b", 50.0), ("a", 50.0)].map(|(t, p)| measured(t, "X", 1, p));
    let tools = scored(&rows).tools;
    let places: Vec<_> = tools.iter().map(|t| (&*t.tool, t.place)).collect();
    assert_eq!(places, [("a", 1), ("b", 1), ("c", 3)]);
}

#[test]
fn the_other_formula_is_named_only_if_it_would_change_a_total() {
    let others = |rows: &[Row], chosen| {
        let warnings = score_with(rows, |o| o.formula = chosen).unwrap().warnings;
        let named = warnings.iter().filter_map(|warning| match warning.kind {
            WarningKind::OtherFormula(formula) => Some(formula),
            _ => None,
        });
        named.collect::<Vec<_>>()
    };
    let mut rows = [measured("a", "X", 1, 50.0), measured("b", "X", 1, 25.0)];
    assert_eq!(others(&rows, Formula::Documented), []);
    // Only the documented formula gives a bonus for a fault.
    rows[1].fail_tests = Some(1);
    assert_eq!(others(&rows, Formula::Documented), [Formula::Juge]);
    assert_eq!(others(&rows, Formula::Juge), [Formula::Documented]);
}

#[test]
fn a_benchmark_counts_once_however_many_budgets_it_has() {
    let mut rows = ["X", "X", "Y"].map(|benchmark| measured("a", benchmark, 1, 50.0));
    rows[1].time_budget = 20;
    let scores = scored(&rows);
    assert_eq!((scores.benchmarks(), scores.blocks.len()), (2, 3));
}

/// Distinct runs with gaps, impossible counts and every kind of float.
fn contest() -> impl Strategy<Value = Vec<Row>> {
    let id = ("[a-d]", "[X-Z]", 1..4_u32, 0..2_u32);
    let count = prop_oneof![20 => -1..6_i64, 1 => any::<i64>()];
    let counts = prop::array::uniform6(prop::option::weighted(0.97, count));
    let ratio = prop_oneof![20 => 0.0..100.0, 1 => prop::num::f64::ANY];
    let status = prop::option::weighted(0.2, Just(Status::Unmeasured));
    let values = (counts, prop::array::uniform3(ratio), status);
    prop::collection::btree_map(id, values, 1..40).prop_map(|runs| {
        let runs = runs.into_iter();
        runs.map(
            |((tool, benchmark, run, budget), (counts, ratios, status))| {
                let mut row = Row::new(tool, benchmark, run, budget);
                [
                    row.generation_time,
                    row.testcase_number,
                    row.total_test_classes,
                    row.uncompilable_number,
                    row.broken_tests,
                    row.fail_tests,
                ] = counts;
                [
                    row.lines_coverage_ratio,
                    row.conditions_coverage_ratio,
                    row.mutants_kill_ratio,
                ] = ratios.map(Some);
                row.status = status;
                row
            },
        )
        .collect()
    })
}

fn options() -> impl Strategy<Value = Options> {
    let missing = prop::option::of(prop::sample::select(Missing::ALL));
    (prop::sample::select(Formula::ALL), missing).prop_map(|(formula, missing)| {
        let mut options = Options::default();
        options.formula = formula;
        options.missing = missing;
        options.resamples = 100;
        options
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn order_and_repetition_change_no_digit(
        (rows, shuffled) in contest().prop_flat_map(|rows| {
            let repeated = [&rows[..], &rows[..rows.len() / 2]].concat();
            (Just(rows), Just(repeated).prop_shuffle())
        }),
        options in options(),
    ) {
        let mut a = score(&rows, &options)?;
        let mut b = score(&shuffled, &options)?;
        for block in a.blocks.iter_mut().chain(&mut b.blocks) {
            block.cells.iter_mut().for_each(|cell| cell.first_run = None);
        }
        prop_assert_eq!(a.tests, b.tests);
        prop_assert_eq!(a.robustness, b.robustness);
        prop_assert_eq!(a.tools, b.tools);
        prop_assert_eq!(a.blocks, b.blocks);
    }

    #[test]
    fn names_change_no_score(rows in contest(), options in options()) {
        let reversed = |name: &str| (200 - name.as_bytes()[0]).to_string();
        let mut renamed = rows.clone();
        for row in &mut renamed {
            row.tool = reversed(&row.tool).into();
            row.benchmark = row.benchmark.to_lowercase().into();
        }
        let after = score(&renamed, &options)?.tools;
        for tool in score(&rows, &options)?.tools {
            let renamed = after.iter().find(|renamed| *renamed.tool == reversed(&tool.tool));
            prop_assert_eq!(
                renamed.map(|renamed| (renamed.place, renamed.score, renamed.mean_rank, renamed.confidence)),
                Some((tool.place, tool.score, tool.mean_rank, tool.confidence))
            );
        }
    }

    #[test]
    fn other_weights_give_what_asking_for_them_gives(rows in contest(), options in options()) {
        let scores = score(&rows, &options)?;
        for variation in &scores.robustness.weights {
            let mut asked = options.clone();
            match variation.change {
                Change::Weight { weight: Achievement::Lines, factor } => asked.weights.lines *= factor,
                Change::Weight { weight: Achievement::Faults, factor } => asked.weights.faults *= factor,
                _ => continue,
            }
            for tool in score(&rows, &asked)?.tools {
                let at = scores.tools.iter().position(|own| own.tool == tool.tool).unwrap();
                prop_assert_eq!((variation.scores[at], variation.places[at]), (tool.score, tool.place));
            }
        }
    }

    #[test]
    fn scores_are_finite_and_ranks_add_up(rows in contest(), options in options()) {
        let tools = score(&rows, &options)?.tools;
        for tool in &tools {
            prop_assert!(tool.score.is_finite());
            let p = tool.parts;
            let parts = [p.lines, p.conditions, p.mutants, p.faults, p.lateness, p.penalties];
            let size: f64 = parts.iter().map(|part| part.abs()).sum();
            prop_assert!((parts.iter().sum::<f64>() - tool.score).abs() <= 1e-12 * (1.0 + size));
            prop_assert!(options.formula != Formula::Juge || tool.score >= 0.0);
        }
        let ranks: f64 = tools.iter().map(|tool| tool.mean_rank).sum();
        prop_assert!((ranks - (1..=tools.len()).sum::<usize>() as f64).abs() < 1e-9);
    }
}
