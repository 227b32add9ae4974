//! Proves a fault: some test of its developers passes on the fixed version, and fails on the faulty one.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tiltyard_files::digest::{self, Digests};
use tiltyard_files::{DiskCache, nearest};
use tiltyard_jdk::cache;
use tiltyard_jvm::{BrokenTest, Measurement, Suite};
use tiltyard_results::metrics::RULES_REVISION;

use super::builder::FaultBuilder;
use crate::test_files::{self, Heirs, JavaSources, stem};
use crate::{Benchmark, DeveloperTests, Error, is_class};

const CACHE_BYTES: u64 = 64 << 20;

/// A fault that is to be proved.
pub struct Claim<'a> {
    /// Any benchmark of it.
    pub benchmark: &'a Benchmark,
    /// Those of the fixed version.
    pub tests: &'a DeveloperTests,
    /// The tests that are said to reveal it, as `Class#method`, `Class::method` or `Class`.
    pub triggers: &'a [String],
    /// Without `triggers`, the names of the test files to try. Without these too, all are tried.
    pub likely_files: &'a BTreeSet<String>,
}

/// The developers' tests that reveal a fault.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Proof {
    /// As `Class#method`. There is at least one.
    pub triggers: Vec<String>,
    /// The names of the files that declare or inherit them, without `.java`.
    pub files: BTreeSet<String>,
    /// Why some that were said to reveal it do not.
    pub remarks: Vec<String>,
}

/// The parts of a test's name.
#[derive(Clone, Copy)]
struct TestName<'a> {
    class: &'a str,
    /// Without parameters. `None` stands for all.
    method: Option<&'a str>,
}

/// Whether a text names a test or a class of tests.
pub fn is_trigger(text: &str) -> bool {
    let name = TestName::of(text);
    is_class(name.class) && name.method.is_none_or(is_class)
}

impl<'a> TestName<'a> {
    fn of(text: &'a str) -> Self {
        let plain = text.split(['(', '[']).next().unwrap_or(text);
        let parts = plain.split_once('#').or(plain.split_once("::"));
        Self {
            class: parts.map_or(plain, |(class, _)| class),
            method: parts.map(|(_, method)| method),
        }
    }

    /// The name of its file, without `.java`.
    fn file(self) -> &'a str {
        let simple = self.class.rsplit('.').next().unwrap_or_default();
        simple.split('$').next().unwrap_or(simple)
    }

    /// A `test` is reported under the class that declares it, and may be named by one that inherits it.
    fn covers(self, test: &str, heirs: &Heirs<'_>) -> bool {
        let test = TestName::of(test);
        let is_in_class = || {
            heirs
                .with([test.file().into()].into())
                .contains(self.file())
        };
        (self.method.is_none() || self.method == test.method) && is_in_class()
    }
}

impl Proof {
    /// Whether a test file may hold a trigger, if only as a test that is switched off.
    pub fn is_in(&self, file: &str, source: &[u8]) -> bool {
        let mut methods = self
            .triggers
            .iter()
            .filter_map(|it| TestName::of(it).method);
        self.files.contains(file) && methods.any(|method| test_files::mentions(source, method))
    }
}

impl FaultBuilder<'_> {
    /// Runs the tests as a campaign would, unless the cache has the proof. `proving` is called if
    /// it has not. The error says why the fault cannot be proved.
    pub fn prove(&self, claim: &Claim<'_>, proving: impl FnOnce()) -> Result<Proof, Error> {
        let unproved =
            |cause: String| Error::Missing(format!("the fault cannot be proved: {cause}"));
        let Some(dir) = &claim.tests.dir else {
            return Err(unproved(
                "the developers' tests were not found; name their folder as `tests`".into(),
            ));
        };
        let class = claim.benchmark.class_under_test();
        let mut suite = Suite::new(dir);
        suite.classpath.clone_from(&claim.tests.classpath);
        let digests = Digests::default();
        let entries = [dir]
            .into_iter()
            .chain(&class.classpath)
            .chain(&class.faulty)
            .chain(&suite.classpath);
        let content = entries
            .map(|entry| digests.of(entry, true))
            .collect::<Result<Vec<_>, _>>()?;
        let conditions = json!([
            self.settings,
            self.subjects.jdk,
            class.time_zone,
            class.is_reproduction
        ]);
        let key = json!([
            RULES_REVISION,
            conditions,
            content,
            claim.triggers,
            claim.likely_files
        ]);
        let key = digest::of_bytes(key.to_string());
        let proofs = DiskCache {
            dir: cache::root()?.join("proofs"),
            most_bytes: CACHE_BYTES,
        };
        if let Some(proof) = proofs
            .get(&key)
            .and_then(|text| serde_json::from_str(&text).ok())
        {
            return Ok(proof);
        }

        proving();
        let all = test_files::sources(dir)?;
        let heirs = Heirs::of(&all);
        let tried = heirs.with(files_to_try(claim, &all).map_err(unproved)?);
        let chosen = test_files::select(all.clone(), |name| tried.contains(name));
        let others = all.keys().filter(|file| !chosen.contains_key(*file));
        suite.ignored = others
            .filter_map(|file| file.file_name())
            .map(String::from)
            .collect();
        let measurer = self.measurer()?;
        let work = measurer.scratch()?;
        if let Some(project) = &claim.tests.project {
            test_files::copy_project(project, work.path())?;
            suite.files = Some(work.path().into());
        }
        let measurement = measurer.measure(&measurer.prepare(&class)?, &suite)?;
        let mut proof = judge(claim, &tried, &heirs, &measurement).map_err(unproved)?;
        let declaring = proof
            .triggers
            .iter()
            .map(|test| TestName::of(test).file().into());
        proof.files = heirs.with(declaring.collect());
        proof
            .files
            .retain(|name| chosen.keys().any(|file| stem(file) == name));
        // A cache that cannot be written costs only time.
        let _ = proofs.put(&key, &json!(proof).to_string());
        Ok(proof)
    }
}

/// The names of the files whose tests may reveal the fault.
fn files_to_try(claim: &Claim<'_>, all: &JavaSources) -> Result<BTreeSet<String>, String> {
    let known = BTreeSet::from_iter(all.keys().map(|file| stem(file).to_owned()));
    let named = BTreeSet::from_iter(
        claim
            .triggers
            .iter()
            .map(|it| TestName::of(it).file().to_owned()),
    );
    if let Some(name) = named.difference(&known).next() {
        let nearest = nearest(name, known.iter().map(String::as_str));
        return Err(format!(
            "the fixed version has no test class {name}; the nearest is {nearest}"
        ));
    }
    let first = [named, claim.likely_files.clone()]
        .into_iter()
        .find(|names| !names.is_empty());
    Ok(first.unwrap_or(known))
}

/// The proof without its files, or why there is none.
fn judge(
    claim: &Claim<'_>,
    tried: &BTreeSet<String>,
    heirs: &Heirs<'_>,
    measurement: &Measurement,
) -> Result<Proof, String> {
    if let Some(reason) = &measurement.unmeasured {
        return Err(format!("its tests cannot be measured: {reason}"));
    }
    let named = Vec::from_iter(claim.triggers.iter().map(|it| TestName::of(it)));
    let is_named =
        |test: &&String| named.is_empty() || named.iter().any(|name| name.covers(test, heirs));
    let revealing = measurement.faults.iter().flatten().map(|it| &it.test);
    let mut proof = Proof {
        triggers: revealing.filter(is_named).cloned().collect(),
        ..Proof::default()
    };
    for (text, &name) in claim.triggers.iter().zip(&named) {
        if !proof.triggers.iter().any(|test| name.covers(test, heirs)) {
            let cause = obstacle(
                measurement,
                |test| name.covers(test, heirs),
                |file| file == name.file(),
            );
            let is_run = measurement
                .tests
                .iter()
                .flatten()
                .any(|it| name.covers(&it.name, heirs));
            proof.remarks.push(match cause {
                Some(cause) => cause,
                None if is_run => format!("{text} passes on both versions"),
                None => format!("there is no test {text} that runs"),
            });
        }
    }
    if !proof.triggers.is_empty() {
        return Ok(proof);
    }
    let searched = || {
        let tests = measurement.tests.as_ref().map_or(0, Vec::len);
        let none = format!(
            "none of the {tests} test(s) in {} file(s) passes on the fixed version and fails on the faulty one",
            tried.len()
        );
        let cause = obstacle(measurement, |_| true, |file| tried.contains(file));
        cause.map_or(none.clone(), |cause| format!("{none}; {cause}"))
    };
    Err(proof.remarks.into_iter().next().unwrap_or_else(searched))
}

/// Why the first of some tests, or of the tests in some files, shows nothing.
fn obstacle(
    measurement: &Measurement,
    is_test: impl Fn(&str) -> bool,
    is_file: impl Fn(&str) -> bool,
) -> Option<String> {
    let among = |tests: &[BrokenTest], what: &str| {
        let BrokenTest { test, reason } = tests.iter().find(|it| is_test(&it.test))?;
        Some(format!("{test} {what} ({reason:.200})"))
    };
    let uncompilable = || {
        let dropped = &measurement.compilation.as_ref()?.dropped;
        let own = dropped
            .iter()
            .find(|it| is_file(stem(it.file.as_str().into())))?;
        let message = own.messages.first()?.replace('\n', " ");
        Some(format!("{} does not compile ({message:.200})", own.file))
    };
    among(
        &measurement.incompatible,
        "only uses something that the other version lacks",
    )
    .or_else(uncompilable)
    .or_else(|| {
        among(
            &measurement.stability.as_ref()?.broken,
            "fails on the fixed version",
        )
    })
}

#[test]
fn a_trigger_is_a_class_or_a_method_in_either_notation() {
    let all = [("p/ATest.java".into(), "class ATest extends Base {}".into())].into();
    let heirs = &Heirs::of(&all);
    for text in [
        "p.ATest#run",
        "p.ATest::run",
        "p.ATest$Inner::run[2]",
        "ATest",
        "p.ATest#run(int)",
    ] {
        assert!(is_trigger(text), "{text}");
        assert_eq!(TestName::of(text).file(), "ATest");
        assert!(TestName::of(text).covers("p.Base#run(int)", heirs));
    }
    for text in ["", "p/ATest.java", "p.ATest#", "p.ATest:run"] {
        assert!(!is_trigger(text), "{text}");
    }
    assert!(!TestName::of("p.ATest#run").covers("p.ATest#runs", heirs));
    assert!(!TestName::of("p.ATest#run").covers("p.BTest#run", heirs));
}
