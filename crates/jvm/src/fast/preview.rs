//! A quick look at a suite, for a tool that is still writing it. No run is repeated, so a flaky
//! test may go unnoticed.

use super::fallback::ForkError;
use super::judge::judge_all;
use super::parent::{ChildRequest, Purpose};
use super::pool::{Forker, ParentPool};
use super::unmutated::{Profile, watched_classes};
use crate::run::{self, FreshJvm, RunUntil, TestRun, TestRunner};
use crate::setup::TestSetup;
use crate::target::ClassVersion;
use crate::test_method::{self, TestMethod};
use crate::{BrokenTest, Error, Measurement, Stability};

/// Fills in the failing tests, the coverage of the others, and the verdicts if there are mutants.
pub(crate) fn preview(
    setup: &TestSetup<'_>,
    parents: &ParentPool,
    mut tests: Vec<TestMethod>,
    out: &mut Measurement,
) -> Result<(), Error> {
    let mut passing = PassingTests {
        tests: &mut tests,
        broken: &mut out.stability.get_or_insert_with(Stability::default).broken,
    };
    let mut profile = match in_forks(setup, parents, &mut passing) {
        Ok(profile) => profile,
        Err(ForkError::Fatal(error)) => return Err(error),
        Err(ForkError::Fallback(reason)) => {
            let mut run = |version| {
                passing.run(|tests| FreshJvm(setup).run(tests, version, RunUntil::default()))
            };
            let covering = run(ClassVersion::Coverage)?;
            let has_mutants = !setup.target.mutants().is_empty();
            let reaching = has_mutants.then(|| run(ClassVersion::Reach)).transpose()?;
            Profile {
                no_fork: Some(reason),
                ..Profile::of(
                    covering.times.clone(),
                    &covering,
                    reaching.unwrap_or_default(),
                )
            }
        }
    };
    profile.is_preview = true;
    out.cover(setup.context, setup.target, &profile.coverage)?;
    if !setup.context.settings.skip_mutation {
        let all = Vec::from_iter(0..setup.target.mutants().len());
        out.mutant_results =
            Some(judge_all(setup, parents, &tests, &profile, &all)?.mutant_results);
    }
    Ok(())
}

fn in_forks(
    setup: &TestSetup<'_>,
    parents: &ParentPool,
    passing: &mut PassingTests<'_>,
) -> Result<Profile, ForkError> {
    let mut forker = Forker::new(setup, parents);
    let mut run = |purpose, version| {
        passing.run(|tests| forker.fork(ChildRequest::new(tests, purpose, version)))
    };
    if setup.target.mutants().is_empty() {
        let covering = run(Purpose::AllFailures, ClassVersion::Coverage)?;
        return Ok(Profile::of(
            covering.times.clone(),
            &covering,
            TestRun::default(),
        ));
    }
    let covering = run(Purpose::ListClasses, ClassVersion::Coverage)?;
    let reaching = run(Purpose::AllFailures, ClassVersion::Schema)?;
    let loaded = Vec::from_iter(covering.classes_from("path").map(String::from));

    Ok(Profile {
        watched: watched_classes(setup, &loaded)?,
        loaded,
        of_the_jdk: covering.classes_from("jdk").map(String::from).collect(),
        ..Profile::of(covering.times.clone(), &covering, reaching)
    })
}

/// The tests that have not failed so far, and the others.
struct PassingTests<'a> {
    tests: &'a mut Vec<TestMethod>,
    broken: &'a mut Vec<BrokenTest>,
}

impl PassingTests<'_> {
    /// Runs the tests, and again without those that fail, until all pass.
    fn run<E>(
        &mut self,
        mut once: impl FnMut(&[TestMethod]) -> Result<TestRun, E>,
    ) -> Result<TestRun, E> {
        while !self.tests.is_empty() {
            let run = once(self.tests)?;
            let broken = run::broken(self.tests, &run.failures);
            if broken.is_empty() {
                return Ok(run);
            }
            test_method::discard(self.tests, &broken);
            self.broken.extend(broken);
        }
        Ok(TestRun::default())
    }
}
