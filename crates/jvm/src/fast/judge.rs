//! Verdicts. Each mutant gets the cheapest isolation that can be trusted with it: a swap, else a
//! reload, else a JVM of its own.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::rehearsal::Profile;
use super::worker::{Kind, Mode, Pass, State, Worker};
use crate::target::Version;
use crate::trial::{self, Test, Trial};
use crate::{Error, Isolation, Judgement, Verdict};

/// The work that the judges of one suite share.
#[derive(Default)]
struct Docket {
    to_swap: VecDeque<usize>,
    to_reload: VecDeque<usize>,
    to_isolate: VecDeque<usize>,
    judgements: Vec<Judgement>,
    fallbacks: BTreeMap<String, usize>,
    judged: u32,
    spent: Duration,
    failure: Option<Error>,
}

/// By mutant, the tests that reach it; `None` if code outside the tests does, such as an initialiser.
type Reach = Vec<Option<Vec<usize>>>;

struct Judge<'a> {
    trial: &'a Trial<'a>,
    tests: &'a [Test],
    profile: &'a Profile,
    docket: &'a Mutex<Docket>,
    worker: Option<Worker<'a>>,
    /// Present while the worker's classes are as new.
    reach: Option<Reach>,
    /// The mutants that this worker has judged.
    unconfirmed: Vec<usize>,
}

/// Judges every mutant. Without a warm worker, the suite cannot share a JVM.
pub(super) fn all<'a>(
    trial: &'a Trial<'a>,
    tests: &'a [Test],
    profile: &'a Profile,
    worker: Option<Worker<'a>>,
) -> Result<(Vec<Judgement>, BTreeMap<String, usize>), Error> {
    let mut docket = Docket {
        judgements: vec![Judgement::UNCOVERED; profile.reached.len()],
        ..Docket::default()
    };
    let queue = if worker.is_some() {
        &mut docket.to_swap
    } else {
        &mut docket.to_isolate
    };
    queue.extend((0..profile.reached.len()).filter(|&mutant| profile.reached[mutant]));
    let docket = Mutex::new(docket);
    let sit = |worker| {
        let mut judge = Judge {
            trial,
            tests,
            profile,
            docket: &docket,
            worker,
            reach: None,
            unconfirmed: Vec::new(),
        };
        if let Err(failure) = judge.sit() {
            *judge.docket() = Docket {
                failure: Some(failure),
                ..Docket::default()
            };
        }
    };
    rayon::scope(|scope| {
        // Only a thread with no suite of its own picks these up.
        for _ in 1..rayon::current_num_threads() {
            scope.spawn(|_| {
                if worth_joining(&docket, profile) {
                    sit(None);
                }
            });
        }
        sit(worker);
    });
    let docket = docket.into_inner().unwrap_or_else(PoisonError::into_inner);
    docket
        .failure
        .map_or(Ok((docket.judgements, docket.fallbacks)), Err)
}

/// Waits until it is clear whether the work left outweighs warming up another JVM.
fn worth_joining(docket: &Mutex<Docket>, profile: &Profile) -> bool {
    let warm_up = profile.took * 3 + Duration::from_millis(300);
    loop {
        let docket = docket.lock().unwrap_or_else(PoisonError::into_inner);
        let left = (docket.to_swap.len() + docket.to_reload.len()) as u32;
        if !docket.to_isolate.is_empty() || docket.spent * left > warm_up * docket.judged.max(1) {
            return true;
        }
        if left == 0 {
            return false;
        }
        drop(docket);
        std::thread::sleep(Duration::from_millis(20));
    }
}

impl<'a> Judge<'a> {
    fn docket(&self) -> MutexGuard<'a, Docket> {
        self.docket.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next(&self, queue: fn(&mut Docket) -> &mut VecDeque<usize>) -> Option<usize> {
        queue(&mut self.docket()).pop_front()
    }

    fn sit(&mut self) -> Result<(), Error> {
        while let Some(mutant) = self.next(|docket| &mut docket.to_swap) {
            self.swap(mutant)?;
        }
        while let Some(mutant) = self.next(|docket| &mut docket.to_reload) {
            self.reach = None;
            self.try_shared(mutant, Mode::Reload)?;
        }
        self.confirm()?;
        while let Some(mutant) = self.next(|docket| &mut docket.to_isolate) {
            self.isolate(mutant)?;
        }
        Ok(())
    }

    fn swap(&mut self, mutant: usize) -> Result<(), Error> {
        if self.reach.is_none()
            && let Some(flaw) = self.settle()?
        {
            let mut docket = self.docket();
            let rest = std::mem::take(&mut docket.to_swap);
            *docket.fallbacks.entry(flaw).or_default() += 1 + rest.len();
            docket.to_reload.push_back(mutant);
            docket.to_reload.extend(rest);
            return Ok(());
        }
        match self
            .reach
            .as_ref()
            .and_then(|reach| reach.get(mutant).cloned().flatten())
        {
            Some(tests) if !tests.is_empty() => self.try_shared(mutant, Mode::Swap(&tests))?,
            _ => self.defer(
                mutant,
                Isolation::Reload,
                "the mutant runs outside the tests",
            ),
        }
        Ok(())
    }

    /// Loads classes to keep, and shows that the tests leave them as new. Returns why not, if not.
    fn settle(&mut self) -> Result<Option<String>, Error> {
        // The worker learns from a plain pass which classes it must settle.
        if self.worker.is_none()
            && let Some(flaw) = self.pass(Mode::Reload, Version::Reach, false)?.flaw()
        {
            return Ok(Some(flaw));
        }
        let pass = self.pass(Mode::Settle, Version::Reach, false)?;
        if let Some(flaw) = pass.flaw() {
            return Ok(Some(flaw));
        }
        let mut reach: Reach = vec![Some(Vec::new()); self.profile.reached.len()];
        for stretch in &pass.stretches {
            for &mutant in &stretch.hits {
                match (reach.get_mut(mutant), stretch.test) {
                    (Some(Some(tests)), Some(test)) => tests.push(test),
                    (Some(tests), None) => *tests = None,
                    _ => {}
                }
            }
        }
        self.reach = Some(reach);
        Ok(if self.unconfirmed.is_empty() {
            self.control()?
        } else {
            None
        })
    }

    /// Sends the unmutated class down the path that mutants take.
    fn control(&mut self) -> Result<Option<String>, Error> {
        let all: Vec<_> = (0..self.tests.len()).collect();
        let mode = if self.reach.is_some() {
            Mode::Swap(&all)
        } else {
            Mode::Reload
        };
        let flaw = self.pass(mode, Version::Reach, true)?.flaw();
        if flaw.is_some() {
            self.reach = None;
        }
        Ok(flaw)
    }

    /// A last control, against state in the JDK that no check sees.
    fn confirm(&mut self) -> Result<(), Error> {
        let judged = std::mem::take(&mut self.unconfirmed);
        if !judged.is_empty() && self.control()?.is_some() {
            for mutant in judged {
                self.defer(
                    mutant,
                    Isolation::FreshJvm,
                    "the control fails after the mutants",
                );
            }
        }
        self.worker = None;
        Ok(())
    }

    fn pass(&mut self, mode: Mode<'_>, version: Version, limited: bool) -> Result<Pass, Error> {
        let mut worker = self
            .worker
            .take()
            .map_or_else(|| Worker::start(self.trial, self.tests), Ok)?;
        let pass = worker.pass(mode, version, limited.then_some(&self.profile.limits))?;
        match pass.state {
            State::Clean => self.worker = Some(worker),
            State::Dirty(_) => (self.worker, self.reach) = (Some(worker), None),
            State::Spent(_) => (self.reach, self.unconfirmed) = (None, Vec::new()),
        }
        Ok(pass)
    }

    fn try_shared(&mut self, mutant: usize, mode: Mode<'_>) -> Result<(), Error> {
        let start = Instant::now();
        let pass = self.pass(mode, Version::Guarded(mutant), true)?;
        let isolation = if matches!(mode, Mode::Swap(_)) {
            Isolation::Swap
        } else {
            Isolation::Reload
        };
        let doubt = match (
            pass.failures.first().map(|failure| failure.kind),
            &pass.state,
        ) {
            (Some(Kind::Hang), _) => None,
            (Some(Kind::Death), _) => Some((Isolation::FreshJvm, "the JVM ends")),
            (Some(Kind::Linkage), _) => Some((Isolation::FreshJvm, "a class fails to load")),
            (Some(Kind::DoubtfulClock), _) => {
                Some((Isolation::FreshJvm, "a test times out under load"))
            }
            // A swap skips tests, which is sound only while nothing changes. A test that fails
            // began in a clean state, so its failure stands whatever it leaves behind.
            (None, State::Dirty(reason)) => Some((Isolation::Reload, reason.as_str())),
            (None, State::Spent(reason)) => Some((Isolation::FreshJvm, reason.as_str())),
            _ if !pass.hit(mutant) => {
                Some((Isolation::FreshJvm, "the tests did not meet the mutant"))
            }
            _ => None,
        };
        if let Some((next, reason)) = doubt {
            self.defer(mutant, next, reason);
            return Ok(());
        }
        self.record(mutant, &pass, isolation);
        if self.worker.is_some() {
            self.unconfirmed.push(mutant);
        }
        let mut docket = self.docket();
        docket.judged += 1;
        docket.spent += start.elapsed();
        Ok(())
    }

    fn isolate(&self, mutant: usize) -> Result<(), Error> {
        let pass = Worker::apart(
            self.trial,
            self.tests,
            Version::Guarded(mutant),
            Some(&self.profile.limits),
        )?;
        self.record(mutant, &pass, Isolation::FreshJvm);
        Ok(())
    }

    fn defer(&self, mutant: usize, to: Isolation, reason: &str) {
        let mut docket = self.docket();
        *docket.fallbacks.entry(reason.into()).or_default() += 1;
        let queue = if to == Isolation::Reload {
            &mut docket.to_reload
        } else {
            &mut docket.to_isolate
        };
        queue.push_back(mutant);
    }

    fn record(&self, mutant: usize, pass: &Pass, isolation: Isolation) {
        let failure = pass.failures.first();
        let verdict = match failure.map(|failure| failure.kind) {
            Some(Kind::Plain | Kind::Linkage | Kind::Clock | Kind::DoubtfulClock) => {
                Verdict::Killed
            }
            Some(Kind::Loop | Kind::Hang) => Verdict::Timeout,
            Some(Kind::Memory) => Verdict::Memory,
            Some(Kind::Death) => Verdict::Exit,
            None => Verdict::Survived,
        };
        let killed_by = failure.and_then(|failure| trial::name(self.tests, &failure.tests));
        if let Some(judgement) = self.docket().judgements.get_mut(mutant) {
            *judgement = Judgement {
                verdict,
                killed_by,
                isolation: Some(isolation),
            };
        }
    }
}
