//! The probes that tests set.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::Error;
use crate::jvm_process::numbers;

/// The probes that some code set.
#[derive(Debug, Clone, Default)]
pub(crate) struct ProbeHits {
    /// JaCoCo's probes, each as the number of its class and its own.
    pub(crate) coverage: BTreeSet<[usize; 2]>,
    /// The indices of the mutants that were reached, and the control probe.
    pub(crate) reached: BTreeSet<usize>,
}

impl ProbeHits {
    /// From the two lists that `Probe.java` makes.
    pub(crate) fn parse(coverage: &str, reached: &str) -> Result<Self, Error> {
        Ok(Self {
            coverage: numbers(coverage)?.as_chunks().0.iter().copied().collect(),
            reached: numbers(reached)?.into_iter().collect(),
        })
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.coverage.extend(&other.coverage);
        self.reached.extend(&other.reached);
    }

    pub(crate) fn of_all<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        parts.into_iter().for_each(|part| all.add(part));
        all
    }

    /// JaCoCo's probes of some classes, as a flat list of pairs. The classes are numbered from 0 again.
    pub(crate) fn probes_of(&self, classes: Range<usize>) -> Vec<usize> {
        let own = self.coverage.range([classes.start, 0]..[classes.end, 0]);
        own.flat_map(|&[class, probe]| [class - classes.start, probe])
            .collect()
    }
}
