//! The order in which suites are measured.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use tiltyard_jvm::{Measurer, Suite, Target};

/// A suite, and what it is measured with.
pub(super) struct Workload<'a> {
    pub(super) benchmark: &'a str,
    pub measurer: &'a Measurer,
    pub target: &'a Target,
    pub(super) suite: &'a Suite,
}

/// Puts items with identical suites together, so that each is measured once. The groups with most
/// work come first, so that no core waits for a long one at the end.
pub(super) fn groups<'a, T>(
    items: &'a [T],
    workload: impl Fn(&'a T) -> Workload<'a>,
) -> Vec<Vec<&'a T>> {
    let mut by_size: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for item in items {
        let Workload {
            benchmark,
            target,
            suite,
            ..
        } = workload(item);
        // A suite that cannot be read is reported when it is measured.
        let bytes = suite.bytes().unwrap_or(0);
        let work = bytes.saturating_mul(target.mutants().len() as u64 + 1);
        by_size
            .entry((Reverse(work), benchmark))
            .or_default()
            .push(item);
    }
    let mut groups: Vec<Vec<_>> = Vec::new();
    for same_size in by_size.into_values() {
        let mut group_of = HashMap::new();
        for &item in &same_size {
            let Workload {
                measurer, suite, ..
            } = workload(item);
            // Only suites of one size can be identical, so no other needs to be hashed.
            let digest = (same_size.len() > 1)
                .then(|| measurer.digest(suite).ok())
                .flatten();
            let key = digest.map(|digest| (digest, std::ptr::from_ref(measurer)));
            let group = key.map(|key| *group_of.entry(key).or_insert(groups.len()));
            match group.and_then(|group| groups.get_mut(group)) {
                Some(group) => group.push(item),
                None => groups.push(vec![item]),
            }
        }
    }
    groups
}
