//! The unmutated passes: which tests are stable, and what they cover, reach and loop.

use std::time::Duration;

use super::worker::{Limits, Mode, Pass, Worker};
use crate::target::Version;
use crate::trial::{self, STABLE_RUNS, Test, Trial};
use crate::{Broken, Error};

/// A test is endless past this many times its unmutated loop iterations, and past the least limit.
const ITERATION_FACTOR: u64 = 1_000;
const LEAST_ITERATION_LIMIT: u64 = 10_000_000;

/// Coverage and reach are taken on the way. The untouched class comes first, in the fresh JVM.
const PASSES: [Version; STABLE_RUNS] = [
    Version::Untouched,
    Version::Coverage,
    Version::Reach,
    Version::Original,
    Version::Original,
];

/// What the stable tests do to the unmutated class.
pub(super) struct Profile {
    /// In a fresh JVM.
    pub(super) took: Duration,
    pub(super) coverage: Vec<usize>,
    /// By mutant, whether its instruction runs.
    pub(super) reached: Vec<bool>,
    pub(super) limits: Limits,
}

/// A result, or why this way of running the tests cannot be trusted.
pub(super) type Trusted<T> = Result<Result<T, String>, Error>;

/// All five passes in one JVM, which is handed on warm. Most suites need nothing else.
pub(super) fn shared<'a>(
    trial: &'a Trial<'a>,
    tests: &[Test],
) -> Trusted<(Profile, Option<Worker<'a>>)> {
    if tests.is_empty() {
        return Ok(profile(trial, tests, &<[Pass; 3]>::default()).map(|profile| (profile, None)));
    }
    let mut worker = Worker::start(trial, tests)?;
    let passes = flawless(&PASSES, |version| worker.pass(Mode::Reload, version, None))?;
    Ok(passes
        .and_then(|passes| profile(trial, tests, &passes))
        .map(|profile| (profile, Some(worker))))
}

/// The profile of stable tests that cannot share a JVM.
pub(super) fn apart(trial: &Trial<'_>, tests: &[Test]) -> Trusted<Profile> {
    let passes = flawless(&PASSES[..3], |version| {
        Worker::apart(trial, tests, version, None)
    })?;
    Ok(passes.and_then(|passes| profile(trial, tests, &passes)))
}

/// Leaves exactly those tests that pass five times in a row in fresh JVMs.
pub(super) fn stabilise(trial: &Trial<'_>, tests: &mut Vec<Test>) -> Result<Vec<Broken>, Error> {
    let (mut broken, mut to_pass) = (Vec::new(), STABLE_RUNS);
    while to_pass > 0 && !tests.is_empty() {
        let failures = Worker::apart(trial, tests, Version::Untouched, None)?.failures;
        to_pass = if failures.is_empty() {
            to_pass - 1
        } else {
            STABLE_RUNS
        };
        broken.extend(trial::discard(
            tests,
            failures.into_iter().map(|f| (f.tests, f.reason)),
        ));
    }
    Ok(broken)
}

fn flawless(
    versions: &[Version],
    mut run: impl FnMut(Version) -> Result<Pass, Error>,
) -> Trusted<Vec<Pass>> {
    let mut passes = Vec::new();
    for &version in versions {
        let pass = run(version)?;
        if let Some(flaw) = pass.flaw() {
            return Ok(Err(flaw));
        }
        passes.push(pass);
    }
    Ok(Ok(passes))
}

fn profile(trial: &Trial<'_>, tests: &[Test], passes: &[Pass]) -> Result<Profile, String> {
    let [plain, covering, reaching, ..] = passes else {
        return Err("a pass is missing".into());
    };
    if !covering.coverage.is_empty() && !reaching.hit(trial.target.control_probe()) {
        return Err("the tests do not meet the class that is put in a mutant's place".into());
    }
    let mut reached = vec![false; trial.target.mutants().len()];
    let mut iterations = vec![LEAST_ITERATION_LIMIT; tests.len() + 1];
    for stretch in &reaching.stretches {
        for &mutant in &stretch.hits {
            if let Some(reached) = reached.get_mut(mutant) {
                *reached = true;
            }
        }
        if let Some(limit) = iterations.get_mut(stretch.test.unwrap_or(tests.len())) {
            *limit = stretch
                .iterations
                .saturating_mul(ITERATION_FACTOR)
                .clamp(*limit, i64::MAX as u64);
        }
    }
    let limits = Limits {
        time: trial.lab.settings().limit_for_mutant(plain.took),
        iterations,
    };
    Ok(Profile {
        took: plain.took,
        coverage: covering.coverage.clone(),
        reached,
        limits,
    })
}
