//! Parents that wait for their next suite, so that one warming up serves many subjects.

use std::sync::{Mutex, PoisonError};

use std::time::Duration;

use camino::Utf8PathBuf;
use rayon::prelude::*;
use serde_json::json;

use super::fallback::{ForkError, fall_back};
use super::parent::{ChildRequest, Parent, Purpose};
use crate::load::Attempt;
use crate::run::{RunUntil, TestRun, TestRunner};
use crate::setup::TestSetup;
use crate::target::ClassVersion;
use crate::test_method::TestMethod;
use crate::{Error, Verdict, digest};

/// About what warming up a parent takes.
pub(super) const PARENT_START: Duration = Duration::from_millis(1500);

/// The idle parents, oldest first, each with a hash of what it was started with.
#[derive(Default)]
pub(crate) struct ParentPool(Mutex<Vec<(String, Parent)>>);

impl ParentPool {
    fn take(&self, key: &str) -> Option<Parent> {
        let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = idle.iter().rposition(|(its, _)| its == key)?;
        Some(idle.remove(index).1)
    }

    fn put(&self, key: String, parent: Parent) {
        let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        idle.push((key, parent));
        // Each holds about 100 MiB.
        let surplus = idle.len().saturating_sub(rayon::current_num_threads() + 1);
        idle.drain(..surplus);
    }
}

/// Runs one suite's tests in forks of a parent, which goes back to the pool when this is dropped.
pub(super) struct Forker<'a> {
    setup: &'a TestSetup<'a>,
    pool: &'a ParentPool,
    held: Option<(String, Parent)>,
}

impl<'a> Forker<'a> {
    pub(super) fn new(setup: &'a TestSetup<'a>, pool: &'a ParentPool) -> Self {
        Self {
            setup,
            pool,
            held: None,
        }
    }

    /// A parent that is ready for the suite: the one used last, one from the pool, or a new one.
    pub(super) fn parent(&mut self) -> Result<&mut Parent, ForkError> {
        let held = match self.held.take().filter(|(_, parent)| parent.is_idle) {
            Some(held) => held,
            None => self.obtain()?,
        };
        Ok(&mut self.held.insert(held).1)
    }

    /// Prefers a parent that was started with only the libraries, since it can serve any subject.
    /// If the test frameworks load something from the subject, the parent is started with that too.
    fn obtain(&self) -> Result<(String, Parent), ForkError> {
        // The first entry holds the compiled tests.
        let all = self.setup.classpath.entries[1..].to_vec();
        let mut jars = self.setup.libraries().to_vec();
        jars.retain(|entry| entry.is_file());
        let choices = [
            (key(self.setup, &jars)?, jars),
            (key(self.setup, &all)?, all),
        ];
        for (key, libraries) in &choices {
            if let Some(mut parent) = self.pool.take(key) {
                match parent.switch_to(self.setup, libraries) {
                    Ok(true) => return Ok((key.clone(), parent)),
                    Ok(false) => self.pool.put(key.clone(), parent),
                    Err(_) => {}
                }
            }
        }
        for (key, libraries) in choices {
            let mut parent = Parent::start(self.setup, &libraries)?;
            if parent.switch_to(self.setup, &libraries)? {
                return Ok((key, parent));
            }
        }
        fall_back("a test framework needs the class under test, or one of the suite's")
    }

    /// One run of all tests in a child.
    pub(super) fn fork(&mut self, request: ChildRequest<'_>) -> Result<TestRun, ForkError> {
        self.fork_until(request, RunUntil::default())
    }

    /// Calls `first`, and makes a run for each request. If a run takes longer than starting a
    /// parent does, idle threads share the work. One takes about the time `each`.
    pub(super) fn fork_beside(
        &mut self,
        first: impl FnOnce(&mut Forker<'_>) -> Result<TestRun, ForkError> + Send,
        requests: &[ChildRequest<'_>],
        each: Duration,
    ) -> Result<(TestRun, Vec<TestRun>), ForkError> {
        if each * (requests.len() as u32) < PARENT_START {
            let first = first(self)?;
            let runs = requests.iter().map(|&request| self.fork(request));
            return Ok((first, runs.collect::<Result<_, _>>()?));
        }
        self.release();
        let forker = || Forker::new(self.setup, self.pool);
        let others = || {
            Result::from_par_iter(
                requests
                    .par_iter()
                    .with_max_len(1)
                    .map(|&it| forker().fork(it)),
            )
        };
        let (first, others) = rayon::join(|| first(&mut forker()), others);
        Ok((first?, others?))
    }

    /// Gives its parent back to the pool.
    fn release(&mut self) {
        if let Some((key, parent)) = self.held.take().filter(|(_, parent)| parent.is_idle) {
            self.pool.put(key, parent);
        }
    }

    /// The run is repeated if load may have spoilt it.
    fn fork_until(
        &mut self,
        request: ChildRequest<'_>,
        until: RunUntil<'_>,
    ) -> Result<TestRun, ForkError> {
        let setup = self.setup;
        let once = |attempt: Attempt| self.parent()?.run(setup, request, until, attempt);
        let gate = &setup.context.load_gate;
        gate.retry_under_load(once, |run| run.retry)
    }
}

impl TestRunner for Forker<'_> {
    type Error = ForkError;

    fn run(
        &mut self,
        tests: &[TestMethod],
        version: ClassVersion,
        until: RunUntil<'_>,
    ) -> Result<TestRun, ForkError> {
        if tests.is_empty() {
            return Ok(TestRun::default());
        }
        let request = ChildRequest::new(tests, Purpose::of(until), version);
        let run = self.fork_until(request, until)?;
        match run.fatal().is_some_and(|it| it.verdict == Verdict::Exit) {
            // It may have ended because it is a fork, so a fresh JVM must decide.
            true => fall_back("the JVM ends"),
            false => Ok(run),
        }
    }
}

impl Drop for Forker<'_> {
    fn drop(&mut self) {
        self.release();
    }
}

/// Equal for parents that are interchangeable. A tool's jars count by their content alone, since
/// each of its runs has its own links to them.
fn key(setup: &TestSetup<'_>, entries: &[Utf8PathBuf]) -> Result<String, Error> {
    let mut libraries = Vec::new();
    for entry in entries {
        let is_tools_jar = entry.is_file() && setup.suite.classpath.contains(entry);
        let content = setup.context.digests.of(entry, true)?;
        libraries.push(json!([(!is_tools_jar).then_some(entry), content]));
    }
    let terms = json!([setup.suite.network, setup.suite.mounts, setup.options]);
    let all = json!([setup.jdk, terms, setup.frameworks, libraries]);
    Ok(digest::of_bytes(all.to_string()))
}
