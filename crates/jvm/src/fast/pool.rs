//! Parents that wait for their next suite, so that one warming up serves many subjects.

use std::sync::{Mutex, PoisonError};

use camino::Utf8PathBuf;
use serde_json::json;

use super::Setback;
use super::parent::{Order, Parent, Purpose};
use crate::load::Attempt;
use crate::run::{Run, Runner, Until};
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
        let surplus = idle.len().saturating_sub(rayon::current_num_threads() + 1);
        idle.drain(..surplus);
    }
}

/// Runs one suite's tests in forks of a parent, which goes back to the lab afterwards.
pub(super) struct Forker<'a> {
    trial: &'a Trial<'a>,
    held: Option<(String, Parent)>,
}

impl<'a> Forker<'a> {
    pub(super) fn new(trial: &'a Trial<'a>) -> Self {
        Self { trial, held: None }
    }

    /// An idle parent that is ready for the suite: the last one, one of the lab's, or a new one.
    pub(super) fn parent(&mut self) -> Result<&mut Parent, Setback> {
        let held = match self.held.take().filter(|(_, parent)| parent.is_idle) {
            Some(held) => held,
            None => self.obtain()?,
        };
        Ok(&mut self.held.insert(held).1)
    }

    /// A parent that was started without the subject serves any, unless the frameworks need
    /// something that the subject has.
    fn obtain(&self) -> Result<(String, Parent), Setback> {
        let Trial {
            measurer,
            classpath,
            ..
        } = self.trial;
        let all = classpath.entries[1..].to_vec();
        let mut jars = self.trial.libraries().to_vec();
        jars.retain(|entry| entry.is_file());
        let choices = [
            (key(self.trial, &jars)?, jars),
            (key(self.trial, &all)?, all),
        ];
        for (key, libraries) in &choices {
            if let Some(mut parent) = measurer.parents().take(key) {
                match parent.admit(self.trial, libraries) {
                    Ok(true) => return Ok((key.clone(), parent)),
                    Ok(false) => measurer.parents().put(key.clone(), parent),
                    Err(_) => {}
                }
            }
        }
        for (key, libraries) in choices {
            let mut parent = Parent::start(self.trial, &libraries)?;
            if parent.admit(self.trial, &libraries)? {
                return Ok((key, parent));
            }
        }
        let reason = "a test framework needs the class under test, or one of the suite's";
        Err(Setback::Fallback(reason.into()))
    }

    /// One run in a child, repeated if load may have spoilt it.
    pub(super) fn fork(&mut self, order: Order<'_>, until: Until<'_>) -> Result<Run, Setback> {
        let trial = self.trial;
        let once = |attempt: Attempt| self.parent()?.run(trial, order, until, attempt);
        trial.measurer.floor().despite_load(once, |run| run.doubt)
    }
}

impl Runner for Forker<'_> {
    type Error = Setback;

    fn run(&mut self, tests: &[Test], version: Version, until: Until<'_>) -> Result<Run, Setback> {
        if tests.is_empty() {
            return Ok(Run::default());
        }
        let run = self.fork(Order::new(tests, Purpose::of(until), version), until)?;
        match run.fatal().is_some_and(|it| it.verdict == Verdict::Exit) {
            // It may have ended because it is a fork, so a fresh JVM must decide.
            true => Err(Setback::Fallback("the JVM ends".into())),
            false => Ok(run),
        }
    }
}

impl Drop for Forker<'_> {
    fn drop(&mut self) {
        if let Some((key, parent)) = self.held.take().filter(|(_, parent)| parent.is_idle) {
            self.trial.measurer.parents().put(key, parent);
        }
    }
}

/// Jars of a tool go by their content alone, since each of its runs has links of its own to them.
fn key(trial: &Trial<'_>, entries: &[Utf8PathBuf]) -> Result<String, Error> {
    let mut libraries = Vec::new();
    for entry in entries {
        let is_tools_jar = entry.is_file() && trial.suite.classpath.contains(entry);
        let content = trial.measurer.digests().of(entry, true)?;
        libraries.push(json!([(!is_tools_jar).then_some(entry), content]));
    }
    let terms = json!([trial.suite.network, trial.suite.mounts]);
    let all = json!([trial.jdk, terms, trial.frameworks, libraries]);
    Ok(digest::of_bytes(all.to_string()))
}
