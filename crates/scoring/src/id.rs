//! What identifies a block and a run.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::{Serialize, Serializer};

/// One class of one benchmark at one budget. Tools are compared within a block.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct BlockId {
    /// The benchmark's id.
    #[serde(serialize_with = "str::serialize")]
    pub benchmark: Arc<str>,
    /// The class, if any row of the benchmark names one.
    #[serde(serialize_with = "optional_name")]
    pub class: Option<Arc<str>>,
    /// The budget in seconds.
    #[serde(rename = "budget")]
    pub time_budget: u32,
}

impl BlockId {
    /// The benchmark's id without the number at its end: `GSON` for `GSON-1` or `GSON_1`.
    pub fn project(&self) -> &str {
        let numbered = |&(name, number): &(&str, &str)| {
            !name.is_empty() && !number.is_empty() && number.bytes().all(|b| b.is_ascii_digit())
        };
        let split = self.benchmark.rsplit_once(['-', '_']).filter(numbered);
        split.map_or(&self.benchmark, |(name, _)| name)
    }
}

impl Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {} s", self.benchmark, self.time_budget)
    }
}

/// What tells one run from all others.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct RunId {
    /// The tool's name.
    #[serde(serialize_with = "str::serialize")]
    pub tool: Arc<str>,
    /// What it ran on.
    #[serde(flatten)]
    pub block: BlockId,
    /// The run's number.
    pub run: u32,
}

impl Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "run {} of {} on {}", self.run, self.tool, self.block)
    }
}

fn optional_name<S: Serializer>(name: &Option<Arc<str>>, out: S) -> Result<S::Ok, S::Error> {
    name.as_deref().serialize(out)
}
