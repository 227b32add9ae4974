//! The lines that a suite runs in one go, whether its tests pass or not.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use serde_json::json;

use crate::compile::compile;
use crate::suite::Sources;
use crate::surroundings::Surroundings;
use crate::trace::Footprint;
use crate::trial::Trial;
use crate::{
    BrokenTest, ClassUnderTest, Compilation, Coverage, Error, Measurer, Suite, Target, foreign,
    reference,
};

/// What [`Measurer::cover`] watches, and how it runs the tests.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CoverageRequest {
    /// What the tests are about. It comes before the tests' own classes on the class path.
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
    /// Of these classes of a subject, in one JVM.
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
#[non_exhaustive]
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
    pub fn cover(&self, watch: &CoverageRequest, suite: &Suite) -> Result<CoverageResult, Error> {
        // `Count.java` cuts the first class's name off the others.
        let mut files = watch.files.clone();
        files
            .iter_mut()
            .for_each(|file| file.sort_by_key(String::len));
        let target = Target::watching(self, &watch.subject, &files.concat())?;
        let run = || match &suite.executor {
            Some(executor) => foreign::cover(self, &target, suite, &**executor, watch.dry),
            None => self.cover_junit(watch, &target, suite),
        };
        let (compilation, (failures, footprint)) = self.undisturbed(&target, suite, run)??;
        let mut probes: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &[class, probe] in footprint.probes().as_chunks().0 {
            probes.entry(class).or_default().push(probe);
        }
        let (originals, mut first) = (target.originals(), 0);
        let count = |file: &Vec<String>| {
            let own = first..first + file.len();
            let set = probes.range(own.clone()).flat_map(|(class, probes)| {
                probes.iter().flat_map(|&probe| [*class - own.start, probe])
            });
            let request =
                json!({ "classes": originals[own.clone()], "probes": Vec::from_iter(set) });
            first = own.end;
            self.analyse("count", &request)
        };
        Ok(CoverageResult {
            compilation,
            failures,
            files: files.iter().map(count).collect::<Result<_, _>>()?,
        })
    }

    fn cover_junit(
        &self,
        watch: &CoverageRequest,
        target: &Target,
        suite: &Suite,
    ) -> Result<(Compilation, (Vec<BrokenTest>, Footprint)), Error> {
        let sources = Sources::read(suite)?;
        let around = Surroundings::of(self, target, suite, &sources)?;
        let out = self.scratch()?;
        let class = &watch.subject.class;
        let (compilation, tests) = compile(self, &around, &sources, class, out.path())?;
        let own = [
            around.subject,
            vec![out.path().to_owned()],
            around.resources,
        ]
        .concat();
        let libraries = [&around.libraries, watch.natives.as_slice()].concat();
        let mut trial = Trial::new(self, around.jdk, target, suite, &own, &libraries)?;
        trial.frameworks = sources.frameworks();
        trial.options.push("-Dtiltyard.tell=true".into());
        let natives = watch.natives.iter();
        (trial.options).extend(natives.map(|dir| format!("-Djava.library.path={dir}")));
        let tests = if watch.dry { &[] } else { &tests[..] };
        Ok((compilation, reference::cover(&trial, tests, watch.fork)?))
    }
}
