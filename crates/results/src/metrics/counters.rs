//! JaCoCo's counters by line and by method.

use serde::{Deserialize, Serialize};

/// JaCoCo's counters for a class and those that are nested in it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    /// The name of the source file, if the class file has it.
    pub source_file: Option<String>,
    /// Each line with code.
    pub lines: Vec<LineCounters>,
    /// Each method with code.
    pub methods: Vec<MethodCounters>,
    /// The lines of each class, by its binary name.
    pub class_lines: Vec<(String, Counter)>,
    /// By the number of a branch, as `metrics.json` lists those that were taken, its line.
    #[serde(default)]
    pub branch_lines: Vec<u32>,
}

/// How many of something were missed, and how many covered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    /// Those that did not run.
    pub missed: usize,
    /// Those that ran.
    pub covered: usize,
}

/// The counters of one line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineCounters {
    /// Its number.
    pub line: u32,
    /// Its instructions.
    pub instructions: Counter,
    /// Its branches.
    pub branches: Counter,
}

/// The counters of one method.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodCounters {
    /// The binary name of its class.
    pub owner: String,
    /// Its name.
    pub name: String,
    /// Its descriptor, such as `(I)V`.
    pub descriptor: String,
    /// Its first line, if the class file has lines.
    pub line: Option<u32>,
    /// Its instructions.
    pub instructions: Counter,
    /// Its branches.
    pub branches: Counter,
    /// Its lines.
    pub lines: Counter,
    /// Its cyclomatic complexity.
    pub complexity: Counter,
}
