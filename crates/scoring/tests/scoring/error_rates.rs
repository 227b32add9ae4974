//! The statistics err no more often than they say, on seeded contests whose truth is known.

#[path = "../../examples/error_rates/contests.rs"]
mod contests;

use contests::{Counts, Design, Shape};

const TWO_TOOLS: &[u32] = &[2, 2];
const UNEQUAL_RUNS: &[u32] = &[1, 2, 4];
const FIVE_TOOLS: &[u32] = &[1; 5];

/// Benchmarks, budgets, and the runs of each tool. Approximate tests fail worst at 4 benchmarks.
const SIZES: [(u32, u32, &[u32]); 5] = [
    (3, 7, TWO_TOOLS),
    (4, 4, TWO_TOOLS),
    (8, 4, UNEQUAL_RUNS),
    (10, 1, FIVE_TOOLS),
    (25, 2, TWO_TOOLS),
];

fn simulate(
    size: (u32, u32, &'static [u32]),
    shape: Shape,
    advantage: f64,
    contests: u32,
) -> Counts {
    let (benchmarks, budgets, runs) = size;
    let design = Design {
        benchmarks,
        budgets,
        runs,
        shape,
        advantage,
    };
    let seed = u64::from(100 * benchmarks + 10 * budgets) + shape as u64;
    design.simulate(contests, seed).unwrap()
}

/// The limits lie about three standard errors beyond 5% and 95%.
#[test]
fn equal_tools_seldom_differ_and_intervals_cover() {
    let counts = SIZES.map(|size| Shape::ALL.map(|shape| simulate(size, shape, 0.0, 50)));
    let by_size = counts.map(|row| row.into_iter().fold(Counts::default(), Counts::plus));
    let by_shape = (0..Shape::ALL.len()).map(|shape| {
        let column = counts.iter().map(|row| row[shape]);
        column.fold(Counts::default(), Counts::plus)
    });
    for (group, all) in by_size.into_iter().chain(by_shape).enumerate() {
        assert!(all.percent_differing() < 9.0, "{group}: {all:?}");
        assert!(all.percent_differing_in_rank() < 9.0, "{group}: {all:?}");
        assert!(all.percent_covering() > 92.5, "{group}: {all:?}");
        assert_eq!(all.contradictory, 0, "{group}");
    }
    let all = by_size.into_iter().fold(Counts::default(), Counts::plus);
    assert!(all.percent_differing() < 6.5, "{all:?}");
}

#[test]
fn a_better_tool_is_found_and_intervals_are_no_wider_than_they_must_be() {
    let counts = simulate((50, 1, TWO_TOOLS), Shape::Bell, 0.5, 200);
    assert!(counts.percent_differing() > 88.0, "{counts:?}");
    assert!(
        (91.0..98.5).contains(&counts.percent_covering()),
        "{counts:?}"
    );
}

#[test]
fn the_chance_of_being_first_agrees_with_the_verdict_where_it_is_close() {
    for size in SIZES {
        let counts = simulate(size, Shape::Bell, 1.2, 30);
        assert_eq!(counts.contradictory, 0, "{size:?}");
    }
}
