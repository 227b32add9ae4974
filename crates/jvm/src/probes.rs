//! The probes that tests set, and what they say about each test's coverage.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use serde_json::json;

use crate::context::Context;
use crate::jvm_process::numbers;
use crate::{Error, Target, TestCoverage, TestRecord, TestStatus};

/// The probes that some code set.
#[derive(Clone, Default)]
pub(crate) struct ProbeHits {
    /// JaCoCo's probes, each as the number of its class and its own.
    coverage: BTreeSet<[usize; 2]>,
    /// The indices of the mutants that were reached, and [`Target::control_probe`].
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

    /// JaCoCo's probes as the flat list that [`Target::count`] takes.
    pub(crate) fn probes(&self) -> Vec<usize> {
        self.coverage.iter().flatten().copied().collect()
    }

    /// Like [`Self::probes`], for only these classes, which are numbered from 0 again.
    pub(crate) fn probes_of(&self, classes: Range<usize>) -> Vec<usize> {
        let own = self.coverage.range([classes.start, 0]..[classes.end, 0]);
        own.flat_map(|&[class, probe]| [class - classes.start, probe])
            .collect()
    }
}

/// The lines, methods and mutants of each test. To save time, JaCoCo is asked once for each group
/// of probes that the same tests set.
pub(crate) fn explain(
    context: &Context,
    target: &Target,
    hits_by_test: &[ProbeHits],
) -> Result<Vec<TestCoverage>, Error> {
    let mut setters: HashMap<[usize; 2], Vec<usize>> = HashMap::new();
    for (test, probe_hits) in hits_by_test.iter().enumerate() {
        for &probe in &probe_hits.coverage {
            setters.entry(probe).or_default().push(test);
        }
    }
    let mut groups: HashMap<Vec<usize>, Vec<usize>> = HashMap::new();
    for (probe, tests) in setters {
        groups.entry(tests).or_default().extend(probe);
    }
    let (setters, groups): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
    let request = json!({ "classes": target.originals(), "groups": groups });
    let meanings: Vec<TestCoverage> = context.analyse("explain", &request)?;

    let id = |&index: &usize| Some(target.mutants().get(index)?.id);
    let mut traces = Vec::from_iter(hits_by_test.iter().map(|probe_hits| TestCoverage {
        mutants: probe_hits.reached.iter().filter_map(id).collect(),
        ..TestCoverage::default()
    }));
    for (tests, meaning) in setters.iter().zip(&meanings) {
        for &test in tests {
            traces[test].lines.extend(&meaning.lines);
            traces[test].methods.extend(meaning.methods.iter().cloned());
        }
    }
    Ok(traces)
}

/// Stores `traces`, which has one element for each stable test, in those tests' records.
pub(crate) fn attach(traces: Vec<TestCoverage>, records: &mut [TestRecord]) {
    let stable = (records.iter_mut()).filter(|record| record.standing == TestStatus::Passes);
    for (record, trace) in stable.zip(traces) {
        record.trace = Some(trace);
    }
}
