//! Verdicts. Each mutant gets the cheapest isolation that can be trusted with it: a switch, else a
//! reload, else a JVM of its own.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::docket::Docket;
use super::pass::{Failure, Kind, Mode, Pass, Request, State};
use super::profile::Profile;
use super::session::Session;
use super::worker::Worker;
use crate::Isolation::{FreshJvm, Reload, Switch};
use crate::target::Version;
use crate::trial::{self, Test, Trial};
use crate::{Error, Isolation, Judgement, Verdict};

/// Once a mutant has ended a JVM, others may too, and few verdicts are left at risk.
const CAUTIOUS_BATCH: usize = 16;

struct Judge<'a> {
    trial: &'a Trial<'a>,
    tests: &'a [Test],
    profile: &'a Profile,
    docket: &'a Mutex<Docket>,
    session: Session<'a>,
    /// The mutants that the session's JVM has judged. They stand once it has passed a control.
    unconfirmed: Vec<(usize, Isolation)>,
    /// How many may wait for a control.
    batch: usize,
}

/// Judges every mutant. Without a session, the suite cannot share a JVM.
pub(super) fn all<'a>(
    trial: &'a Trial<'a>,
    tests: &'a [Test],
    profile: &'a Profile,
    session: Option<Session<'a>>,
) -> Result<(Vec<Judgement>, BTreeMap<String, usize>), Error> {
    let mut docket = Docket::new(profile, if session.is_some() { Switch } else { FreshJvm });
    if let Some(reason) = session
        .as_ref()
        .and_then(|session| session.restless.as_ref())
    {
        docket.stop_switching(reason);
    }
    let docket = Mutex::new(docket);
    let sit = |session: Option<_>| {
        let mut judge = Judge {
            trial,
            tests,
            profile,
            docket: &docket,
            session: session.unwrap_or_else(|| Session::new(trial)),
            unconfirmed: Vec::new(),
            batch: usize::MAX,
        };
        if let Err(failure) = judge.sit() {
            judge.docket().fail(failure);
        }
    };
    rayon::scope(|scope| {
        // Only a thread with no suite of its own picks these up.
        for helpers in 1..rayon::current_num_threads() {
            let (docket, sit) = (&docket, &sit);
            scope.spawn(move |_| {
                if worth_joining(docket, profile, helpers as u32) {
                    sit(None);
                }
            });
        }
        sit(session);
    });
    let docket = docket.into_inner().unwrap_or_else(PoisonError::into_inner);
    docket
        .failure
        .map_or(Ok((docket.judgements, docket.fallbacks)), Err)
}

/// Waits until it is clear whether so many helpers are needed.
fn worth_joining(docket: &Mutex<Docket>, profile: &Profile, helpers: u32) -> bool {
    let warm_up = (profile.took * 3 + Duration::from_millis(300)) * helpers;
    loop {
        let needed = docket
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .needs_help(warm_up);
        match needed {
            Some(needed) => return needed,
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

impl<'a> Judge<'a> {
    fn docket(&self) -> MutexGuard<'a, Docket> {
        self.docket.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next(&self, among: &[Isolation]) -> Option<(usize, Isolation)> {
        self.docket().next(among)
    }

    fn sit(&mut self) -> Result<(), Error> {
        while let Some((mutant, isolation)) = self.next(&[Switch, Reload]) {
            match isolation {
                Switch => self.switch(mutant)?,
                _ => self.try_shared(mutant, Reload, &[])?,
            }
            if !self.session.is_running() {
                self.retry();
            } else if self.unconfirmed.len() >= self.batch {
                self.confirm()?;
            }
        }
        self.confirm()?;
        self.session = Session::new(self.trial);
        while let Some((mutant, _)) = self.next(&[FreshJvm]) {
            self.isolate(mutant)?;
        }
        Ok(())
    }

    fn switch(&mut self, mutant: usize) -> Result<(), Error> {
        if !self.trial.target.mutants()[mutant].switchable {
            self.docket()
                .defer(mutant, Reload, "the mutant cannot be put behind a switch");
            return Ok(());
        }
        if !self.session.is_settled()
            && let Some(flaw) = self.session.settle(self.tests)?.flaw()
        {
            self.docket().queue(mutant, Switch);
            self.docket().stop_switching(&flaw);
            return Ok(());
        }
        match self.session.reach(mutant) {
            Some(tests) => self.try_shared(mutant, Switch, &tests)?,
            None => self
                .docket()
                .defer(mutant, Reload, "the mutant runs outside the tests"),
        }
        Ok(())
    }

    fn request<'r>(&self, mutant: usize, mode: Mode, tests: &'r [usize]) -> Request<'r>
    where
        'a: 'r,
    {
        let switchable = self.trial.target.mutants()[mutant].switchable && mode != Mode::Direct;
        Request {
            mode,
            version: if switchable {
                Version::Schema
            } else {
                Version::Guarded(mutant)
            },
            mutant: Some(mutant),
            tests,
            limits: Some(&self.profile.limits),
        }
    }

    fn try_shared(
        &mut self,
        mutant: usize,
        isolation: Isolation,
        tests: &[usize],
    ) -> Result<(), Error> {
        let start = Instant::now();
        let mode = if isolation == Switch {
            Mode::Switch
        } else {
            Mode::Reload
        };
        let pass = self
            .session
            .pass(self.tests, self.request(mutant, mode, tests))?;
        if let Some((next, reason)) = self.distrust(&pass, isolation) {
            self.docket().defer(mutant, next, reason);
            return Ok(());
        }
        self.record(mutant, &pass.failures, isolation);
        self.docket().judgements[mutant].took = Some(start.elapsed());
        // The mutant that spends a JVM does so by its own doing, and would spend the next one too.
        if self.session.is_running() {
            self.unconfirmed.push((mutant, isolation));
            self.docket().note_pace(start.elapsed());
        }
        Ok(())
    }

    /// Why a pass in a shared JVM may not give a fresh JVM's verdict, and what to try next.
    fn distrust<'p>(&self, pass: &'p Pass, isolation: Isolation) -> Option<(Isolation, &'p str)> {
        let matrix = self.trial.lab.settings().full_matrix;
        let deciding =
            &pass.failures[..pass.failures.len().min(if matrix { usize::MAX } else { 1 })];
        let any = |kind| deciding.iter().any(|failure| failure.kind == kind);
        // A test that fails began in a clean state, so its failure stands whatever it leaves behind.
        let decided = !matrix && !deciding.is_empty();
        match &pass.state {
            _ if any(Kind::Hang) && decided => None,
            _ if any(Kind::Death) => Some((FreshJvm, "the JVM ends")),
            _ if any(Kind::Linkage) => Some((FreshJvm, "a class fails to load")),
            _ if pass.doubt.is_some() => Some((FreshJvm, "a test times out under load")),
            // A switch skips tests, which is sound only while nothing changes.
            State::Dirty(reason) if !decided => Some((Reload, reason)),
            State::Spent(reason) if !decided => Some((FreshJvm, reason)),
            _ if !pass.met => Some((FreshJvm, "the tests did not meet the mutant")),
            _ if matrix && isolation == Reload && any(Kind::Loop) => {
                Some((FreshJvm, "later tests follow an endless loop"))
            }
            _ => None,
        }
    }

    /// The JVM is gone without its control, so what it judged is judged again.
    fn retry(&mut self) {
        self.batch = CAUTIOUS_BATCH;
        for (mutant, isolation) in std::mem::take(&mut self.unconfirmed) {
            self.docket().queue(mutant, isolation);
        }
    }

    /// A control after the mutants, against state in the JDK that no check sees.
    fn confirm(&mut self) -> Result<(), Error> {
        let (judged, limits) = (std::mem::take(&mut self.unconfirmed), &self.profile.limits);
        if judged.is_empty() || self.session.control(self.tests, limits)?.flaw().is_none() {
            return Ok(());
        }
        self.session = Session::new(self.trial);
        let control = Request {
            limits: Some(limits),
            ..Request::observe(Mode::Direct, Version::Reach)
        };
        if let Some(flaw) = Worker::apart(self.trial, self.tests, control)?.flaw() {
            return Err(Error::Measuring(format!("without any mutant, {flaw}")));
        }
        for (mutant, _) in judged {
            self.docket()
                .defer(mutant, FreshJvm, "the control fails after the mutants");
        }
        Ok(())
    }

    /// For a full matrix, the other tests run again without one that does not end.
    fn isolate(&self, mutant: usize) -> Result<(), Error> {
        let (mut failures, mut left) = (Vec::new(), Vec::from_iter(0..self.tests.len()));
        while !left.is_empty() {
            let request = self.request(mutant, Mode::Direct, &left);
            let mut pass = Worker::apart(self.trial, self.tests, request)?;
            let (before, fatal) = (left.len(), pass.failures.iter().position(Failure::is_fatal));
            if let Some(fatal) = fatal {
                pass.failures.truncate(fatal + 1);
                left.retain(|test| !pass.failures[fatal].tests.contains(test));
            }
            failures.extend(pass.failures);
            if left.len() == before || !self.trial.lab.settings().full_matrix {
                break;
            }
        }
        self.record(mutant, &failures, FreshJvm);
        Ok(())
    }

    fn record(&self, mutant: usize, failures: &[Failure], isolation: Isolation) {
        let kind = failures.first().map(|failure| failure.kind);
        let verdict = match kind {
            Some(Kind::Plain | Kind::Linkage) => Verdict::Killed,
            Some(Kind::Loop | Kind::Hang) => Verdict::Timeout,
            Some(Kind::Memory) => Verdict::Memory,
            Some(Kind::Death) => Verdict::Exit,
            None => Verdict::Survived,
        };
        let mut judgement = Judgement::bare(verdict, Some(isolation));
        judgement.by_loop_count = kind == Some(Kind::Loop);
        judgement.killed_by = failures
            .first()
            .and_then(|first| trial::name(self.tests, &first.tests));
        if self.trial.lab.settings().full_matrix {
            let killers = failures
                .iter()
                .filter_map(|failure| self.tests.get(failure.tests.clone()));
            judgement.killers = killers.flatten().map(Test::name).collect();
            judgement.killers.sort();
            judgement.killers.dedup();
        }
        self.docket().judgements[mutant] = judgement;
    }
}
