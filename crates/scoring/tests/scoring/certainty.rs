//! The intervals, the tests and the robustness of the order, on contests whose answer is known.

use tiltyard_scoring::stats::{Pair, Undefined};
use tiltyard_scoring::{Confidence, Formula, Lead, Row, Scores, Variation};

use crate::rows::{measured, score_with, scored};

fn confidence(rows: &[Row]) -> Vec<Confidence> {
    let tools = score_with(rows, |o| o.resamples = 10_000).unwrap().tools;
    tools.iter().map(|tool| tool.confidence.unwrap()).collect()
}

/// Four standard errors of a share of 10,000 resamples.
fn assert_about(share: f64, expected: f64) {
    assert!((share - expected).abs() < 0.02, "{share} is not {expected}");
}

fn order_changes(tried: &[Variation]) -> Vec<String> {
    let order_changes = tried.iter().filter(|one| !one.same_order);
    order_changes.map(|one| one.change.to_string()).collect()
}

#[test]
fn benchmarks_are_drawn_for_all_tools_alike() {
    // The totals vary far more than the lead, and yet `a` leads in every draw.
    let pair = |n: u32| {
        [("a", 1.0), ("b", 0.0)]
            .map(|(tool, lead)| measured(tool, &format!("X-{n}"), 1, f64::from(10 * n) + lead))
    };
    let sure = confidence(&(0..10).flat_map(pair).collect::<Vec<_>>());
    assert!(sure[0].low < sure[1].high);
    assert!(sure[0].chance_first > 0.99 && sure[1].chance_first < 0.01);
}

/// Tools a, b, … that keep their order on every benchmark and at every budget.
fn steady(tools: usize, benchmarks: u32, budgets: u32) -> Vec<Row> {
    let mut rows = Vec::new();
    for (tool, percent) in [("a", 70.0), ("b", 50.0), ("c", 30.0), ("d", 10.0)]
        .iter()
        .take(tools)
    {
        for benchmark in 0..benchmarks {
            for budget in 1..=budgets {
                let mut row = measured(
                    tool,
                    &format!("X-{benchmark}"),
                    1,
                    percent + f64::from(benchmark),
                );
                row.time_budget = 10 * budget;
                rows.push(row);
            }
        }
    }
    rows
}

#[test]
fn more_budgets_are_no_more_evidence() {
    let one = scored(&steady(2, 4, 1));
    let seven = scored(&steady(2, 4, 7));
    for scores in [&one, &seven] {
        assert_eq!(scores.tests.leads.as_ref().unwrap()[0].p, 2.0 / 16.0);
        assert_eq!(scores.tests.friedman.unwrap().p, 2.0 / 16.0);
        assert_eq!(
            scores.tests.nemenyi.as_ref().unwrap().pairs[0].p,
            2.0 / 16.0
        );
        assert_eq!(scores.winner(), None);
    }
    assert_eq!(one.tests.kruskal, seven.tests.kruskal);
    let one = one.tools[0].confidence.unwrap();
    let seven = seven.tools[0].confidence.unwrap();
    assert_eq!(one.chance_first, seven.chance_first);
    assert!((7.0 * (one.high - one.low) - (seven.high - seven.low)).abs() < 1e-9);
}

#[test]
fn only_the_juge_formula_also_tests_over_blocks() {
    let rows = steady(2, 4, 7);
    assert_eq!(scored(&rows).tests.friedman_by_block, None);
    let tests = score_with(&rows, |o| o.formula = Formula::Juge)
        .unwrap()
        .tests;
    assert_eq!(tests.friedman_by_block.unwrap().unwrap().statistic, 28.0);
    assert_eq!(tests.friedman.unwrap().statistic, 4.0);
}

#[test]
fn a_tool_is_surely_first_just_when_it_wins() {
    for tools in 2..=4 {
        let needed = Lead::benchmarks_needed(tools) as u32;
        let chance = |scores: &Scores| scores.tools[0].confidence.unwrap().chance_first;
        let short = scored(&steady(tools, needed - 1, 1));
        assert_eq!(short.winner(), None);
        assert!((0.94..=Confidence::LEVEL).contains(&chance(&short)));
        let chances = short
            .tools
            .iter()
            .map(|tool| tool.confidence.unwrap().chance_first);
        assert!(chances.clone().all(|chance| chance >= 0.01));
        assert!((chances.sum::<f64>() - 1.0).abs() < 1e-9);
        let enough = scored(&steady(tools, needed, 1));
        assert_eq!(&*enough.winner().unwrap().tool, "a");
        assert!(chance(&enough) > 0.98);
    }
}

#[test]
fn the_chance_is_the_share_of_halves_won() {
    // `a` wins X and Y together and X alone, loses Y alone, and ties where neither is drawn.
    let rows = [
        ("a", "X", 100.0),
        ("a", "Y", 0.0),
        ("b", "X", 0.0),
        ("b", "Y", 10.0),
    ];
    let sure = confidence(&rows.map(|(tool, id, percent)| measured(tool, id, 1, percent)));
    assert_about(sure[0].chance_first, 2.5 / 4.0);
}

#[test]
fn the_interval_has_the_width_that_theory_gives() {
    // 400 coin flips: 200, give or take 1.96 × 10.
    let flip = |n: u32| measured("a", &format!("X-{n}"), 1, f64::from(n % 2 * 100));
    let rows: Vec<_> = (0..400).map(flip).collect();
    let sure = scored(&rows).tools[0].confidence.unwrap();
    assert!(
        (sure.low - 180.4).abs() < 2.5 && (sure.high - 219.6).abs() < 2.5,
        "{sure:?}"
    );
}

#[test]
fn equal_tools_split_their_wins() {
    let runs = |tool| [measured(tool, "X", 1, 20.0), measured(tool, "Y", 1, 70.0)];
    let sure = confidence(&[runs("a"), runs("b")].concat());
    assert_eq!((sure[0], sure[0].chance_first), (sure[1], 0.5));
}

#[test]
fn the_seed_sways_the_chance_alone() {
    let rows = steady(2, 3, 1);
    let seeded = |seed| score_with(&rows, |o| o.seed = seed).unwrap();
    assert_eq!(seeded(1), seeded(1));
    assert_eq!(seeded(1).tests, seeded(2).tests);
    let one = seeded(1).tools[0].confidence.unwrap();
    let two = seeded(2).tools[0].confidence.unwrap();
    assert_ne!(one.chance_first, two.chance_first);
    assert_eq!((one.low, one.high), (two.low, two.high));
    let without = score_with(&rows, |o| o.resamples = 0).unwrap();
    assert_eq!(without.tools[0].confidence, None);
    assert_eq!(without.tests, seeded(1).tests);
}

#[test]
fn one_benchmark_claims_no_certainty() {
    let scores = scored(&steady(2, 1, 7));
    assert_eq!(scores.tools[0].confidence, None);
    assert_eq!(scores.tests.leads, Err(Undefined::TooFewBlocks));
    assert_eq!(scores.tests.friedman, Err(Undefined::TooFewBlocks));
    assert_eq!(scores.robustness.projects, []);
}

#[test]
fn a_single_run_counts_in_full_and_is_compared_with_none() {
    let mut rows = vec![measured("stored", "X", 1, 75.0)];
    for tool in ["a", "z"] {
        rows.extend((1..=10).map(|run| measured(tool, "X", run, f64::from(run))));
    }
    let scores = scored(&rows);
    assert_eq!(
        (&*scores.tools[0].tool, scores.tools[0].score),
        ("stored", 0.75)
    );
    assert_eq!((scores.missing.len(), scores.warnings.len()), (0, 0));
    let pairs = scores.blocks[0]
        .comparisons
        .iter()
        .map(|pair| (pair.a, pair.b));
    assert_eq!(Vec::from_iter(pairs), [(0, 2)]);
}

#[test]
fn a_lead_that_rests_on_one_weight_is_found_out() {
    let killer = measured("killer", "X", 1, 10.0).mutants_kill_ratio(15.0);
    let scores = scored(&[killer, measured("coverer", "X", 1, 60.0)]);
    assert_eq!(scores.robustness.weights.len(), 12);
    assert_eq!(
        order_changes(&scores.robustness.weights),
        ["lines doubled", "mutants halved", "mutants at zero"]
    );
}

#[test]
fn other_weights_are_tried_only_where_there_is_an_order() {
    let rows = ["a", "b", "c"].map(|tool| measured(tool, "X", 1, 50.0));
    assert_eq!(scored(&rows[..1]).robustness.weights, []);
    assert_eq!(scored(&rows).robustness.weights.len(), 4 * 3);
}

#[test]
fn a_lead_that_rests_on_one_project_is_found_out() {
    let benchmarks = [
        ("GSON-1", 75.0),
        ("GSON-12", 75.0),
        ("re2j_1", 25.0),
        ("log-4j", 50.0),
    ];
    let rows = benchmarks.map(|(id, p)| [measured("a", id, 1, p), measured("b", id, 1, 50.0)]);
    let projects = scored(rows.as_flattened()).robustness.projects;
    let names: Vec<_> = projects.iter().map(|one| one.change.to_string()).collect();
    assert_eq!(names, ["GSON left out", "log-4j left out", "re2j left out"]);
    assert_eq!(order_changes(&projects), ["GSON left out"]);
    assert_eq!(
        (&projects[0].scores[..], projects[0].same_winner),
        (&[0.75, 1.0][..], false)
    );
}

#[test]
fn pairs_are_adjusted_within_their_block_and_over_their_blocks() {
    let mut rows = Vec::new();
    for benchmark in ["X", "Y"] {
        for (tool, base) in [("a", 60), ("b", 30), ("c", 0)] {
            rows.extend((0..4).map(|run| measured(tool, benchmark, run, f64::from(base + run))));
        }
    }
    for run in [1, 2] {
        rows.extend(["a", "c"].map(|tool| measured(tool, "Z", run, 5.0)));
    }
    let blocks = scored(&rows).blocks;
    // Of the 70 ways to split 8 runs in halves, 2 are this extreme.
    let alone = 2.0 / 70.0;
    let first = blocks[0].comparisons[0];
    let p = first.p.unwrap();
    assert_eq!((first.a, first.b, first.effect.a12), (0, 1, 1.0));
    assert_eq!(
        [p.raw, p.holm_in_block, p.holm_over_blocks],
        [alone, 3.0 * alone, 2.0 * alone]
    );
    let tied: Vec<_> = blocks[2]
        .comparisons
        .iter()
        .map(|c| (c.a, c.b, c.effect.a12, c.p))
        .collect();
    assert_eq!(tied, [(0, 2, 0.5, None)]);
}

#[test]
fn rounding_is_no_effect() {
    let sum = measured("a", "X", 1, 10.0).conditions_coverage_ratio(10.0);
    let mut rows = vec![sum, measured("b", "X", 1, 30.0)];
    rows.extend_from_within(..);
    rows[2..].iter_mut().for_each(|row| row.run = 2);
    let block = &scored(&rows).blocks[0];
    assert_ne!(block.cells[0].mean, block.cells[1].mean);
    assert_eq!(block.comparisons[0].effect.a12, 0.5);
}

#[test]
fn the_tests_take_the_tools_best_first() {
    // Counting the worst in a block as 1, the ranks add up to 11, 8 and 5.
    let mut rows = Vec::new();
    for (tool, percents) in [
        ("c", [30.0, 30.0, 30.0, 20.0]),
        ("a", [20.0, 20.0, 10.0, 30.0]),
        ("b", [10.0, 10.0, 20.0, 10.0]),
    ] {
        let each = ["W", "X", "Y", "Z"].into_iter().zip(percents);
        rows.extend(each.map(|(benchmark, percent)| measured(tool, benchmark, 1, percent)));
    }
    let tests = scored(&rows).tests;
    let assert_near = |ours: f64, expected: f64| {
        assert!((ours - expected).abs() < 1e-12, "{ours} is not {expected}");
    };
    // The best is as far from the second as that is from the third.
    let assert_steps = |pairs: Vec<Pair>, step: f64| {
        let indices: Vec<_> = pairs.iter().map(|pair| (pair.a, pair.b)).collect();
        assert_eq!(indices, [(0, 1), (0, 2), (1, 2)]);
        for (pair, steps) in pairs.iter().zip([1.0, 2.0, 1.0]) {
            assert_near(pair.statistic, steps * step * std::f64::consts::SQRT_2);
        }
    };
    let friedman = tests.friedman.unwrap();
    assert_near(friedman.statistic, (121.0 + 64.0 + 25.0) / 4.0 - 48.0);
    // Of the 6⁴ ways to rank three tools four times, 162 are this uneven. Chi-squared gives 0.105.
    assert_near(friedman.p, 162.0 / 1296.0);
    assert_steps(
        tests.nemenyi.unwrap().pairs,
        0.75 / (12.0_f64 / 24.0).sqrt(),
    );
    assert_steps(
        tests.conover.unwrap(),
        3.0 / (2.0_f64 * (224.0 - 210.0) / 6.0).sqrt(),
    );
    // Pooled, the mean ranks are 9.5, 6.5 and 3.5, with squares of 12, 32 and 12 around them.
    assert_steps(tests.kruskal.unwrap(), 3.0 / (56.0_f64 / 9.0 / 2.0).sqrt());
}
