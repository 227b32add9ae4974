//! The unmutated passes: which tests are stable, and what they cover, reach and loop.
//!
//! Most suites pass five times in one JVM, each time from fresh state, and need nothing else. Only
//! fresh JVMs may call a test broken.

use std::time::Duration;

use super::pass::{Mode, Pass, Request};
use super::profile::Profile;
use super::session::Session;
use super::worker::Worker;
use crate::target::Version;
use crate::trial::{self, STABLE_RUNS, Test, Trial};
use crate::{Error, Measurement, Stability};

/// A result, or why this way of running the tests cannot be trusted.
pub(super) type Trusted<T> = Result<Result<T, String>, Error>;

pub(super) struct Rehearsal<'a> {
    pub(super) profile: Profile,
    /// Warm; `None` if the suite cannot share a JVM.
    pub(super) session: Option<Session<'a>>,
}

/// What is known before the passes, and then what they found.
#[derive(Default, Clone)]
struct Findings {
    took: Option<Duration>,
    covered: bool,
    probes: Option<Vec<usize>>,
}

/// Leaves the stable tests, and fills in the stability and the coverage.
pub(super) fn rehearse<'a>(
    trial: &'a Trial<'a>,
    tests: &mut Vec<Test>,
    out: &mut Measurement,
) -> Trusted<Rehearsal<'a>> {
    let mut findings = Findings {
        took: (out.stability.as_ref()).map(|known| Duration::from_millis(known.execution_ms)),
        covered: out.coverage.is_some(),
        probes: None,
    };
    let mut stability = Stability::default();
    let mut shared = out.timed("stabilise", || share(trial, tests, &mut findings))?;
    // Most broken tests fail every time, so one clean run is tried before five.
    for runs in [1, STABLE_RUNS] {
        if shared.is_err() && findings.took.is_none() {
            let known = stability.broken.len();
            let took = out.timed("stabilise", || weed(trial, tests, runs, &mut stability))?;
            findings.took = (runs == STABLE_RUNS).then_some(took);
            // A failure that fresh JVMs do not show may be that of the settled classes only.
            if stability.broken.len() > known || runs == STABLE_RUNS {
                shared = out.timed("stabilise", || share(trial, tests, &mut findings))?;
            }
        }
    }
    if out.stability.is_none() {
        stability.execution_ms = findings.took.unwrap_or_default().as_millis() as u64;
        out.stability = Some(stability);
    }
    let rehearsal = match shared {
        Ok(rehearsal) => rehearsal,
        Err(reason) => {
            out.fallbacks.insert(reason, 1);
            let run =
                |version| Worker::apart(trial, tests, Request::observe(Mode::Direct, version));
            match out.timed("coverage", || {
                observe(trial, tests, &mut findings, Version::Reach, run)
            })? {
                Ok(profile) => Rehearsal {
                    profile,
                    session: None,
                },
                Err(reason) => return Ok(Err(reason)),
            }
        }
    };
    if let Some(probes) = &findings.probes {
        out.coverage = Some(trial.target.count(trial.lab, probes)?);
    }
    let ran = out
        .coverage
        .as_ref()
        .is_some_and(|found| found.instructions_covered > 0);
    if ran && !rehearsal.profile.met {
        return Ok(Err(
            "the tests do not meet the class that is put in a mutant's place".into(),
        ));
    }
    Ok(Ok(rehearsal))
}

/// All the passes in one JVM. `known` changes only if they can be trusted.
fn share<'a>(trial: &'a Trial<'a>, tests: &[Test], known: &mut Findings) -> Trusted<Rehearsal<'a>> {
    let (mut session, mut findings) = (Session::new(trial), known.clone());
    let run = |version| match tests.is_empty() {
        true => Ok(Pass::default()),
        false => session.pass(tests, Request::observe(Mode::Reload, version)),
    };
    let profile = match observe(trial, tests, &mut findings, Version::Schema, run)? {
        Ok(profile) => profile,
        Err(flaw) => return Ok(Err(flaw)),
    };
    if !tests.is_empty() {
        // The fourth and fifth passes are on settled classes, where the tests allow it.
        let mut pass = session.settle(tests)?;
        if session.is_settled() {
            pass = session.control(tests, &profile.limits)?;
        }
        session.restless = pass.flaw();
        let stable = known.took.is_some();
        if let Some(flaw) = pass.flaw() {
            if !stable && !pass.failures.is_empty() {
                return Ok(Err(flaw));
            }
            for _ in 0..2 {
                if let Some(flaw) = session.control(tests, &profile.limits)?.flaw() {
                    return Ok(Err(flaw));
                }
            }
        }
    }
    *known = findings;
    Ok(Ok(Rehearsal {
        profile,
        session: Some(session),
    }))
}

/// The first three passes, short of those whose findings are known: untouched, under coverage, and
/// on a version that reports reach.
fn observe(
    trial: &Trial<'_>,
    tests: &[Test],
    findings: &mut Findings,
    reaching: Version,
    mut run: impl FnMut(Version) -> Result<Pass, Error>,
) -> Trusted<Profile> {
    let wanted = [
        (Version::Untouched, findings.took.is_none()),
        (Version::Coverage, !findings.covered),
        (reaching, true),
    ];
    let mut last = Pass::default();
    for (version, _) in wanted.into_iter().filter(|(_, wanted)| *wanted) {
        last = run(version)?;
        match (last.flaw(), version) {
            (Some(flaw), _) => return Ok(Err(flaw)),
            (None, Version::Untouched) if last.salted && trial.jdk.feature() > 8 => {
                return Ok(Err(
                    "only fresh JVMs can show that the tests are stable".into()
                ));
            }
            (None, Version::Untouched) => findings.took = Some(last.took),
            (None, Version::Coverage) => findings.probes = Some(last.coverage.clone()),
            (None, _) => {}
        }
    }
    Ok(Ok(Profile::of(
        trial,
        tests.len(),
        &last,
        findings.took.unwrap_or_default(),
    )))
}

/// Leaves exactly those tests that pass so many times in a row in fresh JVMs, and returns their time.
fn weed(
    trial: &Trial<'_>,
    tests: &mut Vec<Test>,
    runs: usize,
    stability: &mut Stability,
) -> Result<Duration, Error> {
    let mut passed = 0;
    while !tests.is_empty() {
        let pass = Worker::apart(
            trial,
            tests,
            Request::observe(Mode::Direct, Version::Untouched),
        )?;
        passed = if pass.failures.is_empty() {
            passed + 1
        } else {
            0
        };
        if passed == runs {
            return Ok(pass.took);
        }
        let broken = trial::blame(
            tests,
            pass.failures.into_iter().map(|f| (f.tests, f.reason)),
        );
        trial::discard(tests, &broken);
        stability.broken.extend(broken);
    }
    Ok(Duration::ZERO)
}
