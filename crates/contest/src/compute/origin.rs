//! What is known of a run's generation, whether Tiltyard or JUGE made it.

use std::fs::File;
use std::io::Read;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::Tool;
use tiltyard_driver::layout::GIVEN;
use tiltyard_files::At;
use tiltyard_jvm::Suite;
use tiltyard_scoring::Row;

use crate::Error;
use crate::benchmarks::Benchmark;
use crate::generate::Generation;
use crate::results::{Run, TESTS, WRITTEN};

pub(crate) const JUGES_DUMMY: &str = "SBSTDummyForCoverageAndMutationCalculation.java";
const LONGEST_TIMING: u64 = 4096;

pub(crate) struct Origin {
    class: String,
    preparation_ms: Option<i64>,
    generation_ms: Option<i64>,
    record: Option<Generation>,
    /// If it has a record.
    suite: Option<Suite>,
    /// For a dynamic tool, whose tests it started from, and those tests.
    pub(super) given: Option<(String, Suite)>,
}

/// Finds a tool by its name, to run tests that are not JUnit's.
pub(crate) type Executors<'a> = &'a dyn Fn(&str) -> Result<Option<Tool>, Error>;

impl Origin {
    pub(crate) fn of(
        run: &Run,
        benchmark: &Benchmark,
        executors: Executors<'_>,
    ) -> Result<Self, Error> {
        let record = Generation::read(&run.dir)?;
        let [preparation_ms, generation_ms] = match &record {
            Some(record) if record.class != benchmark.class => {
                let id = &benchmark.id;
                let listed = &benchmark.class;
                let problem = format!(
                    "its tests are for {}, but the list's {id} is {listed}; use the list that it was made with",
                    record.class
                );
                return Err(Error::input(&run.dir, problem));
            }
            Some(record) => [Some(record.preparation_ms), Some(record.generation_ms)],
            None => timing(&run.dir.join(TESTS).join("timing.txt"))?,
        };
        let suite = |record: &Generation, dir: &Utf8Path| -> Result<Suite, Error> {
            let tool = record.executed_by.as_deref().map(executors).transpose()?;
            Ok(record.suite(dir, &benchmark.for_tool(), tool.flatten().as_ref())?)
        };
        let given = record.as_ref().and_then(|record| record.given.as_ref()).map(|given| {
            let dir = run.dir.join(GIVEN);
            let lost = || Error::input(&dir, "the tests that the run was given are gone; restore them, or make the run again");
            let record = Generation::read(&dir)?.ok_or_else(lost)?;
            suite(&record, &dir).map(|suite| (given.from.clone(), suite))
        });
        Ok(Self {
            given: given.transpose()?,
            suite: record
                .as_ref()
                .map(|record| suite(record, &run.dir))
                .transpose()?,
            class: benchmark.class.clone(),
            preparation_ms,
            generation_ms,
            record,
        })
    }

    pub(super) fn is_juges(&self) -> bool {
        self.record.is_none()
    }

    /// `asked` is the class path that the tool names today, for a run without a record of its own.
    pub(crate) fn suite(&self, run: &Run, asked: &[Utf8PathBuf]) -> Suite {
        if let Some(suite) = &self.suite {
            return suite.clone();
        }
        // JUGE keeps links as the tool left them.
        let linked = run.dir.join("temp").is_symlink();
        let mut suite = Suite::new(run.dir.join(if linked { "temp" } else { TESTS }));
        suite.classpath = asked.to_vec();
        suite.ignored = vec![JUGES_DUMMY.into()];
        suite.files = Some(run.dir.join(WRITTEN)).filter(|dir| dir.is_dir());
        suite
    }

    pub(super) fn row(&self, mut row: Row) -> Row {
        row.class = Some(self.class.as_str().into());
        row.preparation_time = self.preparation_ms;
        row.generation_time = self.generation_ms;
        row.ending = self
            .record
            .as_ref()
            .map(|record| record.ending.name().into());
        row.node = self
            .record
            .as_ref()
            .map(|record| record.node.as_str().into());
        let processor = self.record.as_ref().and_then(|it| it.cpu.as_deref());
        row.processor = processor.map(Into::into);
        row
    }
}

/// JUGE's preparation and generation times; those that it did not write are not measured.
pub(crate) fn timing(path: &Utf8Path) -> Result<[Option<i64>; 2], Error> {
    let mut bytes = Vec::new();
    if path.symlink_metadata().is_ok_and(|about| about.is_file()) {
        File::open(path)
            .and_then(|file| file.take(LONGEST_TIMING).read_to_end(&mut bytes))
            .at(path)?;
    }
    let mut times = [None; 2];
    for (number, line) in (1..).zip(encoding_rs::UTF_8.decode(&bytes).0.lines()) {
        let (key, value) = line.split_once('=').unwrap_or_default();
        if let Some(which) = ["prepTime", "genTime"]
            .iter()
            .position(|name| name.eq_ignore_ascii_case(key.trim()))
        {
            let problem = || {
                format!(
                    "line {number}: `{}` is not a time; write whole milliseconds",
                    value.trim().escape_debug()
                )
            };
            let time = value.trim().parse().ok().filter(|&time: &i64| time >= 0);
            times[which] = Some(time.ok_or_else(|| Error::input(path, problem()))?);
        }
    }
    Ok(times)
}

#[cfg(test)]
mod tests {
    fn timing(text: &str) -> Result<[Option<i64>; 2], String> {
        let dir = camino_tempfile::tempdir().unwrap();
        let path = dir.path().join("timing.txt");
        std::fs::write(&path, text).unwrap();
        super::timing(&path).map_err(|error| error.to_string())
    }

    #[test]
    fn juges_times_are_read_as_people_save_them() {
        assert_eq!(
            timing("\u{feff}genTime = 600\r\n\r\nPREPTIME=7"),
            Ok([Some(7), Some(600)])
        );
        assert_eq!(timing("prepTime=7\n"), Ok([Some(7), None]));
        assert!(
            timing("\ngenTime=soon")
                .unwrap_err()
                .contains("line 2: `soon` is not a time")
        );
    }
}
