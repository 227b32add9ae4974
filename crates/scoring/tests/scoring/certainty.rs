//! The bootstrap, the tests and the robustness of the order, on contests whose answer is known.

use tiltyard_scoring::stats::{Pair, Undefined};
use tiltyard_scoring::{Confidence, Row, Scores, Variation};

use crate::rows::{measured, with};

fn confidence(rows: &[Row]) -> Vec<Confidence> {
    let tools = with(rows, |o| o.resamples = 10_000).unwrap().tools;
    tools.iter().map(|tool| tool.confidence.unwrap()).collect()
}

/// Four standard errors of a share of 10,000 resamples.
fn assert_about(share: f64, expected: f64) {
    assert!((share - expected).abs() < 0.02, "{share} is not {expected}");
}

fn upsets(tried: &[Variation]) -> Vec<String> {
    let upsets = tried.iter().filter(|one| !one.same_order);
    upsets.map(|one| one.change.to_string()).collect()
}

fn scored(rows: &[Row]) -> Scores {
    with(rows, |_| ()).unwrap()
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
    assert_eq!([sure[0].chance_first, sure[1].chance_first], [1.0, 0.0]);
}

#[test]
fn a_benchmark_brings_all_its_budgets() {
    // Only drawing Y twice lets `b` win: 1 in 4. Drawn block by block it would be 1 in 16.
    let mut rows = Vec::new();
    for (tool, benchmark, percent) in [
        ("a", "X", 100.0),
        ("a", "Y", 0.0),
        ("b", "X", 0.0),
        ("b", "Y", 10.0),
    ] {
        let mut row = measured(tool, benchmark, 1, percent);
        rows.push(row.clone());
        row.time_budget = 20;
        rows.push(row);
    }
    let sure = confidence(&rows);
    assert_about(sure[1].chance_first, 0.25);
    assert_eq!((sure[0].low, sure[0].high), (0.0, 4.0));
}

#[test]
fn runs_are_redrawn_within_their_cell() {
    // `a` falls below `b` only if all three of its draws are its one bad run.
    let mut rows = vec![measured("b", "X", 1, 10.0)];
    rows.extend([(1, 0.0), (2, 90.0), (3, 90.0)].map(|(run, p)| measured("a", "X", run, p)));
    assert_about(confidence(&rows)[1].chance_first, 1.0 / 27.0);
}

#[test]
fn a_redrawn_cell_counts_as_its_mean() {
    // Either run is drawn twice in a quarter of the resamples, which is more than the 2.5% cut off.
    let sure = confidence(&[measured("a", "X", 1, 25.0), measured("a", "X", 2, 75.0)]);
    assert_eq!((sure[0].low, sure[0].high), (0.25, 0.75));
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
    let runs = |tool| [measured(tool, "X", 1, 20.0), measured(tool, "X", 2, 70.0)];
    let sure = confidence(&[runs("a"), runs("b")].concat());
    assert_eq!((sure[0], sure[0].chance_first), (sure[1], 0.5));
}

#[test]
fn the_seed_sways_the_interval_alone() {
    let rows: Vec<_> = (0..20)
        .map(|n| measured("a", "X", n, f64::from(n).sqrt()))
        .collect();
    let tool = |seed| with(&rows, |o| o.seed = seed).unwrap().tools.remove(0);
    assert_eq!(tool(1), tool(1));
    assert_ne!(tool(1).confidence, tool(2).confidence);
    assert_eq!(tool(1).score, tool(2).score);
    assert_eq!(
        with(&rows, |o| o.resamples = 0).unwrap().tools[0].confidence,
        None
    );
}

#[test]
fn one_run_on_one_benchmark_claims_no_certainty() {
    let scores = scored(&[measured("a", "X", 1, 90.0), measured("b", "X", 1, 10.0)]);
    assert_eq!(scores.tools[0].confidence, None);
    assert_eq!(scores.tests.friedman, Err(Undefined::TooFewBlocks));
    assert_eq!(scores.robustness.projects, []);
}

#[test]
fn a_lead_that_rests_on_one_weight_is_found_out() {
    let mut killer = measured("killer", "X", 1, 10.0);
    killer.mutants_kill_ratio = Some(15.0);
    let scores = scored(&[killer, measured("coverer", "X", 1, 60.0)]);
    assert_eq!(scores.robustness.weights.len(), 12);
    assert_eq!(
        upsets(&scores.robustness.weights),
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
    assert_eq!(upsets(&projects), ["GSON left out"]);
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
    rows.extend(["a", "c"].map(|tool| measured(tool, "Z", 1, 5.0)));
    let blocks = scored(&rows).blocks;
    // Of the 70 ways to split 8 runs in halves, 2 are this extreme.
    let (first, alone) = (blocks[0].comparisons[0], 2.0 / 70.0);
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
    let mut sum = measured("a", "X", 1, 10.0);
    sum.conditions_coverage_ratio = Some(10.0);
    let block = &scored(&[sum, measured("b", "X", 1, 30.0)]).blocks[0];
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
    assert_near(friedman.p, (-4.5_f64 / 2.0).exp());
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
