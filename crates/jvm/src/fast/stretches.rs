//! The selective engine's plan for a mutant: the stretches of steps that it must be run on.
//!
//! Between two steps that a mutant makes a difference to, its run is the unmutated run, if both are
//! in the same state. So a late fork may *stop* after such a step, and report its state. If the
//! leader has the same state there, the mutant is forked again at its next step.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

/// About what a fork takes. Running through a shorter gap is quicker than stopping before it.
const FORK_COST: Duration = Duration::from_millis(12);

/// A step that takes longer is left for last, since a quicker one may kill the mutant.
const SLOW_STEP: Duration = Duration::from_millis(800);

/// When each step of an unmutated run begins, and then when the last one ends.
#[derive(Default)]
pub(super) struct Timeline(Vec<Duration>);

impl Timeline {
    pub(super) fn new(step_times: &[Duration]) -> Self {
        let mut starts = vec![Duration::ZERO];
        for &time in step_times {
            starts.push(starts[starts.len() - 1] + time);
        }
        Self(starts)
    }

    /// What a step took; nothing if there is no such step.
    fn time(&self, step: usize) -> Duration {
        self.0
            .get(step + 1)
            .map_or(Duration::ZERO, |&end| end - self.0[step])
    }

    /// A number above those of all steps.
    pub(super) fn end(&self) -> usize {
        self.0.len()
    }

    pub(super) fn is_slow(&self, step: usize) -> bool {
        self.time(step) > SLOW_STEP
    }

    /// The quickest so many of these steps, in their order.
    pub(super) fn quickest(&self, steps: &[usize], count: usize) -> VecDeque<usize> {
        let mut steps = steps.to_vec();
        steps.sort_by_key(|&step| self.time(step));
        steps.truncate(count);
        steps.sort_unstable();
        steps.into()
    }

    /// The steps before which a fork should stop. `hits` are the steps to come that its mutant makes
    /// a difference to, in order.
    pub(super) fn stops(&self, hits: &[usize]) -> Vec<Range<usize>> {
        let gap = |pair: &[usize]| {
            let latest = self.0.get(pair[1])?.checked_sub(FORK_COST)?;
            Some(pair[0] + 1..self.0.partition_point(|&start| start <= latest))
        };
        let rest = hits.last().map(|last| last + 1..self.end());
        let all = hits.windows(2).filter_map(gap).chain(rest);
        all.filter(|steps| !steps.is_empty()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fork_stops_before_long_gaps_and_after_its_last_step() {
        let times = [1, 1, 1, 50, 1, 1, 1, 1].map(Duration::from_millis);
        assert_eq!(Timeline::new(&times).stops(&[0, 2, 5]), [3..4, 6..9]);
    }
}
