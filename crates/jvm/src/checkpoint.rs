//! The stages that a failed measurement had finished, kept for the next attempt.

use std::fs;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tiltyard_files::At;
use tiltyard_results::metrics::Counters;

use crate::suite_build::SuiteBuild;
use crate::test_method::{self, TestMethod};
use crate::{BrokenTest, Compilation, Coverage, Error, Measurement, Stability, digest};

const FORMAT: u32 = 1;
const RECORD: &str = "stages.json";

#[derive(Serialize, Deserialize)]
struct SavedStages {
    format: u32,
    /// A hash of the compiled tests and of everything else that the stages depend on.
    key: String,
    tests: Vec<TestMethod>,
    compilation: Option<Compilation>,
    stability: Option<Stability>,
    coverage: Option<Coverage>,
    /// Those of the coverage, which does not store them itself.
    counters: Option<Counters>,
    faults: Option<Vec<BrokenTest>>,
    #[serde(default)]
    incompatible: Vec<BrokenTest>,
}

impl SuiteBuild<'_> {
    pub(crate) fn save_checkpoint(
        &self,
        out: &Measurement,
        tests: Vec<TestMethod>,
    ) -> Result<(), Error> {
        let Some(dir) = &self.suite.checkpoint else {
            return Ok(());
        };
        let classes = dir.join("classes");
        fs::create_dir_all(&classes).at(dir)?;
        tiltyard_files::empty(&classes)?;
        tiltyard_files::copy(self.classes.path(), &classes)?;
        let stages = SavedStages {
            format: FORMAT,
            key: self.key(&classes)?,
            tests,
            compilation: out.compilation.clone(),
            stability: out.stability.clone(),
            coverage: out.coverage.clone(),
            counters: out.coverage.as_ref().map(|it| it.counters.clone()),
            faults: out.faults.clone(),
            incompatible: out.incompatible.clone(),
        };
        // Half a file does not parse, and so counts as none.
        Ok(fs::write(dir.join(RECORD), json!(stages).to_string()).at(dir)?)
    }

    /// Restores the saved stages into `out` and the compiled tests into their folder, and returns
    /// the tests. `None` if there is no checkpoint, or if any input has changed.
    pub(crate) fn restore_checkpoint(&self, out: &mut Measurement) -> Option<Vec<TestMethod>> {
        let dir = self.suite.checkpoint.as_ref()?;
        let mut stages: SavedStages =
            serde_json::from_slice(&fs::read(dir.join(RECORD)).ok()?).ok()?;
        if stages.format != FORMAT || stages.key != self.key(&dir.join("classes")).ok()? {
            return None;
        }
        tiltyard_files::copy(&dir.join("classes"), self.classes.path()).ok()?;
        out.compilation = stages.compilation;
        out.stability = stages.stability;
        let coverage = stages.coverage.zip(stages.counters);
        out.coverage = coverage.map(|(coverage, counters)| Coverage {
            counters,
            ..coverage
        });
        out.faults = stages.faults;
        out.incompatible = stages.incompatible;
        test_method::number(&mut stages.tests);
        Some(stages.tests)
    }

    fn key(&self, classes: &Utf8Path) -> Result<String, Error> {
        let digests = &self.context.digests;
        let subject = &self.target.subject;
        let faulty = subject.faulty.iter();
        let faulty = faulty.map(|entry| digests.of(entry, true));
        let inputs = json!([
            self.target.key,
            faulty.collect::<Result<Vec<_>, _>>()?,
            [subject.is_faulty_whole, subject.is_reproduction],
            subject.time_zone,
            self.suite.digest(digests)?,
            digests.of(classes, false)?,
            self.context.settings,
            self.class_path.jdk,
        ]);
        Ok(digest::of_bytes(inputs.to_string()))
    }
}
