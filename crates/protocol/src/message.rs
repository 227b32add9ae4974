//! What a harness tells a tool.

use camino::Utf8PathBuf;

/// The code under test: steps 2 to 5.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subject {
    /// The folder of its sources.
    pub src: Utf8PathBuf,
    /// The folder of its compiled classes.
    pub bin: Utf8PathBuf,
    /// The folders and jars that it needs.
    pub classpath: Vec<Utf8PathBuf>,
}

impl Subject {
    /// A subject whose paths are sent exactly as given.
    pub fn new(src: Utf8PathBuf, bin: Utf8PathBuf, classpath: Vec<Utf8PathBuf>) -> Self {
        Self {
            src,
            bin,
            classpath,
        }
    }
}

/// One class to generate tests for: steps 11 and 12.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Challenge {
    /// The name of the class, such as `com.example.Stack`.
    pub class: String,
    /// How long the tool should take.
    pub budget_seconds: u32,
}

impl Challenge {
    /// A challenge to test `class` within the budget.
    pub fn new(class: impl Into<String>, budget_seconds: u32) -> Self {
        Self {
            class: class.into(),
            budget_seconds,
        }
    }
}
