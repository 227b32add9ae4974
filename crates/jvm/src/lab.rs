//! What the measurements of one step share, and the order of a measurement's stages.

use std::collections::HashMap;
use std::sync::{OnceLock, PoisonError, RwLock};

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::compile::Sources;
use crate::error::At;
use crate::service::Services;
use crate::trial::Trial;
use crate::{
    Engine, Error, Jdk, Measurement, Settings, Subject, Suite, Target, Toolkit, fast, reference,
};

/// How often a run that load may have spoilt is repeated on a quiet machine.
const QUIET_TRIES: usize = 2;

/// Measures suites, any number at a time. One suite's mutants spread over the idle threads of the
/// rayon pool that it is called in.
pub struct Lab {
    toolkit: Toolkit,
    jdk: Jdk,
    /// Looked for on first need, and only if the user named no JDK.
    jdk8: OnceLock<Option<Jdk>>,
    settings: Settings,
    services: Services,
    /// Shared by every run of tests, and held alone by one that needs the machine quiet.
    quiet: RwLock<()>,
    scratch: Utf8TempDir,
}

impl Lab {
    /// Tests are compiled and run on `jdk`. Without one, they get the default JDK, or a JDK 8 if
    /// they need EvoSuite 1.0.
    pub fn open(toolkit: Toolkit, jdk: Option<Jdk>, settings: Settings) -> Result<Self, Error> {
        let scratch = camino_tempfile::Builder::new()
            .prefix("tiltyard-")
            .tempdir();
        Ok(Self {
            toolkit,
            jdk8: if jdk.is_some() {
                OnceLock::from(None)
            } else {
                OnceLock::new()
            },
            jdk: jdk.map_or_else(|| Jdk::choose(None), Ok)?,
            settings,
            services: Services::default(),
            quiet: RwLock::default(),
            scratch: scratch.at(&*std::env::temp_dir().to_string_lossy())?,
        })
    }

    /// The settings of every measurement.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The libraries in use.
    pub fn toolkit(&self) -> &Toolkit {
        &self.toolkit
    }

    /// Checks a subject and makes its mutants.
    pub fn prepare(&self, subject: &Subject) -> Result<Target, Error> {
        Target::prepare(self, subject)
    }

    /// Measures a suite as far as it can be. The only error is [`Error::Interrupted`]: any other
    /// failure is in [`Measurement::unmeasured`], beside the stages that were finished.
    pub fn measure(&self, target: &Target, suite: &Suite) -> Result<Measurement, Error> {
        let mut measurement = Measurement {
            engine: self.settings.engine,
            ..Measurement::default()
        };
        match self.stages(target, suite, &mut measurement) {
            Ok(()) => {}
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(failure) => measurement.unmeasured = Some(failure.to_string()),
        }
        Ok(measurement)
    }

    fn stages(&self, target: &Target, suite: &Suite, out: &mut Measurement) -> Result<(), Error> {
        let sources = Sources::of(suite)?;
        let extra = if sources.is_empty() {
            &[][..]
        } else {
            &suite.classpath
        };
        if let Some(entry) = extra.iter().find(|entry| !entry.exists()) {
            return Err(Error::Measuring(format!(
                "the tool's class path entry {entry} is gone; put it back"
            )));
        }
        let jdk = self.jdk_for(extra)?;
        out.jdk = Some(jdk.clone());
        let newer_junit = self.locate(extra, "org/junit/function/ThrowingRunnable.class")?;
        let (junit, others) = extra
            .iter()
            .partition::<Vec<_>, _>(|entry| newer_junit.contains_key(*entry));
        let subject = target.subject.classpath.iter();
        let mut classpath: Vec<_> = subject
            .chain(junit)
            .chain(&self.toolkit.junit)
            .chain(others)
            .cloned()
            .collect();

        let classes = self.scratch()?;
        let (compilation, tests) = out.timed("compile", || {
            sources.compile(self, jdk, &target.subject.class, &classpath, classes.path())
        })?;
        out.compilation = Some(compilation);

        classpath.insert(0, classes.path().to_owned());
        let trial = Trial {
            lab: self,
            jdk,
            target,
            classpath,
            files: suite.files.as_deref(),
        };
        if self.settings.engine == Engine::Fast {
            match fast::measure(&trial, tests.clone(), out)? {
                fast::Finish::Measured => return Ok(()),
                fast::Finish::ControlFailed(reason) => {
                    *out.fallbacks.entry(reason).or_default() += 1
                }
            }
            (out.engine, out.stability, out.coverage) = (Engine::Reference, None, None);
        }
        reference::measure(&trial, tests, out)
    }

    /// On a newer JDK every test of EvoSuite 1.0 would be broken, through no fault of the tool's.
    fn jdk_for(&self, extra: &[Utf8PathBuf]) -> Result<&Jdk, Error> {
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

    pub(crate) fn scratch(&self) -> Result<Utf8TempDir, Error> {
        camino_tempfile::tempdir_in(self.scratch.path()).at(self.scratch.path())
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

    /// Runs tests beside the other runs of tests.
    pub(crate) fn alongside<T>(&self, run: impl FnOnce() -> T) -> T {
        let _shared = self.quiet.read().unwrap_or_else(PoisonError::into_inner);
        run()
    }

    /// Runs tests, and again with all other runs held back while load may have spoilt the result.
    pub(crate) fn despite_load<T>(
        &self,
        run: impl Fn() -> Result<T, Error>,
        doubtful: impl Fn(&T) -> bool,
    ) -> Result<T, Error> {
        let mut result = self.alongside(&run)?;
        for _ in 0..QUIET_TRIES {
            if doubtful(&result) {
                let _alone = self.quiet.write().unwrap_or_else(PoisonError::into_inner);
                result = run()?;
            }
        }
        Ok(result)
    }
}
