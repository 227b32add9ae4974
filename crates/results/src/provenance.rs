//! Records of where a run came from, where no campaign's manifest says so.

use std::collections::BTreeMap;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use tiltyard_files::{self as files, At, Error, digest};

use crate::Facts;
use crate::layout::{GENERATION, TOOL_IDENTITY};

const FORMAT: u32 = 1;
const COMBINED_FROM: &str = "parts.json";

/// `tool.json`: the program that made a run.
#[derive(Serialize, Deserialize)]
pub struct ToolIdentity {
    format: u32,
    /// The tool's name.
    pub tool: String,
    /// Its settings, and the hashes of its files.
    pub facts: Facts,
}

impl ToolIdentity {
    /// A record of today's format.
    pub fn new(tool: &str, facts: Facts) -> Self {
        Self {
            format: FORMAT,
            tool: tool.into(),
            facts,
        }
    }

    /// The record in the folder `run`, if it has one.
    pub fn read(run: &Utf8Path) -> Result<Option<Self>, Error> {
        files::read_record(&run.join(TOOL_IDENTITY), FORMAT, "remove it")
    }

    /// Writes it into the folder `run`.
    pub fn write(&self, run: &Utf8Path) -> Result<(), Error> {
        files::write_json(&run.join(TOOL_IDENTITY), self)
    }
}

/// `parts.json`: the runs that a combined run was made of. Those may be renumbered or made again.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CombinedFrom {
    format: u32,
    /// By tool, the hash of its run's `generation.json`. JUGE's runs have none.
    pub runs: BTreeMap<String, Option<String>>,
}

impl CombinedFrom {
    /// For some tools, each with the folder of its run.
    pub fn of<'a>(parts: impl IntoIterator<Item = (&'a str, &'a Utf8Path)>) -> Result<Self, Error> {
        let mut runs = BTreeMap::new();
        for (tool, run) in parts {
            let path = run.join(GENERATION);
            let record = path.exists().then(|| files::head(&path).at(&path));
            runs.insert(tool.into(), record.transpose()?.map(digest::of_bytes));
        }
        Ok(Self {
            format: FORMAT,
            runs,
        })
    }

    /// The record in the folder `run`, if it has one.
    pub fn read(run: &Utf8Path) -> Result<Option<Self>, Error> {
        files::read_record(&run.join(COMBINED_FROM), FORMAT, "remove it")
    }

    /// Writes it into the folder `run`.
    pub fn write(&self, run: &Utf8Path) -> Result<(), Error> {
        files::write_json(&run.join(COMBINED_FROM), self)
    }
}
