//! The JUnit tests of a compiled suite, and which of them a failure counts against.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::BrokenTest;

/// A test method as JUnit runs it on one class.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TestMethod {
    /// The class that JUnit is given: `class`, or one that it is nested in.
    #[serde(default)]
    pub(crate) top: String,
    #[serde(default)]
    pub(crate) class: String,
    /// With its parameters, if another test has the same name.
    pub(crate) method: String,
    /// The method as the runner knows it.
    pub(crate) signature: String,
    /// The annotation that makes it a test of a framework that we do not run.
    pub(crate) unsupported: Option<String>,
    /// Differs from `class` if the method is inherited.
    pub(crate) declarer: String,
    /// 4, which runs JUnit 3's tests too, or 5.
    pub(crate) junit: u8,
    /// Whether its file was written for the faulty version, and does not compile against the fixed one.
    #[serde(default)]
    pub(crate) compiles_only_on_faulty: bool,
    /// Its index among all the suite's tests, which it keeps when others are discarded.
    #[serde(skip)]
    pub(crate) id: usize,
    /// The id of the first test of its class.
    #[serde(skip)]
    pub(crate) class_id: usize,
}

impl TestMethod {
    pub(crate) fn name(&self) -> String {
        format!("{}#{}", self.class, self.method)
    }

    /// A declared test is one test, however many classes inherit it.
    pub(crate) fn declared(&self) -> String {
        format!("{}#{}", self.declarer, self.method)
    }
}

/// Gives all of a suite's tests their ids.
pub(crate) fn number(tests: &mut [TestMethod]) {
    let mut id = 0;
    for class in tests.chunk_by_mut(|a, b| a.class == b.class && a.junit == b.junit) {
        let class_id = id;
        for test in class {
            test.id = id;
            test.class_id = class_id;
            id += 1;
        }
    }
}

/// The name of one test, or of the class of several.
pub(crate) fn name(tests: &[TestMethod], range: &Range<usize>) -> Option<String> {
    match tests.get(range.clone())? {
        [test] => Some(test.name()),
        several => several.first().map(|test| test.top.clone()),
    }
}

/// The declared tests in these ranges, by name, each with the first reason given for it.
pub(crate) fn broken_in(
    tests: &[TestMethod],
    faults: impl IntoIterator<Item = (Range<usize>, String)>,
) -> Vec<BrokenTest> {
    let mut reasons = BTreeMap::new();
    for (range, reason) in faults {
        for test in tests.get(range).unwrap_or_default() {
            reasons
                .entry(test.declared())
                .or_insert_with(|| reason.clone());
        }
    }
    let broken = |(test, reason)| BrokenTest { test, reason };
    reasons.into_iter().map(broken).collect()
}

pub(crate) fn discard(tests: &mut Vec<TestMethod>, broken: &[BrokenTest]) {
    let names: HashSet<_> = broken.iter().map(|broken| &broken.test).collect();
    tests.retain(|test| !names.contains(&test.declared()));
}
