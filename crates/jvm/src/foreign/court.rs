//! The verdicts that a driver's stable tests give the mutants.

use super::batch::Batch;
use super::{TestOutcome, passing, probe};
use crate::target::Version;
use crate::trace::Footprint;
use crate::{Engine, Error, Isolation, MutantResult, Verdict};

pub(super) struct Court<'a> {
    batch: Batch<'a>,
    tests: &'a [&'a str],
    /// The fast one gives a mutant only the tests that reach it.
    engine: Engine,
    /// By test.
    pub(super) footprints: Vec<Footprint>,
}

impl<'a> Court<'a> {
    /// Runs both controls.
    pub(super) fn open(
        plain: Batch<'a>,
        tests: &'a [&'a str],
        engine: Engine,
    ) -> Result<Self, Error> {
        let settings = plain.measurer.settings();
        let unmutated = passing(plain, tests, Version::Original)?;
        let longest = unmutated.iter().map(|execution| execution.took).max();
        Ok(Self {
            batch: Batch {
                limit: settings
                    .mutant_wait()
                    .saturating_add(longest.unwrap_or_default() * 3),
                stop_at_failure: !settings.full_matrix,
                ..plain
            },
            tests,
            engine,
            footprints: probe(plain, tests, Version::Reach)?,
        })
    }

    /// With the places of the tests that gave no verdict, which kill nothing.
    pub(super) fn judge(&self, mutant: usize) -> Result<(MutantResult, Vec<usize>), Error> {
        let reaches = |&test: &usize| self.footprints[test].reached.contains(&mutant);
        let all = 0..self.tests.len();
        let verdict = match all.clone().any(|test| reaches(&test)) {
            true => Verdict::Survived,
            false => Verdict::Uncovered,
        };
        let chosen = Vec::from_iter(all.filter(|it| self.engine != Engine::Fast || reaches(it)));
        let isolation = (!chosen.is_empty()).then_some(Isolation::FreshJvm);
        let (mut judgement, mut undecided) = (MutantResult::bare(verdict, isolation), Vec::new());
        let batch = Batch {
            version: Version::Mutant(mutant),
            ..self.batch
        };
        let names = Vec::from_iter(chosen.iter().map(|&test| self.tests[test]));
        for (&test, execution) in chosen.iter().zip(batch.run(&names)?) {
            let verdict = match execution.outcome {
                TestOutcome::Passed => continue,
                TestOutcome::Failed(_) => Verdict::Killed,
                TestOutcome::TimedOut => Verdict::Timeout,
                TestOutcome::Uncertain | TestOutcome::Error(_) => {
                    undecided.push(test);
                    continue;
                }
            };
            if judgement.killed_by.is_none() {
                (judgement.verdict, judgement.killed_by) = (verdict, Some(self.tests[test].into()));
            }
            if !batch.stop_at_failure {
                judgement.killers.push(self.tests[test].into());
            }
        }
        Ok((judgement, undecided))
    }
}
