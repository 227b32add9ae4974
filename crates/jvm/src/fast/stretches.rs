//! The selective engine's plan for a mutant: the stretches of steps that it must be run on.
//!
//! Between two steps that a mutant makes a difference to, its run is the unmutated run, if both are
//! in the same state. So a late fork may *stop* after such a step, and report its state. If the
//! leader has the same state there, the mutant is forked again at its next step.

use std::ops::Range;
use std::time::Duration;

/// About what a fork takes. Running through a shorter gap is quicker than stopping before it.
const FORK_COST: Duration = Duration::from_millis(12);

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

    /// The steps before which a fork should stop. `hits` are the steps to come that its mutant makes
    /// a difference to, in order.
    pub(super) fn stops(&self, hits: &[usize]) -> Vec<Range<usize>> {
        let gap = |pair: &[usize]| {
            let latest = self.0.get(pair[1])?.checked_sub(FORK_COST)?;
            Some(pair[0] + 1..self.0.partition_point(|&start| start <= latest))
        };
        let rest = hits.last().map(|last| last + 1..self.0.len());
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
