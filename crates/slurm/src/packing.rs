//! Packing runs into tasks, and tasks into arrays, within a cluster's limits.

use tiltyard_contest::campaign::resolve::RunKey;

/// The time that a task needs to start.
pub(crate) const START_SECONDS: u64 = 60;
/// How many jobs are no arrays: the first, which checks, and the last, which scores.
const SINGLE_JOBS: usize = 2;

/// A class of work that needs the same of a node. A task has items of one class, and does them in turn.
#[derive(Debug, Clone, Default)]
pub(crate) struct WorkClass {
    /// It begins when the classes of lower phases have ended.
    pub(crate) phase: usize,
    /// The most tasks at a time.
    pub(crate) most_parallel: Option<usize>,
    /// The seconds that the cluster gives a task.
    pub(crate) longest: Option<u64>,
    /// How many times its usual time a task must be able to take.
    pub(crate) slack: u64,
    /// Seconds that a task asks for beside those of its items.
    pub(crate) spare: u64,
}

/// What one process does: the runs of one tool process, or one measurement.
#[derive(Debug, Clone)]
pub(crate) struct WorkItem {
    pub(crate) class: usize,
    pub(crate) keys: Vec<RunKey>,
    /// The seconds that it is likely to take, and that it may.
    pub(crate) usual: u64,
    pub(crate) worst: u64,
}

#[derive(Debug)]
pub(crate) struct JobArray {
    pub(crate) class: usize,
    pub(crate) tasks: Vec<Vec<RunKey>>,
    /// The time limit of each task.
    pub(crate) seconds: u64,
    pub(crate) throttle: Option<usize>,
    /// The indexes of the arrays that must have ended. All of them, since any may be cancelled.
    pub(crate) after: Vec<usize>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct PackingLimits {
    /// The seconds of work that a task gets, unless that makes too many.
    pub(crate) batch: u64,
    pub(crate) array: usize,
    pub(crate) jobs: usize,
    /// The most tasks at a time, of all classes together.
    pub(crate) throttle: Option<usize>,
}

#[derive(Default)]
struct ArrayTask {
    keys: Vec<RunKey>,
    usual: u64,
    worst: u64,
}

/// The arrays for as many of the first `items` as the bounds allow, and how many those are; `None`
/// if not even one fits. Classes must be in the order of their phases.
pub(crate) fn arrange(
    classes: &[WorkClass],
    items: &[WorkItem],
    bounds: PackingLimits,
) -> Option<(Vec<JobArray>, usize)> {
    let room = bounds.jobs.checked_sub(SINGLE_JOBS)?;
    let count = |items: &[WorkItem], batch| {
        let mut count = 0;
        assign_to_tasks(classes, items, batch, |_, is_first| {
            count += usize::from(is_first)
        });
        count
    };
    // A first part of the items never makes more tasks than the whole, nor does a longer batch.
    let taken = least(0, items.len() as u64, |taken| {
        count(&items[..=taken as usize], u64::MAX) > room
    }) as usize;
    if taken == 0 && !items.is_empty() {
        return None;
    }
    let items = &items[..taken];
    let all = items.iter().map(|item| item.usual).sum::<u64>();
    let batch = match count(items, bounds.batch) <= room {
        true => bounds.batch,
        false => least(bounds.batch, all, |batch| count(items, batch) <= room),
    };
    let mut tasks = Vec::from_iter(classes.iter().map(|_| Vec::<ArrayTask>::new()));
    assign_to_tasks(classes, items, batch, |item, is_first| {
        let tasks = &mut tasks[item.class];
        tasks.extend(is_first.then(ArrayTask::default));
        if let Some(task) = tasks.last_mut() {
            task.keys.extend(&item.keys);
            task.usual += item.usual;
            task.worst += item.worst;
        }
    });
    Some((arrays(classes, &tasks, bounds), taken))
}

/// Calls `take` with each item, and with whether it begins a new task of its class.
fn assign_to_tasks(
    classes: &[WorkClass],
    items: &[WorkItem],
    batch: u64,
    mut take: impl FnMut(&WorkItem, bool),
) {
    let fits = |class: &WorkClass| {
        class.longest.map_or(batch, |longest| {
            batch.min(longest.saturating_sub(START_SECONDS) / class.slack)
        })
    };
    let lengths = Vec::from_iter(classes.iter().map(fits));
    let mut filled = vec![None::<u64>; classes.len()];
    for item in items {
        let longer = filled[item.class].map(|filled| filled + item.usual);
        let longer = longer.filter(|&longer| longer <= lengths[item.class]);
        filled[item.class] = longer.or(Some(item.usual));
        take(item, longer.is_none());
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

fn arrays(classes: &[WorkClass], tasks: &[Vec<ArrayTask>], bounds: PackingLimits) -> Vec<JobArray> {
    let used = Vec::from_iter((0..classes.len()).filter(|&class| !tasks[class].is_empty()));
    let mut arrays = Vec::<JobArray>::new();
    for phase in used.chunk_by(|&a, &b| classes[a].phase == classes[b].phase) {
        let shares = shares(phase, classes, tasks, bounds.throttle);
        let first = arrays.len();
        let take_turns = bounds
            .throttle
            .is_some_and(|throttle| throttle < phase.len());
        for (&number, throttle) in phase.iter().zip(shares) {
            let class = &classes[number];
            for tasks in tasks[number].chunks(bounds.array) {
                // Slurm's throttle holds for one array only.
                let is_before = |&other: &usize| {
                    other < first
                        || take_turns
                        || throttle.is_some() && arrays[other].class == number
                };
                let worst = tasks.iter().map(|task| task.worst).max().unwrap_or(0);
                arrays.push(JobArray {
                    class: number,
                    tasks: tasks.iter().map(|task| task.keys.clone()).collect(),
                    seconds: (worst + class.spare).min(class.longest.unwrap_or(u64::MAX)),
                    after: (0..arrays.len()).filter(is_before).collect(),
                    throttle,
                });
            }
        }
    }
    arrays
}

/// Divides a throttle among classes that run side by side, so that they end at about one time.
fn shares(
    phase: &[usize],
    classes: &[WorkClass],
    tasks: &[Vec<ArrayTask>],
    throttle: Option<usize>,
) -> Vec<Option<usize>> {
    let own = phase.iter().map(|&class| classes[class].most_parallel);
    let Some(throttle) = throttle else {
        return own.collect();
    };
    let caps = Vec::from_iter(own.map(|own| own.unwrap_or(throttle).min(throttle)));
    if throttle < phase.len() {
        return caps.into_iter().map(Some).collect();
    }
    let work = phase
        .iter()
        .map(|&class| tasks[class].iter().map(|task| task.usual).sum::<u64>());
    let work = Vec::from_iter(work);
    let mut shares = vec![1; phase.len()];
    for _ in phase.len()..throttle {
        let open = (0..phase.len()).filter(|&class| shares[class] < caps[class]);
        match open.max_by_key(|&class| work[class] / shares[class] as u64) {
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

    fn item(number: usize, class: usize, usual: u64) -> WorkItem {
        WorkItem {
            keys: vec![RunKey {
                tool: class,
                budget: usual as u32,
                benchmark: 0,
                number: number as u32,
            }],
            worst: 3 * usual,
            class,
            usual,
        }
    }

    #[test]
    fn batches_grow_to_fit_the_jobs_and_what_then_exceeds_the_time_is_left() {
        let items = Vec::from_iter((0..100).map(|number| item(number, 0, 30)));
        let sizes = |jobs, longest| {
            let class = WorkClass {
                slack: 2,
                longest,
                ..WorkClass::default()
            };
            let bounds = PackingLimits {
                batch: 60,
                array: 20,
                throttle: None,
                jobs,
            };
            let (arrays, taken) = arrange(&[class], &items, bounds)?;
            let tasks = Vec::from_iter(arrays.iter().map(|array| array.tasks.len()));
            Some((tasks, taken))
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
            let class = |&(phase, most_parallel, longest)| WorkClass { phase, most_parallel, longest, slack: 2, spare: 100 };
            let mut classes = Vec::from_iter(kinds.iter().map(class));
            classes.sort_by_key(|class| class.phase);
            let items = work.iter().enumerate().map(|(number, &(class, usual))| item(number, class % classes.len(), usual));
            let items = Vec::from_iter(items);
            let (arrays, taken) = arrange(&classes, &items, PackingLimits { batch, array, jobs, throttle }).unwrap();

            let tasks = || arrays.iter().flat_map(|array| &array.tasks);
            let mut numbers = Vec::from_iter(tasks().flatten().map(|key| key.number));
            numbers.sort_unstable();
            prop_assert_eq!(numbers, Vec::from_iter(0..taken as u32));
            prop_assert!(tasks().count() + 2 <= jobs);
            prop_assert!(taken == items.len() || tasks().count() + 2 == jobs);
            for (place, one) in arrays.iter().enumerate() {
                let class = &classes[one.class];
                prop_assert!(one.tasks.len() <= array && one.seconds <= class.longest.unwrap_or(u64::MAX));
                for task in &one.tasks {
                    prop_assert!(task.iter().map(|key| 2 * u64::from(key.budget)).sum::<u64>() + START_SECONDS <= one.seconds);
                }
                let beside = (0..place).filter(|other| !one.after.contains(other)).map(|other| &arrays[other]);
                // One array of each class can run beside this one.
                let mut at_once = vec![0; classes.len()];
                for other in beside {
                    prop_assert_eq!(classes[other.class].phase, class.phase);
                    prop_assert!(other.class != one.class || one.throttle.is_none());
                    at_once[other.class] = other.throttle.unwrap_or(1000);
                }
                at_once[one.class] = one.throttle.unwrap_or(1000);
                prop_assert!(at_once[one.class] <= class.most_parallel.unwrap_or(1000));
                prop_assert!(at_once.iter().sum::<usize>() <= throttle.unwrap_or(usize::MAX));
            }
        }
    }
}
