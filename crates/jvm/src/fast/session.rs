//! A shared JVM, and what has been shown about the classes that it holds.

use super::pass::{Limits, Mode, Pass, Request, State};
use super::worker::Worker;
use crate::Error;
use crate::target::Version;
use crate::trial::{Test, Trial};

/// Starts a JVM when it needs one, and another when that is spent.
pub(super) struct Session<'a> {
    trial: &'a Trial<'a>,
    worker: Option<Worker<'a>>,
    /// By mutant, the tests that hit it, or `None` if code outside the tests does, such as an
    /// initialiser. Present while the worker's classes are as new.
    reach: Option<Vec<Option<Vec<usize>>>>,
    /// Why the tests never leave the classes as new, if that is known.
    pub(super) restless: Option<String>,
}

impl<'a> Session<'a> {
    pub(super) fn new(trial: &'a Trial<'a>) -> Self {
        Self {
            trial,
            worker: None,
            reach: None,
            restless: None,
        }
    }

    pub(super) fn is_running(&self) -> bool {
        self.worker.is_some()
    }

    pub(super) fn is_settled(&self) -> bool {
        self.reach.is_some()
    }

    /// The tests that hit a mutant in the settled classes, if there are any and nothing else does.
    pub(super) fn reach(&self, mutant: usize) -> Option<Vec<usize>> {
        let tests = self.reach.as_ref()?.get(mutant)?.as_ref();
        tests.filter(|tests| !tests.is_empty()).cloned()
    }

    pub(super) fn pass(&mut self, tests: &[Test], request: Request<'_>) -> Result<Pass, Error> {
        let mut worker = self
            .worker
            .take()
            .map_or_else(|| Worker::start(self.trial, tests), Ok)?;
        let pass = worker.pass(request)?;
        if request.mode != Mode::Switch || !matches!(pass.state, State::Clean) {
            self.reach = None;
        }
        self.worker = Some(worker).filter(|_| !matches!(pass.state, State::Spent(_)));
        Ok(pass)
    }

    /// Loads classes to keep, and tries to show that the tests leave them as new.
    pub(super) fn settle(&mut self, tests: &[Test]) -> Result<Pass, Error> {
        // A worker learns from a plain pass which classes it must settle.
        if !self.is_running() {
            let pass = self.pass(tests, Request::observe(Mode::Reload, Version::Schema))?;
            if pass.flaw().is_some() {
                return Ok(pass);
            }
        }
        let pass = self.pass(tests, Request::observe(Mode::Settle, Version::Schema))?;
        let mut reach = vec![Some(Vec::new()); self.trial.target.mutants().len()];
        for stretch in &pass.stretches {
            for &mutant in &stretch.hits {
                match (reach.get_mut(mutant), stretch.test) {
                    (Some(Some(tests)), Some(test)) => tests.push(test),
                    (Some(tests), None) => *tests = None,
                    _ => {}
                }
            }
        }
        self.reach = pass.flaw().is_none().then_some(reach);
        Ok(pass)
    }

    /// Sends the unmutated class down the path that mutants take.
    pub(super) fn control(&mut self, tests: &[Test], limits: &Limits) -> Result<Pass, Error> {
        let mode = if self.is_settled() {
            Mode::Switch
        } else {
            Mode::Reload
        };
        let request = Request {
            limits: Some(limits),
            ..Request::observe(mode, Version::Schema)
        };
        let pass = self.pass(tests, request)?;
        if pass.flaw().is_some() {
            self.reach = None;
        }
        Ok(pass)
    }
}
