//! What each single test runs, for a full matrix.

use std::collections::{BTreeSet, HashMap};

use serde_json::json;

use crate::link::numbers;
use crate::{Error, Measurer, Target, TestCoverage, TestRecord, TestStatus};

/// The probes that some code set.
#[derive(Clone, Default)]
pub(crate) struct Footprint {
    /// JaCoCo's, each after its class's number.
    coverage: BTreeSet<[usize; 2]>,
    /// The places of mutants, and the control's.
    pub(crate) reached: BTreeSet<usize>,
}

impl Footprint {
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

    /// As [`Target::count`] takes them.
    pub(crate) fn probes(&self) -> Vec<usize> {
        self.coverage.iter().flatten().copied().collect()
    }
}

/// JaCoCo is asked once for all probes that the same tests set, and not once for each test.
pub(crate) fn explain(
    measurer: &Measurer,
    target: &Target,
    footprints: &[Footprint],
) -> Result<Vec<TestCoverage>, Error> {
    let mut setters: HashMap<[usize; 2], Vec<usize>> = HashMap::new();
    for (test, footprint) in footprints.iter().enumerate() {
        for &probe in &footprint.coverage {
            setters.entry(probe).or_default().push(test);
        }
    }
    let mut groups: HashMap<Vec<usize>, Vec<usize>> = HashMap::new();
    for (probe, tests) in setters {
        groups.entry(tests).or_default().extend(probe);
    }
    let (setters, groups): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
    let request = json!({ "classes": target.originals(), "groups": groups });
    let meanings: Vec<TestCoverage> = measurer.analyse("explain", &request)?;

    let id = |&place: &usize| Some(target.mutants().get(place)?.id);
    let mut traces = Vec::from_iter(footprints.iter().map(|footprint| TestCoverage {
        mutants: footprint.reached.iter().filter_map(id).collect(),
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

/// Gives the stable tests their traces, which are in their order.
pub(crate) fn attach(traces: Vec<TestCoverage>, records: &mut [TestRecord]) {
    let stable = (records.iter_mut()).filter(|record| record.standing == TestStatus::Passes);
    for (record, trace) in stable.zip(traces) {
        record.trace = Some(trace);
    }
}
