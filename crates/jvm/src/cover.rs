//! Coverage alone: the lines that one run of a suite covers, whether its tests pass or not.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use serde_json::json;

use crate::compile::compile;
use crate::external::{self, Batch};
use crate::probe_hits::ProbeHits;
use crate::setup::TestSetup;
use crate::suite_build::SuiteBuild;
use crate::{
    BrokenTest, ClassUnderTest, Compilation, Coverage, Error, Measurer, Suite, Target, reference,
};

/// The classes whose coverage [`Measurer::cover`] counts, and how it runs the tests.
#[derive(Debug, Clone)]
pub struct CoverageRequest {
    /// Its class path comes before the tests' own classes.
    pub subject: ClassUnderTest,
    /// The classes to count, as a list for each source file.
    pub files: Vec<Vec<String>>,
    /// A folder of native libraries. Each JVM gets a copy, since the code may write beside them.
    pub natives: Option<Utf8PathBuf>,
    /// Whether each test gets a JVM of its own.
    pub fork: bool,
    /// Whether the tests are only counted.
    pub dry: bool,
}

impl CoverageRequest {
    /// A request to count these classes, with all tests in one JVM.
    pub fn new(subject: ClassUnderTest, files: Vec<Vec<String>>) -> Self {
        Self {
            subject,
            files,
            natives: None,
            fork: false,
            dry: false,
        }
    }
}

/// What one run of a suite showed.
#[derive(Debug, Clone)]
pub struct CoverageResult {
    /// What compiled.
    pub compilation: Compilation,
    /// The tests that failed, hung or ended the JVM. What they ran counts too.
    pub failures: Vec<BrokenTest>,
    /// For each of [`CoverageRequest::files`].
    pub files: Vec<LinesRun>,
}

/// The lines of one file that JaCoCo counts, in order.
#[derive(Debug, Clone)]
pub struct LinesRun {
    /// Those that began to run, even if they then threw or never ended.
    pub covered: Vec<u32>,
    /// The others.
    pub missed: Vec<u32>,
}

impl Measurer {
    /// Runs each test once. After one that hangs or ends the JVM, the rest go on in a new one.
    pub fn cover(&self, request: &CoverageRequest, suite: &Suite) -> Result<CoverageResult, Error> {
        // The outermost class must come first, since the others are named relative to it.
        let mut files = request.files.clone();
        for file in &mut files {
            file.sort_by_key(String::len);
        }
        let context = &self.context;
        let target = Target::for_coverage(context, &request.subject, &files.concat())?;
        let run = || match Batch::of(context, &target, suite) {
            Some(batch) => external::cover(batch, request.dry),
            None => cover_junit(request, &SuiteBuild::new(context, &target, suite)?),
        };
        let (compilation, failures, probe_hits) =
            self.with_unchanged_classes(&target, suite, run)??;
        let originals = target.originals();
        let mut counts = Vec::new();
        let mut first = 0;
        for file in &files {
            let own = first..first + file.len();
            let probes = probe_hits.probes_of(own.clone());
            let to_count = json!({ "classes": originals[own.clone()], "probes": probes });
            let counted: Coverage = context.analyse("count", &to_count)?;
            // See Instrument.java for the numbers under which lines report.
            let line_probes = [own.start + originals.len(), 0]..[own.end + originals.len(), 0];
            let begun = probe_hits.coverage.range(line_probes);
            let begun = BTreeSet::from_iter(begun.map(|&[_, line]| line as u32));
            let mut missed = counted.missed_lines;
            let mut covered = counted.covered_lines;
            covered.extend(missed.extract_if(.., |line| begun.contains(line)));
            covered.sort();
            counts.push(LinesRun { covered, missed });
            first += file.len();
        }
        Ok(CoverageResult {
            compilation,
            failures,
            files: counts,
        })
    }
}

fn cover_junit<'a>(
    request: &'a CoverageRequest,
    build: &SuiteBuild<'a>,
) -> Result<(Compilation, Vec<BrokenTest>, ProbeHits), Error> {
    let (compilation, tests) = compile(build)?;
    let class_path = &build.class_path;
    let classes = [build.classes.path().to_owned()];
    let own = [&class_path.subject[..], &classes, &class_path.resources].concat();
    let mut setup = TestSetup::on_class_path(build, &own, &class_path.libraries)?;
    setup.natives = request.natives.as_deref();
    setup.options.push("-Dtiltyard.reportCoverage=true".into());
    let tests = if request.dry { &[] } else { &tests[..] };
    let (failures, probe_hits) = reference::cover(&setup, tests, request.fork)?;
    Ok((compilation, failures, probe_hits))
}
