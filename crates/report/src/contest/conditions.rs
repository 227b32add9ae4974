//! The limits, settings, versions and machines that runs had.

use std::collections::BTreeMap;

use serde_json::Value;
use tiltyard_scoring::Row;

use crate::evidence::RunFolder;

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
    pub(super) fn add(&mut self, row: &Row, folder: &RunFolder) {
        if let Some(node) = &row.node {
            let cpu = folder.generation.as_ref().and_then(|run| run.cpu.clone());
            let cpu = cpu.or_else(|| row.processor.as_deref().map(str::to_owned));
            *self.machines.entry((node.to_string(), cpu)).or_default() += 1;
        }
        if let Some(run) = &folder.generation {
            self.see(GENERATING, &run.limits);
            if let Some(containment) = &run.containment {
                let facts = serde_json::json!({
                    "cores_shared": run.cores_shared,
                    "contained_by": containment.layers,
                    "limits_not_enforced": containment.not_enforced,
                });
                self.see(GENERATING, &facts);
            }
        }
        if let Some(metrics) = &folder.metrics {
            self.see(MEASURING, &metrics.settings);
            self.see(VERSIONS, &metrics.versions);
            if let Some(jdk) = &metrics.jdk {
                self.see(VERSIONS, &serde_json::json!({ "JDK": jdk.version }));
            }
        }
    }

    fn see(&mut self, group: &'static str, facts: &Value) {
        if !self.seen.iter().any(|(_, seen)| seen == facts) {
            self.seen.push((group, facts.clone()));
        }
    }
}
