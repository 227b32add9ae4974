//! A run that is to be measured, with what is known of its generation, whether Tiltyard or JUGE made it.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::{DrivenTool, Subject, suite_of};
use tiltyard_jvm::Suite;
use tiltyard_results::layout::{GIVEN, JUGE_DUMMY_TEST, TESTS, WRITTEN};
use tiltyard_results::metrics::FaultRecord;
use tiltyard_results::{Generation, JugeTiming, RunDir};
use tiltyard_scoring::Row;
use tiltyard_subjects::Benchmark;

use crate::Error;

/// A run with its tests, as they are to be measured.
pub struct GeneratedRun {
    pub(crate) run: RunDir,
    /// Its own tests.
    pub suite: Suite,
    /// For a dynamic tool, whose tests it started from, and those tests.
    pub(super) given: Option<(String, Suite)>,
    /// That of its benchmark.
    pub(super) fault: Option<FaultRecord>,
    class: String,
    timing: JugeTiming,
    /// `None` if JUGE made the run.
    record: Option<Generation>,
}

impl GeneratedRun {
    /// `find_tool` gives the tool of a name, if the run's tests need its driver to run them.
    pub fn read(
        run: RunDir,
        benchmark: &Benchmark,
        find_tool: &mut dyn FnMut(&str) -> Result<Option<DrivenTool>, Error>,
    ) -> Result<Self, Error> {
        let class = benchmark.class.clone();
        let fault = benchmark.fault.as_ref().map(|fault| fault.record.clone());
        let Some(record) = Generation::read(&run.dir)? else {
            return Ok(Self {
                suite: juge_suite(&run.dir),
                timing: JugeTiming::read(&run.dir.join(TESTS))?,
                given: None,
                record: None,
                fault,
                class,
                run,
            });
        };
        if record.class != class {
            let problem = format!(
                "its tests are for {}, but the list's {} is {class}; use the list that it was made with",
                record.class, benchmark.id
            );
            return Err(Error::input(&run.dir, problem));
        }
        let mut suite = |record: &Generation, dir: &Utf8Path| -> Result<Suite, Error> {
            let name = record.executed_by.as_deref();
            let tool = name.map(&mut *find_tool).transpose()?.flatten();
            let subject = Subject::as_measured(benchmark);
            Ok(suite_of(record, dir, &subject, tool.as_ref())?)
        };
        let mut given = None;
        if let Some(source) = &record.given {
            let dir = run.dir.join(GIVEN);
            let problem =
                "the tests that the run was given are gone; restore them, or make the run again";
            let record = Generation::read(&dir)?.ok_or_else(|| Error::input(&dir, problem))?;
            given = Some((source.from.clone(), suite(&record, &dir)?));
        }
        Ok(Self {
            suite: suite(&record, &run.dir)?,
            timing: JugeTiming {
                preparation_ms: Some(record.preparation_ms),
                generation_ms: Some(record.generation_ms),
            },
            record: Some(record),
            given,
            fault,
            class,
            run,
        })
    }

    /// Whether JUGE made it. Its suite then lacks the class path that the tool names.
    pub(super) fn is_from_juge(&self) -> bool {
        self.record.is_none()
    }

    /// Fills in the columns of its row that generation decides.
    pub(super) fn fill(&self, mut row: Row) -> Row {
        row.class = Some(self.class.as_str().into());
        row.preparation_time = self.timing.preparation_ms;
        row.generation_time = self.timing.generation_ms;
        if let Some(record) = &self.record {
            row.ending = Some(record.ending.name().into());
            row.node = Some(record.node.as_str().into());
            row.processor = record.cpu.as_deref().map(Into::into);
        }
        row
    }
}

fn juge_suite(run: &Utf8Path) -> Suite {
    // JUGE keeps links as the tool left them. A suite whose folder is itself a link is empty.
    let is_linked = run.join("temp").is_symlink();
    let mut suite = Suite::new(run.join(if is_linked { "temp" } else { TESTS }));
    suite.ignored = vec![JUGE_DUMMY_TEST.into()];
    suite.files = Some(run.join(WRITTEN)).filter(|dir: &Utf8PathBuf| dir.is_dir());
    suite
}
