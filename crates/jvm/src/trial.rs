//! One compiled suite against one target: what either engine is given.

use std::collections::HashMap;
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Broken, Jdk, Lab, Target};

/// How often in a row the stable tests must pass.
pub(crate) const STABLE_RUNS: usize = 5;

pub(crate) struct Trial<'a> {
    pub(crate) lab: &'a Lab,
    pub(crate) jdk: &'a Jdk,
    pub(crate) target: &'a Target,
    /// The compiled tests, the subject, JUnit and the tool's entries.
    pub(crate) classpath: Vec<Utf8PathBuf>,
    pub(crate) files: Option<&'a Utf8Path>,
}

/// A test method as JUnit runs it on one class.
#[derive(Clone)]
pub(crate) struct Test {
    pub(crate) class: String,
    pub(crate) method: String,
    /// Differs from `class` if the method is inherited.
    pub(crate) declarer: String,
}

/// The name of one test, or of the class of several.
pub(crate) fn name(tests: &[Test], range: &Range<usize>) -> Option<String> {
    match tests.get(range.clone())? {
        [test] => Some(format!("{}#{}", test.class, test.method)),
        several => several.first().map(|test| test.class.clone()),
    }
}

/// Removes the tests that went wrong. A declared test is one test, however many classes inherit it.
pub(crate) fn discard(
    tests: &mut Vec<Test>,
    faults: impl IntoIterator<Item = (Range<usize>, String)>,
) -> Vec<Broken> {
    let declared = |test: &Test| format!("{}#{}", test.declarer, test.method);
    let mut reasons = HashMap::new();
    for (range, reason) in faults {
        for test in tests.get(range).unwrap_or_default() {
            reasons
                .entry(declared(test))
                .or_insert_with(|| reason.clone());
        }
    }
    tests.retain(|test| !reasons.contains_key(&declared(test)));
    let mut broken: Vec<_> = reasons
        .into_iter()
        .map(|(test, reason)| Broken { test, reason })
        .collect();
    broken.sort_by(|a, b| a.test.cmp(&b.test));
    broken
}
