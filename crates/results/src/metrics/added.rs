//! `added.json`: how a dynamic tool's suite differs from the suite that the tool was given.

use std::collections::BTreeSet;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use tiltyard_files::{self as files, Error};

use super::record::{FORMAT, read_json};
use crate::layout::ADDED;

/// What one suite covers and kills. What was not measured is `None`.
#[derive(Clone, Serialize, Deserialize)]
pub struct SuiteReach {
    /// Why something could not be measured.
    pub reason: Option<String>,
    /// How many tests it declares.
    pub tests: Option<usize>,
    /// How many of its files do not compile. Given tests may be written for another JDK.
    pub uncompilable: Option<usize>,
    /// The lines that it covers.
    pub lines: Option<BTreeSet<u32>>,
    /// The ids of the mutants that it kills.
    pub mutants: Option<BTreeSet<usize>>,
}

/// What one suite covers and kills, and another does not.
#[derive(Serialize, Deserialize)]
pub struct Difference {
    /// The lines.
    pub lines: Option<BTreeSet<u32>>,
    /// The ids of the mutants.
    pub mutants: Option<BTreeSet<usize>>,
}

/// The record.
#[derive(Serialize, Deserialize)]
pub struct Added {
    format: u32,
    /// Whose tests the tool was given.
    pub from: String,
    /// What those cover and kill.
    pub given: SuiteReach,
    /// What only the tool's own suite does.
    pub added: Difference,
    /// What only the given suite does.
    pub lost: Difference,
}

impl Added {
    /// Compares a tool's `own` suite with the one that it was `given`, which `from` made.
    pub fn new(from: &str, given: &SuiteReach, own: &SuiteReach) -> Self {
        let difference = |one: &SuiteReach, other: &SuiteReach| Difference {
            lines: minus(&one.lines, &other.lines),
            mutants: minus(&one.mutants, &other.mutants),
        };
        Self {
            format: FORMAT,
            from: from.into(),
            given: given.clone(),
            added: difference(own, given),
            lost: difference(given, own),
        }
    }

    /// The record of the run in the folder `run`, if it has one.
    pub fn read(run: &Utf8Path) -> Result<Option<Self>, Error> {
        read_json(run, ADDED)
    }

    /// Writes it into the folder that becomes a run's `metrics/`.
    pub fn write(&self, metrics: &Utf8Path) -> Result<(), Error> {
        files::write_json(&metrics.join(ADDED), self)
    }
}

fn minus<T: Ord + Clone>(a: &Option<BTreeSet<T>>, b: &Option<BTreeSet<T>>) -> Option<BTreeSet<T>> {
    Some(a.as_ref()? - b.as_ref()?)
}
