//! Coverage alone: the lines that one run of a suite covers, whether its tests pass or not.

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
    /// A folder of native libraries.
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
    pub files: Vec<Coverage>,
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
            let to_count = json!({ "classes": originals[own], "probes": probes });
            counts.push(context.analyse("count", &to_count)?);
            first += file.len();
        }
        Ok(CoverageResult {
            compilation,
            failures,
            files: counts,
        })
    }
}

fn cover_junit(
    request: &CoverageRequest,
    build: &SuiteBuild<'_>,
) -> Result<(Compilation, Vec<BrokenTest>, ProbeHits), Error> {
    let (compilation, tests) = compile(build)?;
    let class_path = &build.class_path;
    let classes = [build.classes.path().to_owned()];
    let own = [&class_path.subject[..], &classes, &class_path.resources].concat();
    let libraries = [&class_path.libraries, request.natives.as_slice()].concat();
    let mut setup = TestSetup::on_class_path(build, &own, &libraries)?;
    setup.options.push("-Dtiltyard.reportCoverage=true".into());
    let natives = request.natives.iter();
    (setup.options).extend(natives.map(|dir| format!("-Djava.library.path={dir}")));
    let tests = if request.dry { &[] } else { &tests[..] };
    let (failures, probe_hits) = reference::cover(&setup, tests, request.fork)?;
    Ok((compilation, failures, probe_hits))
}
