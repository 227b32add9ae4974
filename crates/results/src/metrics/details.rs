//! `details.json`: what other tools' formats need, and no count of ours depends on.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use tiltyard_files::{self as files, At, Error};

use super::counters::Counters;
use super::record::{FORMAT, read_json};

const DETAILS: &str = "details.json";

/// The record.
#[derive(Debug, Serialize, Deserialize)]
pub struct Details {
    format: u32,
    /// JaCoCo's counters, if the coverage was measured.
    pub counters: Option<Counters>,
    /// In the order of `mutants.csv`.
    pub mutants: Vec<MutationSite>,
}

/// How PIT identifies a mutant.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MutationSite {
    /// The binary name of the class.
    #[serde(rename = "type")]
    pub class: String,
    /// The name of the method.
    pub method: String,
    /// The method's descriptor.
    pub descriptor: String,
    /// The indexes of the changed instructions.
    pub indexes: Vec<u32>,
    /// The operator's class.
    pub mutator: String,
}

impl Details {
    /// A record in today's format.
    pub fn new(counters: Option<Counters>, mutants: Vec<MutationSite>) -> Self {
        Self {
            format: FORMAT,
            counters,
            mutants,
        }
    }

    /// The record of the run in the folder `run`. Release 0.1.0 wrote none.
    pub fn read(run: &Utf8Path) -> Result<Option<Self>, Error> {
        read_json(run, DETAILS)
    }

    /// Writes it into the folder that becomes a run's `metrics/`.
    pub fn write(&self, metrics: &Utf8Path) -> Result<(), Error> {
        let path = metrics.join(DETAILS);
        files::write(&path, serde_json::to_vec(self).at(&path)?)
    }
}
