//! The test description: `tests/NAME.json`, an array of entries.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

/// Some tasks on one workload with one set of mutations.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(expecting = "an entry: an object with `workload`, `mutations`, `trials` and `timeout`")]
#[schemars(rename = "Entry")]
pub(crate) struct TestEntry {
    /// The workload's folder is `workloads/LANGUAGE/WORKLOAD`. Without it, the name is searched for.
    pub(crate) language: Option<String>,
    /// The workload's name. Only the mode `Cross` can do without it.
    pub(crate) workload: Option<String>,
    /// The variants that are switched on together. Empty means the correct program.
    pub(crate) mutations: Vec<String>,
    /// Trials for each task.
    #[schemars(with = "u32")]
    pub(crate) trials: f64,
    /// Seconds for each trial.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub(crate) timeout: f64,
    /// Whether the workload only generates inputs, for its Rust version to check.
    #[serde(default)]
    pub(crate) cross: bool,
    /// The later spelling of `cross`.
    #[schemars(with = "Option<Mode>")]
    pub(crate) mode: Option<Value>,
    /// Further variables.
    pub(crate) params: Option<Params>,
    /// Each string becomes a variable and a field of the records; normally `strategy` and `property`.
    #[serde(default)]
    pub(crate) tasks: Vec<Map<String, Value>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`params` must be an object")]
pub(crate) enum Params {
    Some(Map<String, Value>),
    None([(); 0]),
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) enum Mode {
    /// The workload's own framework looks for a counterexample.
    #[serde(alias = "solve")]
    Solve,
    /// One workload generates inputs, and another checks them.
    #[serde(alias = "cross")]
    Cross {
        producer: WorkloadName,
        consumer: WorkloadName,
    },
}

/// A workload.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a producer or consumer must name a `workload`")]
#[schemars(rename = "Target")]
pub(crate) enum WorkloadName {
    Name(String),
    WithLanguage {
        language: Option<String>,
        workload: String,
    },
}

impl TestEntry {
    pub(crate) fn mode(&self) -> Result<Mode, String> {
        let Some(mode) = &self.mode else {
            return Ok(Mode::Solve);
        };
        let name = mode.as_str();
        let name = name.or_else(|| Some(mode.as_object()?.keys().next()?.as_str()));
        Mode::deserialize(mode).map_err(|error| match name {
            Some(name @ ("Sample" | "Test" | "Shrink")) => {
                format!("the mode {name} is not supported; use Solve or Cross")
            }
            _ => format!(
                r#"{error}; write "Solve", or {{"Cross": {{"producer": {{"workload": NAME}}, "consumer": {{"workload": NAME}}}}}}"#
            ),
        })
    }

    /// A string stands for itself, and any other value for its JSON text.
    pub(crate) fn params(&self) -> BTreeMap<String, String> {
        let Some(Params::Some(params)) = &self.params else {
            return BTreeMap::new();
        };
        // The text goes into stored hashes, so its numbers must be as serde_json reads them, which
        // can differ from the exact value in the last digit.
        let reread = |value: &Value| value.to_string().parse().unwrap_or_else(|_| value.clone());
        let text = |value: &Value| match value.as_str() {
            Some(text) => text.to_owned(),
            None => Value::to_string(&reread(value)),
        };
        params.iter().map(|(k, v)| (k.clone(), text(v))).collect()
    }
}
