//! The entry point: preparing a class under test, and measuring suites against it.

use std::sync::atomic::Ordering;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use serde_json::json;
use tiltyard_jdk::Jdk;
use tiltyard_supervisor::Layers;

use crate::context::Context;
use crate::external::{self, Batch};
use crate::fast::ParentPool;
use crate::stamp::Stamp;
use crate::suite_build::SuiteBuild;
use crate::target::ClassVersion;
use crate::{
    BrokenTest, ClassUnderTest, CompilerOutput, Error, Measurement, MutantResult, Settings, Suite,
    Target, Toolkit, stages,
};

/// Measures suites, any number at a time. One suite's mutants spread over the idle threads of the
/// rayon pool that it is called in.
pub struct Measurer {
    // Dropped first, since their folders are inside the context's.
    parents: ParentPool,
    pub(crate) context: Context,
}

impl Measurer {
    /// Tests are compiled and run on `jdk`. Without one, they get the default JDK, or a JDK 8 if
    /// they need EvoSuite 1.0.
    pub fn open(toolkit: Toolkit, jdk: Option<Jdk>, settings: Settings) -> Result<Self, Error> {
        Ok(Self {
            parents: ParentPool::default(),
            context: Context::new(toolkit, jdk, settings)?,
        })
    }

    /// Contains the tests with these layers only, and not with those that the environment allows.
    #[must_use]
    pub fn with_layers(mut self, layers: Layers) -> Self {
        self.context.layers = layers;
        self
    }

    /// The settings of every measurement.
    pub fn settings(&self) -> &Settings {
        &self.context.settings
    }

    /// The libraries in use.
    pub fn toolkit(&self) -> &Toolkit {
        &self.context.toolkit
    }

    /// Checks a class under test and makes its mutants, or finds them in the cache.
    pub fn prepare(&self, subject: &ClassUnderTest) -> Result<Target, Error> {
        Target::prepare(&self.context, subject)
    }

    /// Measures a suite as far as it can be. The only error is [`Error::Interrupted`]: any other
    /// failure is in [`Measurement::unmeasured`], beside the stages that were finished.
    pub fn measure(&self, target: &Target, suite: &Suite) -> Result<Measurement, Error> {
        let context = &self.context;
        let blank = || Measurement {
            engine: context.settings.engine,
            containment: Some(context.enforcement(suite)),
            ..Measurement::default()
        };
        let mut measurement = blank();
        let run = || match Batch::of(context, target, suite) {
            Some(batch) => external::measure(batch, &mut measurement),
            None => {
                let build = SuiteBuild::new(context, target, suite)?;
                stages::measure(&build, &self.parents, &mut measurement)
            }
        };
        let checked = self.with_unchanged_classes(target, suite, run);
        let result = checked.unwrap_or_else(|change| {
            // No stage can be trusted, whether it failed or not.
            measurement = blank();
            (suite.checkpoint.iter()).try_for_each(|dir| tiltyard_files::remove(dir))?;
            Err(change)
        });
        match result {
            Ok(()) => {}
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(failure) => measurement.unmeasured = Some(failure.to_string()),
        }
        Ok(measurement)
    }

    /// Like [`Measurer::measure`], from one run of the tests and of each mutant. It is for a tool
    /// that is still writing the suite, and no result is confirmed.
    pub fn preview(&self, target: &Target, suite: &Suite) -> Result<Measurement, Error> {
        let mut measurement = Measurement::default();
        let build = SuiteBuild::new(&self.context, target, suite)?;
        stages::preview(&build, &self.parents, &mut measurement)?;
        Ok(measurement)
    }

    /// Makes every run of tests, now and from now on, end with [`Error::Interrupted`].
    pub fn cancel(&self) {
        self.context.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// The reference engine's results for some mutants, given by their indices in
    /// [`Target::mutants`], for a suite whose broken tests are known. Each mutant is run once.
    pub fn audit(
        &self,
        target: &Target,
        suite: &Suite,
        broken: &[BrokenTest],
        mutants: &[usize],
    ) -> Result<Vec<MutantResult>, Error> {
        let context = &self.context;
        for &mutant in mutants {
            target.check_index(mutant)?;
        }
        let run = || match Batch::of(context, target, suite) {
            Some(batch) => external::audit(batch, broken, mutants),
            None => stages::audit(&SuiteBuild::new(context, target, suite)?, broken, mutants),
        };
        self.with_unchanged_classes(target, suite, run)?
    }

    /// Calls `work`, and fails if any class or jar that it needs was removed or changed meanwhile.
    pub(crate) fn with_unchanged_classes<T>(
        &self,
        target: &Target,
        suite: &Suite,
        work: impl FnOnce() -> T,
    ) -> Result<T, Error> {
        let of_suite = Stamp::of(&suite.classpath);
        let stamps = [&self.context.toolkit.stamp, &target.stamp, &of_suite];
        let check = || stamps.iter().try_for_each(|stamp| stamp.check());
        check()?;
        let done = work();
        check().map(|()| done)
    }

    /// The binary name and the class file of the mutant with this index in [`Target::mutants`].
    pub fn mutated(&self, target: &Target, index: usize) -> Result<(String, Vec<u8>), Error> {
        target.check_index(index)?;
        let mut files = target.files(&self.context, ClassVersion::Mutant(index))?;
        let (class, bytes) = files.swap_remove(0);
        Ok((class.into(), bytes))
    }

    /// A hash of all in a suite that can change its measurement, wherever its files lie.
    pub fn digest(&self, suite: &Suite) -> Result<String, Error> {
        suite.digest(&self.context.digests)
    }

    /// The JDK for tests that need these class path entries of a tool.
    pub fn jdk_for(&self, extra: &[Utf8PathBuf]) -> Result<&Jdk, Error> {
        self.context.jdk_for(extra)
    }

    /// A new temporary folder. If the process is killed, the next measurer removes it.
    pub fn scratch(&self) -> Result<Utf8TempDir, Error> {
        self.context.scratch()
    }

    /// Compiles as many of the files as possible into the folder `out`, which is on the class path
    /// too. The measurer's JDK must know the Java `release`.
    pub fn compile(
        &self,
        files: &[Utf8PathBuf],
        classpath: &[Utf8PathBuf],
        release: u32,
        out: &Utf8Path,
    ) -> Result<CompilerOutput, Error> {
        let jdk = &self.context.jdk;
        let mut options = jdk.release_options(release);
        options.push("-g".into());
        let request =
            json!({ "files": files, "classpath": classpath, "out": out, "options": options });
        self.context.call(jdk, "compile", &request)
    }
}
