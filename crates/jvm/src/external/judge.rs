//! The verdicts that a driver's stable tests give the mutants.

use super::batch::{Batch, passing, probe};
use crate::probe_hits::ProbeHits;
use crate::target::ClassVersion;
use crate::{Engine, Error, Isolation, MutantResult, TestOutcome, Verdict};

pub(super) struct BatchJudge<'a> {
    batch: Batch<'a>,
    tests: &'a [&'a str],
    /// The fast engine runs only the tests that reach a mutant.
    engine: Engine,
    /// By test.
    pub(super) hits_by_test: Vec<ProbeHits>,
}

impl<'a> BatchJudge<'a> {
    /// Runs the tests unmutated twice: for their times, and to see which mutants they reach.
    pub(super) fn new(
        base: Batch<'a>,
        tests: &'a [&'a str],
        engine: Engine,
    ) -> Result<Self, Error> {
        let settings = &base.context.settings;
        let unmutated = passing(base, tests, ClassVersion::Original)?;
        let longest = unmutated.iter().map(|execution| execution.took).max();
        let allowance = longest.unwrap_or_default() * 3;
        Ok(Self {
            batch: Batch {
                limit: settings.mutant_wait().saturating_add(allowance),
                stop_at_failure: !settings.full_matrix,
                ..base
            },
            tests,
            engine,
            hits_by_test: probe(base, tests, ClassVersion::Reach)?,
        })
    }

    /// Also returns the indices of the tests that gave no verdict, which kill nothing.
    pub(super) fn judge(&self, mutant: usize) -> Result<(MutantResult, Vec<usize>), Error> {
        let reaches = |&test: &usize| self.hits_by_test[test].reached.contains(&mutant);
        let all = 0..self.tests.len();
        let verdict = match all.clone().any(|test| reaches(&test)) {
            true => Verdict::Survived,
            false => Verdict::Uncovered,
        };
        let chosen =
            Vec::from_iter(all.filter(|it| self.engine == Engine::Reference || reaches(it)));
        let isolation = (!chosen.is_empty()).then_some(Isolation::FreshJvm);
        let mut result = MutantResult::without_killer(verdict, isolation);
        let mut undecided = Vec::new();
        let batch = self.batch.on(ClassVersion::Mutant(mutant));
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
            if result.killed_by.is_none() {
                result.verdict = verdict;
                result.killed_by = Some(self.tests[test].into());
            }
            if !batch.stop_at_failure {
                result.killers.push(self.tests[test].into());
            }
        }
        Ok((result, undecided))
    }
}
