//! One batch of a driver's tests on one version of the subject.

use std::fs;
use std::io::Read;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_jdk::write_file;
use tiltyard_supervisor::Containment;

use crate::context::Context;
use crate::probe_hits::ProbeHits;
use crate::target::ClassVersion;
use crate::{
    BrokenTest, Error, Suite, Target, TestEnvironment, TestExecutor, TestOutcome, TestStatus,
    unstable,
};

/// The resource that tells `ProbeFile.java` where to write the probes that were set.
const REQUEST: &str = "org/jacoco/tiltyard/probe-file.txt";
/// Far more than the probes of any class take.
const LONGEST_PROBE_FILE: u64 = 16 << 20;

/// Without a sandbox, `prepare` can put its mutant in the tool's one folder. Batches then take
/// turns.
static TURN: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub(super) context: &'a Context,
    pub(super) target: &'a Target,
    pub(super) suite: &'a Suite,
    pub(super) executor: &'a dyn TestExecutor,
    pub(super) version: ClassVersion,
    /// The subject's class path.
    pub(super) subject: &'a [Utf8PathBuf],
    /// The time limit of each test.
    pub(super) limit: Duration,
    pub(super) stop_at_failure: bool,
}

pub(super) struct TestExecution {
    pub(super) outcome: TestOutcome,
    pub(super) took: Duration,
    /// `None` if it ran no code with probes.
    pub(super) probe_hits: Option<ProbeHits>,
}

impl TestExecution {
    pub(super) fn failed(&self) -> bool {
        matches!(self.outcome, TestOutcome::Failed(_) | TestOutcome::TimedOut)
    }
}

impl<'a> Batch<'a> {
    /// A batch on the subject as it is. `None` for a suite of JUnit tests.
    pub(crate) fn of(context: &'a Context, target: &'a Target, suite: &'a Suite) -> Option<Self> {
        Some(Self {
            context,
            target,
            suite,
            executor: suite.executor.as_deref()?,
            version: ClassVersion::Untouched,
            subject: &target.subject.classpath,
            limit: context.settings.test_limit,
            stop_at_failure: false,
        })
    }

    pub(super) fn on(self, version: ClassVersion) -> Self {
        Self { version, ..self }
    }

    /// One execution for each test, or for those up to the first that fails.
    pub(super) fn run(&self, tests: &[&str]) -> Result<Vec<TestExecution>, Error> {
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let scratch = self.context.scratch()?;
        let slot = scratch.path().join("slot");
        let work = scratch.path().join("work");
        let probe_dir = matches!(self.version, ClassVersion::Coverage | ClassVersion::Reach)
            .then(|| work.join(".tiltyard-probes"));
        for dir in [&slot, probe_dir.as_ref().unwrap_or(&work)] {
            fs::create_dir_all(dir).at(dir)?;
        }
        self.target.install(self.context, self.version, &slot)?;
        if let Some(probe_dir) = &probe_dir {
            let mutants = self.target.mutants().len();
            write_file(&slot.join(REQUEST), format!("{mutants}\n{probe_dir}\n"))?;
        }
        let environment = self.environment(slot, work);
        let alone = || TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let _turn = (!self.context.layers.stops_writes()).then(alone);
        let executions = (self.executor.prepare(&environment))
            .and_then(|()| self.execute(&environment, tests, probe_dir.as_deref()));
        let restored = self.executor.restore(&environment);
        executions.and_then(|all| restored.map(|()| all))
    }

    fn environment(&self, slot: Utf8PathBuf, work: Utf8PathBuf) -> TestEnvironment {
        let classpath = [
            &[slot],
            self.subject,
            &self.suite.classpath,
            &[self.context.toolkit.runner()],
        ]
        .concat();
        let java_home = self.context.jdk.home().to_owned();
        let indirect = self.target.indirect();
        let readable = classpath.iter().chain(indirect).chain([&java_home]);
        let sandbox = self.context.containment(self.suite);
        let containment = readable
            .fold(sandbox, Containment::read_only)
            .writable(&work);
        TestEnvironment {
            classpath,
            java_home,
            work,
            containment,
        }
    }

    fn execute(
        &self,
        environment: &TestEnvironment,
        tests: &[&str],
        probe_dir: Option<&Utf8Path>,
    ) -> Result<Vec<TestExecution>, Error> {
        // What `prepare` ran may be all that a test looks at.
        let prepared = probe_dir.map_or(Ok(None), |dir| take_probe_files(dir, "`prepare`"))?;
        let mut executions = Vec::new();
        for test in tests {
            let start = Instant::now();
            let outcome = self.executor.execute(environment, test, self.limit)?;
            let took = start.elapsed();
            let name = format!("the test {test}");
            let mut probe_hits = match probe_dir {
                Some(dir) if outcome == TestOutcome::Passed => take_probe_files(dir, &name)?,
                // A test that was stopped may have left a half-written file.
                Some(dir) => take_probe_files(dir, &name)
                    .or_else(|_| tiltyard_files::empty(dir).map(|()| None))?,
                None => None,
            };
            if let Some(prepared) = &prepared {
                probe_hits.get_or_insert_default().add(prepared);
            }
            let execution = TestExecution {
                outcome,
                took,
                probe_hits,
            };
            let over = self.stop_at_failure && execution.failed();
            executions.push(execution);
            if over {
                break;
            }
        }
        Ok(executions)
    }
}

/// Reads and removes the probe files that the JVMs of one command wrote.
fn take_probe_files(probe_dir: &Utf8Path, name: &str) -> Result<Option<ProbeHits>, Error> {
    let mut all: Option<ProbeHits> = None;
    for entry in walkdir::WalkDir::new(probe_dir).follow_root_links(false) {
        let entry = entry.at(probe_dir)?;
        if !entry.file_type().is_file() {
            continue;
        }
        let mut text = String::new();
        let file = fs::File::open(entry.path()).at(probe_dir)?;
        (file.take(LONGEST_PROBE_FILE).read_to_string(&mut text)).at(probe_dir)?;
        let lists = text.strip_suffix('\n').and_then(|it| it.split_once('\t'));
        let Some((coverage, reached)) = lists else {
            return Err(Error::Measuring(format!(
                "a JVM of {name} was halted or killed before it could say what it \
                 covered; let it end by itself or by System.exit"
            )));
        };
        (all.get_or_insert_default()).add(&ProbeHits::parse(coverage, reached)?);
    }
    tiltyard_files::empty(probe_dir)?;
    Ok(all)
}

/// How a test fared, and why unless it passed.
pub(super) fn status_of(outcome: TestOutcome, limit: Duration) -> (TestStatus, String) {
    match outcome {
        TestOutcome::Passed => (TestStatus::Passes, String::new()),
        TestOutcome::Failed(how) => (TestStatus::Fails, how),
        TestOutcome::TimedOut => (
            TestStatus::Fails,
            format!("it had not ended after {limit:?}"),
        ),
        TestOutcome::Uncertain => (TestStatus::Undecided, "it gave no verdict".into()),
        TestOutcome::Error(how) => (TestStatus::Undecided, format!("it was not executed: {how}")),
    }
}

/// Runs stable tests without a mutant. A failure is [`Error::Unstable`].
pub(super) fn passing(
    base: Batch<'_>,
    tests: &[&str],
    version: ClassVersion,
) -> Result<Vec<TestExecution>, Error> {
    let executions = base.on(version).run(tests)?;
    let named = tests.iter().zip(&executions);
    let failed = named.filter(|(_, execution)| execution.outcome != TestOutcome::Passed);
    let broken = Vec::from_iter(failed.map(|(&test, execution)| BrokenTest {
        test: test.into(),
        reason: status_of(execution.outcome.clone(), base.limit).1,
    }));
    // If none passes, it is more likely that the driver cannot run our copies.
    match &broken[..] {
        [] => Ok(executions),
        [first, ..] if broken.len() == tests.len() && tests.len() > 1 => {
            Err(Error::Measuring(format!(
                "no stable test passes on an unmutated copy of the class; {}: {}",
                first.test, first.reason
            )))
        }
        _ => Err(unstable::error(broken, "on an unmutated copy of the class")),
    }
}

/// Fails if tests pass and set no probe: they may be running the class from a class path of their
/// own.
pub(super) fn check_class_ran(executions: &[TestExecution]) -> Result<(), Error> {
    let has_passed = |it: &TestExecution| it.outcome == TestOutcome::Passed;
    if executions.iter().any(has_passed) && executions.iter().all(|it| it.probe_hits.is_none()) {
        return Err(Error::Measuring(
            "no test runs the class under test from the class path that `execute` is given".into(),
        ));
    }
    Ok(())
}

pub(super) fn probe(
    base: Batch<'_>,
    tests: &[&str],
    version: ClassVersion,
) -> Result<Vec<ProbeHits>, Error> {
    let executions = passing(base, tests, version)?;
    check_class_ran(&executions)?;
    let hits_by_test = executions.into_iter().map(|it| it.probe_hits);
    Ok(hits_by_test.map(Option::unwrap_or_default).collect())
}
