//! One batch of a driver's tests on one version of the subject.

use std::fs;
use std::io::Read;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;

use super::{TestEnvironment, TestExecutor, TestOutcome};
use crate::target::Version;
use crate::trace::Footprint;
use crate::{Error, Measurer, Suite, Target};

/// Where `Notes.java` looks for our request.
const REQUEST: &str = "org/jacoco/tiltyard/notes.txt";
/// Far more than the probes of any class take.
const LONGEST_NOTE: u64 = 16 << 20;

/// Where nothing stops a `prepare` from putting its mutant in the tool's folder, batches take turns.
static TURN: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub(super) measurer: &'a Measurer,
    pub(super) target: &'a Target,
    pub(super) suite: &'a Suite,
    pub(super) executor: &'a dyn TestExecutor,
    pub(super) version: Version,
    /// Entries that go before the subject's.
    pub(super) first: &'a [Utf8PathBuf],
    /// For each test.
    pub(super) limit: Duration,
    pub(super) stop_at_failure: bool,
}

pub(super) struct Execution {
    pub(super) outcome: TestOutcome,
    pub(super) took: Duration,
    /// `None` if it ran no code with probes.
    pub(super) footprint: Option<Footprint>,
}

impl Execution {
    pub(super) fn failed(&self) -> bool {
        matches!(self.outcome, TestOutcome::Failed(_) | TestOutcome::TimedOut)
    }
}

impl Batch<'_> {
    /// One execution for each test, or for those up to the first that fails.
    pub(super) fn run(&self, tests: &[&str]) -> Result<Vec<Execution>, Error> {
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let scratch = self.measurer.scratch()?;
        let [slot, work] = ["slot", "work"].map(|name| scratch.path().join(name));
        let notes = matches!(self.version, Version::Coverage | Version::Reach)
            .then(|| work.join(".tiltyard-probes"));
        for dir in [&slot, notes.as_ref().unwrap_or(&work)] {
            fs::create_dir_all(dir).at(dir)?;
        }
        self.target.install(self.measurer, self.version, &slot)?;
        if let Some(notes) = &notes {
            let (file, mutants) = (slot.join(REQUEST), self.target.mutants().len());
            fs::create_dir_all(file.with_file_name("")).at(&file)?;
            fs::write(&file, format!("{mutants}\n{notes}\n")).at(&file)?;
        }
        let build = self.build(slot, work);
        let alone = || TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let _turn = (!self.measurer.confines_writes()).then(alone);
        let executions = (self.executor.prepare(&build))
            .and_then(|()| self.execute(&build, tests, notes.as_deref()));
        let restored = self.executor.restore(&build);
        executions.and_then(|all| restored.map(|()| all))
    }

    fn build(&self, slot: Utf8PathBuf, work: Utf8PathBuf) -> TestEnvironment {
        let classpath = [
            &[slot],
            self.first,
            &self.target.subject.classpath,
            &self.suite.classpath,
            &[self.measurer.toolkit().runner()],
        ]
        .concat();
        let java_home = self.measurer.jdk().home().to_owned();
        let referred = crate::referred(&self.target.subject.classpath);
        let containment = (classpath.iter().chain(&referred).chain([&java_home]))
            .fold(self.measurer.containment(self.suite), |all, entry| {
                all.read_only(entry)
            })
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
        build: &TestEnvironment,
        tests: &[&str],
        notes: Option<&Utf8Path>,
    ) -> Result<Vec<Execution>, Error> {
        // What `prepare` ran may be all that a test looks at.
        let prepared = notes
            .map(|notes| take_notes(notes, "`prepare`"))
            .transpose()?
            .flatten();
        let mut executions = Vec::new();
        for test in tests {
            let start = Instant::now();
            let outcome = self.executor.execute(build, test, self.limit)?;
            let took = start.elapsed();
            let name = format!("the test {test}");
            let mut footprint = match notes {
                Some(notes) if outcome == TestOutcome::Passed => take_notes(notes, &name)?,
                // A test that was stopped may have left half a note.
                Some(notes) => take_notes(notes, &name)
                    .or_else(|_| tiltyard_files::empty(notes).map(|()| None))?,
                None => None,
            };
            if let Some(prepared) = &prepared {
                footprint.get_or_insert_default().add(prepared);
            }
            let execution = Execution {
                outcome,
                took,
                footprint,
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

/// What the JVMs of one command wrote.
fn take_notes(notes: &Utf8Path, name: &str) -> Result<Option<Footprint>, Error> {
    let mut all: Option<Footprint> = None;
    for entry in walkdir::WalkDir::new(notes).follow_root_links(false) {
        let entry = entry.at(notes)?;
        if !entry.file_type().is_file() {
            continue;
        }
        let mut note = String::new();
        let file = fs::File::open(entry.path()).at(notes)?;
        (file.take(LONGEST_NOTE).read_to_string(&mut note)).at(notes)?;
        let lists = note.strip_suffix('\n').and_then(|it| it.split_once('\t'));
        let Some((coverage, reached)) = lists else {
            return Err(Error::Measuring(format!(
                "a JVM of {name} was halted or killed before it could say what it \
                 covered; let it end by itself or by System.exit"
            )));
        };
        (all.get_or_insert_default()).add(&Footprint::parse(coverage, reached)?);
    }
    tiltyard_files::empty(notes)?;
    Ok(all)
}
