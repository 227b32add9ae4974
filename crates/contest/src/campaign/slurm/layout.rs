//! Packing runs into tasks, and tasks into arrays, within a cluster's limits.

use crate::campaign::agenda::Cell;

/// For a task's own start, in seconds.
pub(super) const START: u64 = 60;
/// The first and the last job.
const SINGLES: usize = 2;

/// Work that needs the same of a node. A task takes its pieces one after another.
#[derive(Debug, Clone, Default)]
pub(super) struct Lane {
    /// It begins when the lanes of lower phases have ended.
    pub(super) phase: usize,
    /// The most tasks at a time.
    pub(super) most_parallel: Option<usize>,
    /// The seconds that the cluster gives a task.
    pub(super) longest: Option<u64>,
    /// How many times its usual time a task must be able to take.
    pub(super) slack: u64,
    /// Seconds that a task asks for beside those of its pieces.
    pub(super) spare: u64,
}

/// What one process does.
#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub(super) lane: usize,
    pub(super) cells: Vec<Cell>,
    /// The seconds that it is likely to take, and that it may.
    pub(super) usual: u64,
    pub(super) worst: u64,
}

#[derive(Debug)]
pub(super) struct Array {
    pub(super) lane: usize,
    pub(super) tasks: Vec<Vec<Cell>>,
    /// The time limit of each task.
    pub(super) seconds: u64,
    pub(super) throttle: Option<usize>,
    /// The places of the arrays that must have ended. All of them, since any may be cancelled.
    pub(super) after: Vec<usize>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Bounds {
    /// The seconds of work that a task gets, unless that makes too many.
    pub(super) batch: u64,
    pub(super) array: usize,
    pub(super) jobs: usize,
    /// The most tasks at a time, of all lanes together.
    pub(super) throttle: Option<usize>,
}

struct Task {
    cells: Vec<Cell>,
    usual: u64,
    worst: u64,
}

/// The arrays for as many of the first `pieces` as the bounds allow, and how many those are; `None`
/// if not even one fits. Lanes must be in the order of their phases.
pub(super) fn arrange(
    lanes: &[Lane],
    pieces: &[Piece],
    bounds: Bounds,
) -> Option<(Vec<Array>, usize)> {
    let room = bounds.jobs.checked_sub(SINGLES)?;
    let count = |pieces: &[Piece], batch| {
        let mut count = 0;
        deal(lanes, pieces, batch, |_, is_first| {
            count += usize::from(is_first)
        });
        count
    };
    // A first part of the pieces never makes more tasks than the whole, nor does a longer batch.
    let taken = least(0, pieces.len() as u64, |taken| {
        count(&pieces[..=taken as usize], u64::MAX) > room
    }) as usize;
    if taken == 0 && !pieces.is_empty() {
        return None;
    }
    let pieces = &pieces[..taken];
    let all = pieces.iter().map(|piece| piece.usual).sum::<u64>();
    let batch = match count(pieces, bounds.batch) <= room {
        true => bounds.batch,
        false => least(bounds.batch, all, |batch| count(pieces, batch) <= room),
    };
    let mut tasks = Vec::from_iter(lanes.iter().map(|_| Vec::<Task>::new()));
    deal(lanes, pieces, batch, |piece, is_first| {
        let tasks = &mut tasks[piece.lane];
        tasks.extend(is_first.then(|| Task {
            cells: Vec::new(),
            usual: 0,
            worst: 0,
        }));
        if let Some(task) = tasks.last_mut() {
            task.cells.extend(&piece.cells);
            task.usual = task.usual + piece.usual;
            task.worst = task.worst + piece.worst;
        }
    });
    Some((arrays(lanes, &tasks, bounds), taken))
}

/// Tells of each piece whether it begins a new task of its lane.
fn deal(lanes: &[Lane], pieces: &[Piece], batch: u64, mut take: impl FnMut(&Piece, bool)) {
    let fits = |lane: &Lane| {
        lane.longest.map_or(batch, |longest| {
            batch.min(longest.saturating_sub(START) / lane.slack)
        })
    };
    let lengths = Vec::from_iter(lanes.iter().map(fits));
    let mut filled = vec![None::<u64>; lanes.len()];
    for piece in pieces {
        let longer = filled[piece.lane].map(|filled| filled + piece.usual);
        let longer = longer.filter(|&longer| longer <= lengths[piece.lane]);
        filled[piece.lane] = longer.or(Some(piece.usual));
        take(piece, longer.is_none());
    }
}

/// The first number from `low` on for which a rising condition holds, or else `high`.
fn least(mut low: u64, mut high: u64, holds: impl Fn(u64) -> bool) -> u64 {
    while low < high {
        match low.midpoint(high) {
            middle if holds(middle) => high = middle,
            middle => low = middle + 1,
        }
    }
    high
}

fn arrays(lanes: &[Lane], tasks: &[Vec<Task>], bounds: Bounds) -> Vec<Array> {
    let used = Vec::from_iter((0..lanes.len()).filter(|&lane| !tasks[lane].is_empty()));
    let mut arrays = Vec::<Array>::new();
    for phase in used.chunk_by(|&a, &b| lanes[a].phase == lanes[b].phase) {
        let shares = shares(phase, lanes, tasks, bounds.throttle);
        let first = arrays.len();
        let take_turns = bounds
            .throttle
            .is_some_and(|throttle| throttle < phase.len());
        for (&number, throttle) in phase.iter().zip(shares) {
            let lane = &lanes[number];
            for tasks in tasks[number].chunks(bounds.array) {
                // Slurm's throttle holds for one array only.
                let is_before = |&other: &usize| {
                    other < first
                        || take_turns
                        || throttle.is_some() && arrays[other].lane == number
                };
                let worst = tasks.iter().map(|task| task.worst).max().unwrap_or(0);
                arrays.push(Array {
                    lane: number,
                    tasks: tasks.iter().map(|task| task.cells.clone()).collect(),
                    seconds: (worst + lane.spare).min(lane.longest.unwrap_or(u64::MAX)),
                    after: (0..arrays.len()).filter(is_before).collect(),
                    throttle,
                });
            }
        }
    }
    arrays
}

/// Divides a throttle among lanes that run side by side, so that they end at about one time.
fn shares(
    phase: &[usize],
    lanes: &[Lane],
    tasks: &[Vec<Task>],
    throttle: Option<usize>,
) -> Vec<Option<usize>> {
    let own = phase.iter().map(|&lane| lanes[lane].most_parallel);
    let Some(throttle) = throttle else {
        return own.collect();
    };
    let caps = Vec::from_iter(own.map(|own| own.unwrap_or(throttle).min(throttle)));
    if throttle < phase.len() {
        return caps.into_iter().map(Some).collect();
    }
    let work = phase
        .iter()
        .map(|&lane| tasks[lane].iter().map(|task| task.usual).sum::<u64>());
    let work = Vec::from_iter(work);
    let mut shares = vec![1; phase.len()];
    for _ in phase.len()..throttle {
        let open = (0..phase.len()).filter(|&lane| shares[lane] < caps[lane]);
        match open.max_by_key(|&lane| work[lane] / shares[lane] as u64) {
            Some(slowest) => shares[slowest] += 1,
            None => break,
        }
    }
    shares.into_iter().map(Some).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn piece(number: usize, lane: usize, usual: u64) -> Piece {
        let tool = lane;
        let budget = usual as u32;
        let class = 0;
        let number = number as u32;
        Piece {
            cells: vec![Cell {
                tool,
                budget,
                class,
                number,
            }],
            worst: 3 * usual,
            lane,
            usual,
        }
    }

    #[test]
    fn batches_grow_to_fit_the_jobs_and_what_then_exceeds_the_time_is_left() {
        let pieces = Vec::from_iter((0..100).map(|number| piece(number, 0, 30)));
        let sizes = |jobs, longest| {
            let lane = Lane {
                slack: 2,
                longest,
                ..Lane::default()
            };
            let bounds = Bounds {
                batch: 60,
                array: 20,
                throttle: None,
                jobs,
            };
            let (arrays, taken) = arrange(&[lane], &pieces, bounds)?;
            Some((
                Vec::from_iter(arrays.iter().map(|array| array.tasks.len())),
                taken,
            ))
        };
        assert_eq!(sizes(1000, None), Some((vec![20, 20, 10], 100)));
        assert_eq!(sizes(12, None), Some((vec![10], 100)));
        assert_eq!(sizes(12, Some(300)), Some((vec![10], 40)));
        assert_eq!(sizes(2, None), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_run_has_one_place_and_no_bound_is_broken(
            kinds in prop::collection::vec((0..3_usize, prop::option::of(1..4_usize), prop::option::of(300..900_u64)), 1..5),
            work in prop::collection::vec((0..5_usize, 1..100_u64), 1..80),
            (batch, array, jobs) in (1..500_u64, 1..6_usize, 3..40_usize),
            throttle in prop::option::of(1..7_usize),
        ) {
            let lane = |&(phase, most_parallel, longest)| Lane { phase, most_parallel, longest, slack: 2, spare: 100 };
            let mut lanes = Vec::from_iter(kinds.iter().map(lane));
            lanes.sort_by_key(|lane| lane.phase);
            let pieces = work.iter().enumerate().map(|(number, &(lane, usual))| piece(number, lane % lanes.len(), usual));
            let pieces = Vec::from_iter(pieces);
            let (arrays, taken) = arrange(&lanes, &pieces, Bounds { batch, array, jobs, throttle }).unwrap();

            let tasks = || arrays.iter().flat_map(|array| &array.tasks);
            let mut numbers = Vec::from_iter(tasks().flatten().map(|cell| cell.number));
            numbers.sort_unstable();
            prop_assert_eq!(numbers, Vec::from_iter(0..taken as u32));
            prop_assert!(tasks().count() + 2 <= jobs);
            prop_assert!(taken == pieces.len() || tasks().count() + 2 == jobs);
            for (place, one) in arrays.iter().enumerate() {
                let lane = &lanes[one.lane];
                prop_assert!(one.tasks.len() <= array && one.seconds <= lane.longest.unwrap_or(u64::MAX));
                for task in &one.tasks {
                    prop_assert!(task.iter().map(|cell| 2 * u64::from(cell.budget)).sum::<u64>() + START <= one.seconds);
                }
                let beside = (0..place).filter(|other| !one.after.contains(other)).map(|other| &arrays[other]);
                // One array of each lane can run beside this one.
                let mut at_once = vec![0; lanes.len()];
                for other in beside {
                    prop_assert_eq!(lanes[other.lane].phase, lane.phase);
                    prop_assert!(other.lane != one.lane || one.throttle.is_none());
                    at_once[other.lane] = other.throttle.unwrap_or(1000);
                }
                at_once[one.lane] = one.throttle.unwrap_or(1000);
                prop_assert!(at_once[one.lane] <= lane.most_parallel.unwrap_or(1000));
                prop_assert!(at_once.iter().sum::<usize>() <= throttle.unwrap_or(usize::MAX));
            }
        }
    }
}
