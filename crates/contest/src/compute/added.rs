//! `metrics/added.json`: what a dynamic tool's tests reach that the tests it was given do not.

use std::collections::BTreeSet;

use camino::Utf8Path;
use serde::Serialize;
use tiltyard_jvm::{Measurement, Target};

use crate::{Error, files};

const FILE: &str = "added.json";
const FORMAT: u32 = 1;

/// What one suite reaches. A stage that was not measured is `None`.
#[derive(Clone, Serialize)]
pub(super) struct Reach {
    /// Why the stages that are `None` could not be measured.
    reason: Option<String>,
    tests: Option<usize>,
    /// Given tests may have been written for another JDK than the one that they are measured on.
    uncompilable: Option<usize>,
    lines: Option<BTreeSet<u32>>,
    mutants: Option<BTreeSet<usize>>,
}

#[derive(Serialize)]
struct Added<'a> {
    format: u32,
    from: &'a str,
    given: &'a Reach,
    added: Difference,
    lost: Difference,
}

#[derive(Serialize)]
struct Difference {
    lines: Option<Vec<u32>>,
    mutants: Option<Vec<usize>>,
}

impl Reach {
    pub(super) fn of(target: &Target, measurement: &Measurement) -> Self {
        let Measurement {
            compilation,
            coverage,
            mutant_results: judgements,
            unmeasured,
            ..
        } = measurement;
        Self {
            reason: unmeasured.clone(),
            tests: compilation.as_ref().map(|compilation| compilation.tests),
            uncompilable: compilation.as_ref().map(|found| found.uncompilable),
            lines: coverage
                .as_ref()
                .map(|coverage| coverage.covered_lines.iter().copied().collect()),
            mutants: judgements.as_ref().map(|judgements| {
                let judged = target.mutants().iter().zip(judgements);
                let killed = judged.filter(|(_, judgement)| judgement.verdict.is_killed());
                killed.map(|(mutant, _)| mutant.id).collect()
            }),
        }
    }

    /// Writes into `metrics` how this differs from the reach of the tests that `from` gave.
    pub(super) fn write_beside(
        &self,
        given: &Self,
        from: &str,
        metrics: &Utf8Path,
    ) -> Result<(), Error> {
        let added = Added {
            format: FORMAT,
            from,
            given,
            added: self.beyond(given),
            lost: given.beyond(self),
        };
        Ok(files::write_json(&metrics.join(FILE), &added)?)
    }

    fn beyond(&self, other: &Self) -> Difference {
        fn minus<T: Ord + Copy>(
            one: Option<&BTreeSet<T>>,
            other: Option<&BTreeSet<T>>,
        ) -> Option<Vec<T>> {
            Some(one?.difference(other?).copied().collect())
        }
        Difference {
            lines: minus(self.lines.as_ref(), other.lines.as_ref()),
            mutants: minus(self.mutants.as_ref(), other.mutants.as_ref()),
        }
    }
}
