//! What the measurements of one step share.

use std::collections::HashMap;
use std::sync::OnceLock;

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tiltyard_files::{At, LockedTempDir};
use tiltyard_supervisor::{Containment, Enforcement, Layers};

use crate::digest::Digests;
use crate::fast::Parents;
use crate::load::Floor;
use crate::service::Services;
use crate::stamp::Stamp;
use crate::target::Version;
use crate::{
    BrokenTest, ClassUnderTest, Error, Jdk, Measurement, MutantResult, Settings, Suite, Target,
    Toolkit, foreign, stages,
};

/// Measures suites, any number at a time. One suite's mutants spread over the idle threads of the
/// rayon pool that it is called in.
pub struct Measurer {
    toolkit: Toolkit,
    jdk: Jdk,
    /// Looked for on first need, and only if the user named no JDK.
    jdk8: OnceLock<Option<Jdk>>,
    settings: Settings,
    layers: Layers,
    services: Services,
    digests: Digests,
    floor: Floor,
    // Before the folder that theirs are in.
    parents: Parents,
    scratch: LockedTempDir,
}

impl Measurer {
    /// Tests are compiled and run on `jdk`. Without one, they get the default JDK, or a JDK 8 if
    /// they need EvoSuite 1.0.
    pub fn open(toolkit: Toolkit, jdk: Option<Jdk>, settings: Settings) -> Result<Self, Error> {
        let layers = Layers::from_env()?;
        layers.require_protection()?;
        Ok(Self {
            toolkit,
            jdk8: if jdk.is_some() {
                OnceLock::from(None)
            } else {
                OnceLock::new()
            },
            jdk: jdk.map_or_else(|| Jdk::choose(None), Ok)?,
            settings,
            layers,
            services: Services::default(),
            digests: Digests::default(),
            floor: Floor::default(),
            parents: Parents::default(),
            scratch: crate::scratch::new()?,
        })
    }

    /// Contains the tests with these layers only, and not with those that the environment allows.
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// The settings of every measurement.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The libraries in use.
    pub fn toolkit(&self) -> &Toolkit {
        &self.toolkit
    }

    /// Checks a subject and makes its mutants, or finds them in the cache.
    pub fn prepare(&self, subject: &ClassUnderTest) -> Result<Target, Error> {
        Target::prepare(self, subject)
    }

    /// Measures a suite as far as it can be. The only error is [`Error::Interrupted`]: any other
    /// failure is in [`Measurement::unmeasured`], beside the stages that were finished.
    pub fn measure(&self, target: &Target, suite: &Suite) -> Result<Measurement, Error> {
        let blank = || Measurement {
            engine: self.settings.engine,
            containment: Some(self.enforcement(suite)),
            ..Measurement::default()
        };
        let mut measurement = blank();
        let undisturbed = self.undisturbed(target, suite, || match &suite.executor {
            Some(executor) => foreign::measure(self, target, suite, &**executor, &mut measurement),
            None => stages::measure(self, target, suite, &mut measurement),
        });
        let result = undisturbed.unwrap_or_else(|disturbance| {
            // No stage can be trusted, whether it failed or not.
            measurement = blank();
            (suite.checkpoint.iter()).try_for_each(|dir| tiltyard_files::remove(dir))?;
            Err(disturbance)
        });
        match result {
            Ok(()) => {}
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(failure) => measurement.unmeasured = Some(failure.to_string()),
        }
        Ok(measurement)
    }

    /// The reference engine's judgements on some mutants, given by their places in
    /// [`Target::mutants`], for a suite whose broken tests are known. Each mutant is run once.
    pub fn audit(
        &self,
        target: &Target,
        suite: &Suite,
        broken: &[BrokenTest],
        mutants: &[usize],
    ) -> Result<Vec<MutantResult>, Error> {
        for &mutant in mutants {
            target.place(mutant)?;
        }
        self.undisturbed(target, suite, || match &suite.executor {
            Some(executor) => foreign::audit(self, target, suite, &**executor, broken, mutants),
            None => stages::audit(self, target, suite, broken, mutants),
        })?
    }

    /// Does some work, and fails if any of the classes that it needs were not the same throughout.
    pub(crate) fn undisturbed<T>(
        &self,
        target: &Target,
        suite: &Suite,
        work: impl FnOnce() -> T,
    ) -> Result<T, Error> {
        let stamps = [
            &self.toolkit.stamp,
            &target.stamp,
            &Stamp::of(&suite.classpath),
        ];
        let check = || stamps.iter().try_for_each(|stamp| stamp.check());
        check()?;
        let done = work();
        check().map(|()| done)
    }

    /// The binary name and the class file of the mutant in a place of [`Target::mutants`].
    pub fn mutated(&self, target: &Target, place: usize) -> Result<(String, Vec<u8>), Error> {
        let mut files = target.files(self, Version::Mutant(target.place(place)?))?;
        let (class, bytes) = files.swap_remove(0);
        Ok((class.into(), bytes))
    }

    /// A hash of all in a suite that can change its measurement, wherever its files lie.
    pub fn digest(&self, suite: &Suite) -> Result<String, Error> {
        suite.digest(&self.digests)
    }

    /// The JDK for tests that need these entries of a tool's.
    ///
    /// On a newer JDK every test of EvoSuite 1.0 would be broken, through no fault of the tool's.
    pub fn jdk_for(&self, extra: &[Utf8PathBuf]) -> Result<&Jdk, Error> {
        let evosuite = "META-INF/maven/org.evosuite/evosuite-runtime/pom.properties";
        let old = |properties: &String| {
            properties
                .lines()
                .any(|line| line.starts_with("version=1.0."))
        };
        if self.jdk.feature() == 8 || !self.locate(extra, evosuite)?.values().any(old) {
            return Ok(&self.jdk);
        }
        let jdk8 = self.jdk8.get_or_init(|| Jdk::find(|feature| feature == 8));
        jdk8.as_ref().ok_or(Error::TooNewForEvoSuite {
            found: self.jdk.feature(),
            newest: 8,
        })
    }

    pub(crate) fn jdk(&self) -> &Jdk {
        &self.jdk
    }

    pub(crate) fn digests(&self) -> &Digests {
        &self.digests
    }

    pub(crate) fn floor(&self) -> &Floor {
        &self.floor
    }

    pub(crate) fn parents(&self) -> &Parents {
        &self.parents
    }

    /// For a JVM that runs a suite's tests, short of its own folders.
    pub(crate) fn containment(&self, suite: &Suite) -> Containment {
        let limited = Containment::new(self.layers, self.settings.limits()).network(suite.network);
        let hidden = suite.hidden.iter().filter(|path| path.exists());
        let limited = hidden.fold(limited, Containment::hidden);
        suite.mounts.iter().fold(limited, Containment::read_only)
    }

    pub(crate) fn confines_writes(&self) -> bool {
        self.layers.stops_writes()
    }

    fn enforcement(&self, suite: &Suite) -> Enforcement {
        self.containment(suite)
            .writable(self.scratch.path())
            .enforcement()
    }

    /// A new folder, which goes with the lab even if the process is killed.
    pub fn scratch(&self) -> Result<Utf8TempDir, Error> {
        Ok(camino_tempfile::tempdir_in(self.scratch.path()).at(self.scratch.path())?)
    }

    pub(crate) fn call<T: DeserializeOwned>(
        &self,
        jdk: &Jdk,
        operation: &str,
        request: &Value,
    ) -> Result<T, Error> {
        self.services.call(&self.toolkit, jdk, operation, request)
    }

    /// Asks a service that has JaCoCo and PIT.
    pub(crate) fn analyse<T: DeserializeOwned>(
        &self,
        operation: &str,
        request: &Value,
    ) -> Result<T, Error> {
        self.call(&self.toolkit.host, operation, request)
    }

    /// The text of a file in each of the entries that has it.
    pub(crate) fn locate(
        &self,
        entries: &[Utf8PathBuf],
        resource: &str,
    ) -> Result<HashMap<Utf8PathBuf, String>, Error> {
        if entries.is_empty() {
            return Ok(HashMap::new());
        }
        self.analyse(
            "locate",
            &json!({ "entries": entries, "resource": resource }),
        )
    }
}
