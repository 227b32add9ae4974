//! The limits, settings, versions and machines that runs had.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tiltyard_scoring::Row;

use crate::records::RunRecords;

pub(super) const GENERATING: &str = "Generating";
pub(super) const MEASURING: &str = "Measuring";
pub(super) const VERSIONS: &str = "Versions";

/// The distinct conditions under which some runs were made and measured.
#[derive(Default)]
pub(super) struct Conditions {
    /// Objects of named values, by the group that shows them.
    pub(super) seen: Vec<(&'static str, Value)>,
    /// Runs by node and processor.
    pub(super) machines: BTreeMap<(String, Option<String>), usize>,
}

impl Conditions {
    pub(super) fn add(&mut self, row: &Row, folder: &RunRecords) {
        if let Some(node) = &row.node {
            let cpu = folder.generation.as_ref().and_then(|run| run.cpu.clone());
            let cpu = cpu.or_else(|| row.processor.as_deref().map(str::to_owned));
            *self.machines.entry((node.to_string(), cpu)).or_default() += 1;
        }
        let generation = folder.generation.as_ref();
        if let Some(run) = generation.and_then(|run| run.conditions.as_ref()) {
            self.add_facts(GENERATING, json!(run.limits));
            let facts = json!({
                "cores_shared": run.cores_shared,
                "contained_by": run.containment.layers,
                "limits_not_enforced": run.containment.not_enforced,
            });
            self.add_facts(GENERATING, facts);
        }
        if let Some(metrics) = &folder.metrics {
            self.add_facts(MEASURING, json!(metrics.settings));
            self.add_facts(VERSIONS, json!(metrics.versions));
            if let Some(jdk) = &metrics.jdk {
                self.add_facts(VERSIONS, json!({ "JDK": jdk.version }));
            }
        }
    }

    fn add_facts(&mut self, group: &'static str, facts: Value) {
        if !self.seen.iter().any(|(_, seen)| *seen == facts) {
            self.seen.push((group, facts));
        }
    }
}
