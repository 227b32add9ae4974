//! One run of the tests in a fresh JVM.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::time::Duration;

use crate::arena::Arena;
use crate::link::{Heard, Link, START_LIMIT, garbled, number};
use crate::load::{Attempt, Doubt};
use crate::target::Version;
use crate::trace::Footprint;
use crate::trial::{Test, Trial};
use crate::{Error, Verdict};

#[derive(Default)]
pub(super) struct Run {
    pub(super) faults: Vec<Fault>,
    /// Whether the last fault ended the JVM, so that later tests did not run.
    pub(super) cut_short: bool,
    pub(super) took: Duration,
    /// By one test, or by the tests of a class for what runs outside them.
    pub(super) footprints: HashMap<Range<usize>, Footprint>,
    /// The tests that began.
    pub(super) started: BTreeSet<usize>,
    doubt: Option<Doubt>,
}

pub(super) struct Fault {
    pub(super) tests: Range<usize>,
    pub(super) verdict: Verdict,
    pub(super) reason: String,
}

/// When a run ends.
#[derive(Clone, Copy, Default)]
pub(super) struct Until {
    /// For all its tests together, in the place of a limit for each.
    pub(super) limit: Option<Duration>,
    pub(super) first_fault: bool,
}

pub(super) fn run(
    trial: &Trial<'_>,
    tests: &[Test],
    version: Version,
    until: Until,
) -> Result<Run, Error> {
    if tests.is_empty() {
        return Ok(Run::default());
    }
    trial.lab.floor().despite_load(
        |attempt| run_once(trial, tests, version, until, attempt),
        |run| run.doubt,
    )
}

fn run_once(
    trial: &Trial<'_>,
    tests: &[Test],
    version: Version,
    until: Until,
    attempt: Attempt,
) -> Result<Run, Error> {
    let settings = trial.lab.settings();
    let mut arena = Arena::new(trial, tests)?;
    arena.reset()?;
    arena.fill_slot(version)?;
    let mut jvm = Link::start(&arena.command(&[], "tiltyard.reference.Main", attempt))?;
    let mut run = Run::default();
    // What is running, since when and for how long at most; and when the first class began.
    let (mut running, mut since, mut allowed) = (None, jvm.mark(), START_LIMIT);
    let mut begun = None;
    let (verdict, reason) = loop {
        let heard = match (begun, until.limit) {
            (Some(begun), Some(limit)) => jvm.listen(begun, limit)?,
            _ => jvm.listen(since, allowed)?,
        };
        let line = match heard {
            Heard::Line(line) => line,
            Heard::Silence => {
                break (
                    Verdict::Timeout,
                    format!("it had not ended after {allowed:?}"),
                );
            }
            Heard::Gone(how) => break (Verdict::Exit, how),
        };
        match *line.split('\t').collect::<Vec<_>>() {
            [what @ ("class" | "test"), first, end] => {
                (running, since) = (Some(number(first)?..number(end)?), jvm.mark());
                allowed = if what == "test" {
                    run.started.insert(number(first)?);
                    settings.test_limit
                } else {
                    settings.class_limit()
                };
                begun = begun.or(Some(since));
            }
            ["fail", first, end, kind, stretch, reason] => {
                if stretch != "0" {
                    run.doubt = run.doubt.max(jvm.doubt(since, attempt, number(stretch)?));
                }
                let verdict = if kind == "memory" {
                    Verdict::Memory
                } else {
                    Verdict::Killed
                };
                run.faults.push(Fault {
                    tests: number(first)?..number(end)?,
                    verdict,
                    reason: reason.into(),
                });
                if until.first_fault {
                    return Ok(run);
                }
            }
            ["down", reason] => break (Verdict::Exit, reason.into()),
            ["ran", first, end, coverage, reached] => {
                let footprint = run.footprints.entry(number(first)?..number(end)?);
                (footprint.or_default()).add(&Footprint::parse(coverage, reached)?);
            }
            ["done", nanos] => {
                run.took = Duration::from_nanos(number(nanos)?);
                return Ok(run);
            }
            _ => return Err(garbled(&line)),
        }
    };
    let tests =
        running.ok_or_else(|| Error::Measuring(format!("a JVM did not start: {reason}")))?;
    run.cut_short = true;
    run.faults.push(Fault {
        tests,
        verdict,
        reason,
    });
    Ok(run)
}
