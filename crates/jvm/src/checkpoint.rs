//! The stages that a failed measurement had finished, kept for the next attempt.

use std::fs;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tiltyard_files::At;

use crate::trial::{self, Test};
use crate::{
    BrokenTest, Compilation, Coverage, Error, Jdk, Measurement, Measurer, Stability, Suite, Target,
    digest,
};

const FORMAT: u32 = 1;
const RECORD: &str = "stages.json";

pub(crate) struct Checkpoint<'a> {
    pub(crate) measurer: &'a Measurer,
    pub(crate) jdk: &'a Jdk,
    pub(crate) target: &'a Target,
    pub(crate) suite: &'a Suite,
    /// Where the compiled tests are while they run.
    pub(crate) classes: &'a Utf8Path,
}

#[derive(Serialize, Deserialize)]
struct Stages {
    format: u32,
    /// Of all that the stages depend on, and of the compiled tests.
    key: String,
    tests: Vec<Test>,
    compilation: Option<Compilation>,
    stability: Option<Stability>,
    coverage: Option<Coverage>,
    faults: Option<Vec<BrokenTest>>,
}

impl Checkpoint<'_> {
    pub(crate) fn save(&self, out: &Measurement, tests: Vec<Test>) -> Result<(), Error> {
        let Some(dir) = &self.suite.checkpoint else {
            return Ok(());
        };
        let classes = dir.join("classes");
        fs::create_dir_all(&classes).at(dir)?;
        tiltyard_files::empty(&classes)?;
        tiltyard_files::copy(self.classes, &classes)?;
        let stages = Stages {
            format: FORMAT,
            key: self.key(&classes)?,
            tests,
            compilation: out.compilation.clone(),
            stability: out.stability.clone(),
            coverage: out.coverage.clone(),
            faults: out.faults.clone(),
        };
        // Half a file does not parse, and so counts as none.
        Ok(fs::write(dir.join(RECORD), json!(stages).to_string()).at(dir)?)
    }

    /// Fills `out` and the folder of classes, and returns the tests, unless anything has changed.
    pub(crate) fn restore(&self, out: &mut Measurement) -> Option<Vec<Test>> {
        let dir = self.suite.checkpoint.as_ref()?;
        let mut stages: Stages = serde_json::from_slice(&fs::read(dir.join(RECORD)).ok()?).ok()?;
        if stages.format != FORMAT || stages.key != self.key(&dir.join("classes")).ok()? {
            return None;
        }
        tiltyard_files::copy(&dir.join("classes"), self.classes).ok()?;
        (out.compilation, out.stability) = (stages.compilation, stages.stability);
        (out.coverage, out.faults) = (stages.coverage, stages.faults);
        trial::number(&mut stages.tests);
        Some(stages.tests)
    }

    fn key(&self, classes: &Utf8Path) -> Result<String, Error> {
        let digests = self.measurer.digests();
        let faulty = self
            .target
            .subject
            .faulty
            .iter()
            .map(|entry| digests.of(entry, true));
        let inputs = json!([
            self.target.key,
            faulty.collect::<Result<Vec<_>, _>>()?,
            self.suite.digest(digests)?,
            digests.of(classes, false)?,
            self.measurer.settings(),
            self.jdk,
        ]);
        Ok(digest::of_bytes(inputs.to_string()))
    }
}
