//! `measurement.json`: what `tiltyard measure` found. A run's `metrics/` can be read in the same shape.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use tiltyard_files::{self as files, At, Error};

use crate::Generation;
use crate::metrics::{
    Compilation, Counters, Coverage, Details, Metrics, MutationSite, Settings, Stability, Verdict,
    read_mutants,
};

/// The name of the file.
pub const MEASUREMENT: &str = "measurement.json";
const FORMAT: u32 = 1;

/// The record.
#[derive(Debug, Serialize, Deserialize)]
pub struct MeasuredProject {
    format: u32,
    /// The choices that can change a measurement.
    pub settings: Settings,
    /// The versions of the JDK, of Tiltyard's rules and of its libraries.
    pub versions: BTreeMap<String, String>,
    /// One for each module that has tests.
    pub suites: Vec<MeasuredSuite>,
    /// The modules that have classes and no tests.
    pub untested: Vec<String>,
}

/// One suite, with the classes that it was measured against.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MeasuredSuite {
    /// The name of its module.
    pub module: String,
    /// What it was measured from.
    pub inputs: SuiteInputs,
    /// What compiled.
    pub compilation: Compilation,
    /// Which tests are broken.
    pub stability: Stability,
    /// In the order of their names.
    pub classes: Vec<MeasuredClass>,
    /// Why the engine gave up a shortcut, and how often.
    pub fallbacks: BTreeMap<String, usize>,
    /// Wall time by stage.
    pub stage_ms: BTreeMap<String, u64>,
}

/// Hashes by which the next call tells what has changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuiteInputs {
    /// Of all that is not a test's source: classes, libraries, resources, settings and versions.
    pub surroundings: String,
    /// Of the names of the classes that were asked for.
    pub classes: String,
    /// For each top-level type of the suite, of its file and of the files that this names.
    pub tests: BTreeMap<String, String>,
    /// Of all the suite's files.
    pub suite: String,
}

/// One class, with those that are nested in it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MeasuredClass {
    /// Its binary name.
    pub class: String,
    /// The folder of sources that has its package, if any is known.
    pub src: Option<Utf8PathBuf>,
    /// What the stable tests cover.
    pub coverage: Coverage,
    /// Release 0.1.0 did not record them.
    pub counters: Option<Counters>,
    /// `None` if they were not measured.
    pub mutants: Option<Vec<MeasuredMutant>>,
}

/// One mutant, and what became of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MeasuredMutant {
    /// Its number among all those of its class.
    pub id: usize,
    /// The method that it is in; in a nested class, as in `$Inner.run`.
    pub method: String,
    /// Its source line, or 0 without debug information.
    pub line: u32,
    /// PIT's name for the operator.
    pub operator: String,
    /// PIT's account of the change.
    pub description: String,
    /// Release 0.1.0 did not record it.
    pub site: Option<MutationSite>,
    /// What the tests did to it.
    pub verdict: Verdict,
    /// The test that killed it.
    pub killed_by: Option<String>,
}

/// The tests of a suite, by what became of them.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct TestCounts {
    /// All that are declared.
    pub tests: usize,
    /// Those that compile, after any repairs.
    pub compiled: usize,
    /// Those that pass every time.
    pub passed: usize,
    /// Those that fail every time.
    pub failing: usize,
    /// Those that pass in some runs and fail in others.
    pub flaky: usize,
}

/// The mutants of a class, by their verdicts.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct MutantCounts {
    /// Those that count as killed.
    pub killed: usize,
    /// Those that a test reaches, the killed ones included.
    pub covered: usize,
    /// All.
    pub total: usize,
}

impl MeasuredProject {
    /// A record without suites.
    pub fn new(settings: Settings, versions: BTreeMap<String, String>) -> Self {
        Self {
            format: FORMAT,
            settings,
            versions,
            suites: Vec::new(),
            untested: Vec::new(),
        }
    }

    /// The record in the folder `out`, if it has one.
    pub fn read(out: &Utf8Path) -> Result<Option<Self>, Error> {
        files::read_record(
            &out.join(MEASUREMENT),
            FORMAT,
            "remove it, or name another --out",
        )
    }

    /// Writes it into `out`.
    pub fn write(&self, out: &Utf8Path) -> Result<(), Error> {
        let path = out.join(MEASUREMENT);
        files::write(&path, serde_json::to_vec(self).at(&path)?)
    }

    /// The classes of all its suites.
    pub fn classes(&self) -> impl Iterator<Item = &MeasuredClass> {
        self.suites.iter().flat_map(|suite| &suite.classes)
    }
}

impl TestCounts {
    /// From the first two stages of a measurement.
    pub fn of(compilation: &Compilation, stability: &Stability) -> Self {
        let compiled = compilation.compiled_tests().unwrap_or_default();
        let broken = stability.broken.len();
        let flaky = stability.flaky.as_ref().map_or(0, Vec::len);
        Self {
            tests: compilation.tests,
            compiled,
            passed: compiled.saturating_sub(broken),
            failing: broken.saturating_sub(flaky),
            flaky,
        }
    }
}

impl MutantCounts {
    /// Counts some mutants.
    pub fn of<'a>(mutants: impl IntoIterator<Item = &'a MeasuredMutant>) -> Self {
        let mut counts = Self::default();
        for mutant in mutants {
            counts.killed += usize::from(mutant.verdict.is_killed());
            counts.covered += usize::from(mutant.verdict != Verdict::Uncovered);
            counts.total += 1;
        }
        counts
    }
}

impl MeasuredClass {
    /// The class of the run in the folder `run`. `None` unless Tiltyard has measured its coverage.
    pub fn of_run(run: &Utf8Path) -> Result<Option<Self>, Error> {
        let Some(Metrics {
            coverage: Some(coverage),
            settings,
            ..
        }) = Metrics::read(run)?
        else {
            return Ok(None);
        };
        let details = Details::read(run)?.unwrap_or(Details::new(None, Vec::new()));
        let mut sites = details.mutants.into_iter();
        let mutants = read_mutants(run)?.into_iter().map(|row| {
            Some(MeasuredMutant {
                id: row.id,
                method: row.method,
                line: row.line,
                operator: row.operator,
                description: row.description,
                site: sites.next(),
                verdict: row.verdict?,
                killed_by: Some(row.killed_by).filter(|test| !test.is_empty()),
            })
        });
        Ok(Some(Self {
            class: crate::metrics::read_class_and_time(run)?.0,
            src: Generation::read(run)?.and_then(|record| record.src),
            mutants: mutants
                .collect::<Option<_>>()
                .filter(|_| !settings.skip_mutation),
            counters: details.counters,
            coverage,
        }))
    }

    /// The path of its source file below a folder of sources.
    pub fn source_file(&self) -> String {
        let outer = self.class.split('$').next().unwrap_or_default();
        let usual = Utf8PathBuf::from(format!("{}.java", outer.replace('.', "/")));
        let recorded = self
            .counters
            .as_ref()
            .and_then(|it| it.source_file.as_ref());
        // The name comes from a class file, and must not lead to another folder.
        match recorded.filter(|name| !name.contains('/')) {
            Some(name) => usual.with_file_name(name).into(),
            None => usual.into(),
        }
    }
}
