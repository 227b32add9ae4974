//! The parts of a run's `metrics.json` and `tests.json` that the benchmark needs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

pub(super) struct Metrics {
    stage_ms: BTreeMap<String, u64>,
    pub(super) java_home: Utf8PathBuf,
    /// The source files that did not compile.
    pub(super) dropped: Vec<String>,
    pub(super) test_classes: BTreeSet<String>,
}

impl Metrics {
    pub(super) fn read(run: &Utf8Path) -> anyhow::Result<Self> {
        let read = |name| -> anyhow::Result<Value> {
            let path = run.join("metrics").join(name);
            Ok(serde_json::from_slice(&fs::read(&path).context(path)?)?)
        };
        let mut metrics = read("metrics.json")?;
        let tests = read("tests.json")?;
        let classes =
            texts(&tests["tests"], "name").filter_map(|test| test.split(['#', '$']).next());
        Ok(Self {
            stage_ms: serde_json::from_value(metrics["stage_ms"].take())?,
            java_home: serde_json::from_value(metrics["jdk"]["home"].take())?,
            dropped: texts(&metrics["compilation"]["dropped"], "file")
                .map(String::from)
                .collect(),
            test_classes: classes.map(String::from).collect(),
        })
    }

    pub(super) fn seconds(&self, stages: &[&str]) -> f64 {
        let times = stages.iter().filter_map(|stage| self.stage_ms.get(*stage));
        times.sum::<u64>() as f64 / 1000.0
    }
}

/// One field of each object in a list.
fn texts<'a>(list: &'a Value, field: &'a str) -> impl Iterator<Item = &'a str> {
    let objects = list.as_array().into_iter().flatten();
    objects.filter_map(move |object| object[field].as_str())
}
