//! What holds of the statistics for any input, checked against slow and obvious ways to get them.

use std::f64::consts::{FRAC_2_PI, SQRT_2};

use proptest::collection::vec;
use proptest::prelude::*;
use tiltyard_scoring::stats::{self, Adjustment, Alternative, Method, Undefined};

use crate::rows::seeded;

/// Few distinct values, so that ties abound.
fn sample(sizes: std::ops::Range<usize>) -> impl Strategy<Value = Vec<f64>> {
    vec((-3..4).prop_map(f64::from), sizes)
}

fn anything() -> impl Strategy<Value = f64> {
    let extremes = [f64::MAX, f64::MIN, f64::NAN, f64::INFINITY, -0.0, 5e-324];
    prop_oneof![
        20 => (0..3).prop_map(f64::from),
        4 => 0.0..1.0,
        2 => prop::num::f64::ANY,
        1 => prop::sample::select(extremes.to_vec()),
    ]
}

fn beats(a: f64, b: f64) -> f64 {
    f64::from(a > b) + f64::from(a == b) / 2.0
}

fn wins(x: &[f64], y: &[f64]) -> f64 {
    x.iter()
        .flat_map(|&x| y.iter().map(move |&y| beats(x, y)))
        .sum()
}

fn share_at_most(all: &[f64], seen: f64) -> f64 {
    all.iter().filter(|&&one| one <= seen).count() as f64 / all.len() as f64
}

fn near(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-11 * a.abs().max(b.abs())
}

#[test]
fn each_gap_has_its_reason() {
    let two_sided =
        |x: &[f64], y: &[f64], how| stats::signed_rank(x, y, Alternative::TwoSided, how);
    assert_eq!(two_sided(&[], &[], Method::Auto), Err(Undefined::Empty));
    assert_eq!(
        two_sided(&[f64::NAN], &[1.0], Method::Auto),
        Err(Undefined::NotFinite)
    );
    assert_eq!(
        two_sided(&[1.0], &[1.0, 2.0], Method::Auto),
        Err(Undefined::UnequalLengths)
    );
    assert_eq!(
        two_sided(&[1.0; 401], &[0.0; 401], Method::Exact),
        Err(Undefined::TooManyValues)
    );
    assert_eq!(
        stats::friedman(&[[1.0], [2.0]]),
        Err(Undefined::TooFewGroups)
    );
    assert_eq!(stats::friedman(&[[1.0, 2.0]]), Err(Undefined::TooFewBlocks));
    assert_eq!(
        stats::conover_blocks(&[[1.0, 2.0]; 3], Adjustment::Holm),
        Err(Undefined::NoVariance)
    );
    assert_eq!(stats::holm(&[1.5]), Err(Undefined::OutOfRange));
    assert_eq!(
        stats::critical_difference(3, 10, 1.0),
        Err(Undefined::OutOfRange)
    );
    assert_eq!(
        stats::critical_difference(3, 10, 0.0),
        Err(Undefined::OutOfRange)
    );
}

#[test]
fn an_exact_test_takes_400_ranks() {
    let others: Vec<_> = (1..400).map(f64::from).collect();
    let test = stats::mann_whitney(&[0.0], &others, Alternative::Less, Method::Exact);
    assert_eq!(test.unwrap().p, 1.0 / 400.0);
}

#[test]
fn the_range_of_two_normal_values_keeps_its_digits_at_both_ends() {
    for q in [1e-10, 1e-6, 1.0, 25.0, 41.0, 50.0] {
        let tail = stats::studentized_range_tail(q, 2, f64::INFINITY).unwrap();
        assert!(near(tail, libm::erfc(q / 2.0)), "{tail:e} at {q}");
    }
}

#[test]
fn the_range_of_many_groups_is_scipys() {
    // From `scipy.stats.studentized_range.sf` of SciPy 1.17.1.
    for (q, groups, df, expected) in [
        (5.0, 100, 2.0, 0.628_941_374_459),
        (6.0, 1000, 1.0, 0.718_432_619_143),
        (7.0, 1000, 2.0, 0.574_298_932_580),
        (8.0, 1000, 5.0, 0.345_429_833_707),
        (7.0, 1000, 30.0, 0.328_430_382_773),
    ] {
        let tail = stats::studentized_range_tail(q, groups, df).unwrap();
        assert!((tail - expected).abs() < 1e-10, "{tail} is not {expected}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_exact_rank_sum_test_counts_every_split(x in sample(1..6), y in sample(1..6)) {
        let all = [&x[..], &y[..]].concat();
        let splits = (0_u32..1 << all.len()).filter(|mask| mask.count_ones() as usize == x.len());
        let statistics: Vec<f64> = splits.map(|mask| {
            let side = |bit| (0..all.len()).filter(|at| mask >> at & 1 == bit).map(|at| all[at]).collect::<Vec<_>>();
            wins(&side(1), &side(0))
        }).collect();
        let test = stats::mann_whitney(&x, &y, Alternative::Less, Method::Exact)?;
        prop_assert_eq!(test.statistic, wins(&x, &y));
        prop_assert!(near(test.p, share_at_most(&statistics, test.statistic)));
        let mirrored = stats::mann_whitney(&y, &x, Alternative::Greater, Method::Exact)?;
        prop_assert!(near(test.p, mirrored.p));
        prop_assert_eq!(stats::vargha_delaney(&x, &y)?.a12, wins(&x, &y) / (x.len() * y.len()) as f64);
    }

    #[test]
    fn the_exact_signed_rank_test_counts_every_sign(x in sample(1..9)) {
        let sizes: Vec<f64> = x.iter().map(|d| d.abs()).filter(|&d| d != 0.0).collect();
        let rank = |at: usize| wins(&sizes[at..=at], &sizes) + 0.5;
        let statistics: Vec<f64> = (0..1 << sizes.len())
            .map(|mask| (0..sizes.len()).filter(|at| mask >> at & 1 == 1).map(rank).sum())
            .collect();
        let test = stats::signed_rank(&x, &vec![0.0; x.len()], Alternative::Less, Method::Exact)?;
        prop_assert!(near(test.p, share_at_most(&statistics, test.statistic)));
    }

    #[test]
    fn the_range_of_two_is_students_t(q in 0.01..200.0_f64) {
        let t = q / SQRT_2;
        prop_assert!(near(stats::studentized_range_tail(q, 2, 1.0)?, FRAC_2_PI * t.recip().atan()));
        let root = (2.0 + t * t).sqrt();
        prop_assert!(near(stats::studentized_range_tail(q, 2, 2.0)?, 2.0 / (root * (root + t))));
    }

    #[test]
    fn pairs_differ_just_when_beyond_the_critical_difference(blocks in vec(sample(4..5), 2..30)) {
        let test = stats::nemenyi(&blocks)?;
        let ranks = stats::mean_ranks(&blocks)?;
        for pair in test.pairs {
            let apart = (ranks[pair.a] - ranks[pair.b]).abs() > test.critical_difference;
            prop_assert_eq!(pair.p < 0.05, apart);
        }
    }

    #[test]
    fn adjusting_keeps_the_order_and_lowers_nothing(p in vec(0.0..=1.0, 0..12)) {
        let holm = stats::holm(&p)?;
        let bh = stats::benjamini_hochberg(&p)?;
        for a in 0..p.len() {
            prop_assert!(p[a] <= bh[a] && bh[a] <= holm[a] + 1e-15 && holm[a] <= 1.0);
            prop_assert!((0..p.len()).all(|b| p[a] > p[b] || (holm[a] <= holm[b] && bh[a] <= bh[b])));
        }
    }

    #[test]
    fn no_input_gives_a_panic_or_a_nan(
        table in (0..4_usize).prop_flat_map(|width| vec(vec(anything(), width..width + 2), 0..4)),
        (q, df, groups) in (anything(), anything(), prop_oneof![0..5_usize, Just(30)]),
    ) {
        let x = table.first().cloned().unwrap_or_default();
        let y = table.get(1).cloned().unwrap_or_default();
        let mut p = Vec::from_iter(stats::vargha_delaney(&x, &y).map(|effect| effect.a12));
        for method in [Method::Auto, Method::Exact, Method::NormalUncorrected] {
            for test in [stats::mann_whitney, stats::signed_rank] {
                p.extend(test(&x, &y, Alternative::TwoSided, method).map(|test| test.p));
            }
        }
        p.extend(stats::friedman(&table).map(|test| test.p));
        p.extend(stats::kruskal_wallis(&table).map(|test| test.p));
        for pairs in [
            stats::conover_blocks(&table, Adjustment::None),
            stats::conover_groups(&table, Adjustment::SingleStep),
        ] {
            p.extend(pairs.iter().flatten().map(|pair| pair.p));
        }
        p.extend(stats::holm(&x).into_iter().chain(stats::benjamini_hochberg(&x)).flatten());
        p.extend(stats::studentized_range_tail(q, groups, df));
        prop_assert!(p.iter().all(|p| (0.0..=1.0).contains(p)), "{:?}", p);
    }
}
