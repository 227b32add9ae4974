//! What the probes that each test sets say about its coverage.

use std::collections::HashMap;

use serde_json::json;

use crate::context::Context;
use crate::probe_hits::ProbeHits;
use crate::{Error, Target, TestCoverage, TestRecord, TestStatus};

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
