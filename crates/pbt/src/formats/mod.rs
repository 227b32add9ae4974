//! ETNA's three JSON formats.

pub(crate) mod description;
pub(crate) mod field;
pub(crate) mod result;
pub(crate) mod steps;

/// One of the formats by which the harness and a framework understand each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// `tests/NAME.json`: what to run.
    Test,
    /// `steps.json`: how to build and run a workload.
    Steps,
    /// What a trial prints.
    Result,
}

impl Format {
    /// Its JSON Schema, generated from the types that read it.
    pub fn schema(self) -> String {
        let schema = match self {
            Self::Test => schemars::schema_for!(Vec<description::TestEntry>),
            Self::Steps => schemars::schema_for!(steps::StepsFile),
            Self::Result => schemars::schema_for!(result::TrialResult),
        };
        format!("{:#}", schema.to_value())
    }

    /// An example to start from.
    pub fn template(self) -> &'static str {
        match self {
            Self::Test => include_str!("../../templates/test.json"),
            Self::Steps => include_str!("../../templates/steps.json"),
            Self::Result => include_str!("../../templates/result.json"),
        }
    }
}
