//! Parents that wait for their next suite, so that one warming up serves all on a class path.

use std::sync::{Mutex, PoisonError};

use serde_json::json;

use super::Setback;
use super::parent::{Parent, Purpose};
use crate::load::Attempt;
use crate::run::{FreshJvm, Run, Runner, Until};
use crate::target::Version;
use crate::trial::{Test, Trial};
use crate::{Error, Verdict, digest};

/// The idle ones, oldest first, each with a hash of what it was started with.
#[derive(Default)]
pub(crate) struct Parents(Mutex<Vec<(String, Parent)>>);

impl Parents {
    fn take(&self, key: &str) -> Option<Parent> {
        let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let place = idle.iter().rposition(|(its, _)| its == key)?;
        Some(idle.remove(place).1)
    }

    fn put(&self, key: String, parent: Parent) {
        let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        idle.push((key, parent));
        // Each holds about 100 MiB.
        let surplus = idle.len().saturating_sub(2 * rayon::current_num_threads());
        idle.drain(..surplus);
    }
}

/// Runs one suite's tests in forks of a parent, which goes back to the lab afterwards.
pub(super) struct Forker<'a> {
    trial: &'a Trial<'a>,
    held: Option<(String, Parent)>,
    /// Why the last run had a fresh JVM instead, if it had.
    pub(super) fallback: Option<String>,
}

impl<'a> Forker<'a> {
    pub(super) fn new(trial: &'a Trial<'a>) -> Self {
        Self {
            trial,
            held: None,
            fallback: None,
        }
    }

    /// An idle parent that is ready for the suite: the last one, one of the lab's, or a new one.
    pub(super) fn parent(&mut self) -> Result<&mut Parent, Setback> {
        let held = match self.held.take().filter(|(_, parent)| parent.is_idle) {
            Some(held) => held,
            None => self.obtain()?,
        };
        Ok(&mut self.held.insert(held).1)
    }

    fn obtain(&self) -> Result<(String, Parent), Setback> {
        let key = key(self.trial)?;
        if let Some(mut parent) = self.trial.lab.parents().take(&key)
            && parent.libraries().iter().all(|entry| entry.exists())
            && parent.admit(self.trial).is_ok()
        {
            return Ok((key, parent));
        }
        let mut parent = Parent::start(self.trial)?;
        parent.admit(self.trial)?;
        Ok((key, parent))
    }

    /// One run in a child, repeated if load may have spoilt it.
    pub(super) fn fork(
        &mut self,
        tests: &[Test],
        version: Version,
        until: Until<'_>,
        purpose: Purpose,
    ) -> Result<Run, Setback> {
        let trial = self.trial;
        let once = |attempt: Attempt| {
            let parent = self.parent()?;
            parent.run(trial, tests, version, until, purpose, attempt)
        };
        trial.lab.floor().despite_load(once, |run| run.doubt)
    }
}

impl Runner for Forker<'_> {
    /// A fork that ends too soon may have done so because it is one, so a fresh JVM decides.
    fn run(&mut self, tests: &[Test], version: Version, until: Until<'_>) -> Result<Run, Error> {
        if tests.is_empty() {
            return Ok(Run::default());
        }
        let reason = match self.fork(tests, version, until, Purpose::of(until)) {
            Ok(run) if run.fatal().is_some_and(|it| it.verdict == Verdict::Exit) => {
                "the JVM ends".into()
            }
            Ok(run) => return Ok(run),
            Err(Setback::Fallback(reason)) => reason,
            Err(Setback::Failure(error)) => return Err(error),
        };
        self.fallback = Some(reason);
        FreshJvm(self.trial).run(tests, version, until)
    }
}

impl Drop for Forker<'_> {
    fn drop(&mut self) {
        if let Some((key, parent)) = self.held.take().filter(|(_, parent)| parent.is_idle) {
            self.trial.lab.parents().put(key, parent);
        }
    }
}

/// Jars of a tool go by their content alone, since each of its runs has links of its own to them.
fn key(trial: &Trial<'_>) -> Result<String, Error> {
    let mut libraries = Vec::new();
    for entry in &trial.classpath.entries[1..] {
        let is_tools_jar = entry.is_file() && trial.suite.classpath.contains(entry);
        let content = trial.lab.digests().of(entry, true)?;
        libraries.push(json!([(!is_tools_jar).then_some(entry), content]));
    }
    let all = json!([trial.jdk, trial.suite.network, trial.frameworks, libraries]);
    Ok(digest::of_bytes(all.to_string()))
}
