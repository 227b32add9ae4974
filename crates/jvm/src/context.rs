//! What all measurements of one measurer share: the JDK, the settings and the service JVMs.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tiltyard_files::digest::Digests;
use tiltyard_files::{At, LockedTempDir};
use tiltyard_jdk::Jdk;
use tiltyard_supervisor::{Containment, Enforcement, Layers};

use crate::load::LoadGate;
use crate::service::Services;
use crate::{Error, Settings, Suite, Toolkit};

pub(crate) struct Context {
    pub(crate) toolkit: Toolkit,
    pub(crate) jdk: Jdk,
    /// Looked for on first need, and only if the user named no JDK.
    jdk8: OnceLock<Option<Jdk>>,
    pub(crate) settings: Settings,
    pub(crate) layers: Layers,
    services: Services,
    pub(crate) digests: Digests,
    pub(crate) load_gate: LoadGate,
    pub(crate) is_cancelled: AtomicBool,
    scratch: LockedTempDir,
}

impl Context {
    pub(crate) fn new(
        toolkit: Toolkit,
        jdk: Option<Jdk>,
        settings: Settings,
    ) -> Result<Self, Error> {
        let layers = Layers::from_env()?;
        layers.require_protection()?;
        Ok(Self {
            toolkit,
            jdk8: jdk.as_ref().map_or_else(OnceLock::new, |_| None.into()),
            jdk: jdk.map_or_else(|| Jdk::choose(None), Ok)?,
            settings,
            layers,
            services: Services::default(),
            digests: Digests::default(),
            load_gate: LoadGate::default(),
            is_cancelled: AtomicBool::new(false),
            scratch: crate::scratch::new()?,
        })
    }

    /// A JDK 8 if `extra` holds the runtime of EvoSuite 1.0, and otherwise the usual one. On a newer
    /// JDK all of EvoSuite's tests would be broken, through no fault of the tool.
    pub(crate) fn jdk_for(&self, extra: &[Utf8PathBuf]) -> Result<&Jdk, Error> {
        let evosuite = "META-INF/maven/org.evosuite/evosuite-runtime/pom.properties";
        let is_old = |text: &String| text.lines().any(|line| line.starts_with("version=1.0."));
        if self.jdk.feature() == 8 || !self.locate(extra, evosuite)?.values().any(is_old) {
            return Ok(&self.jdk);
        }
        let jdk8 = self.jdk8.get_or_init(|| Jdk::find(|feature| feature == 8));
        jdk8.as_ref().ok_or(Error::TooNewForEvoSuite {
            found: self.jdk.feature(),
            newest: 8,
        })
    }

    /// The sandbox of a JVM that runs a suite's tests. The caller adds that JVM's own folders.
    pub(crate) fn containment(&self, suite: &Suite) -> Containment {
        let limited = Containment::new(self.layers, self.settings.limits()).network(suite.network);
        let hidden = suite.hidden.iter().filter(|path| path.exists());
        let limited = hidden.fold(limited, Containment::hidden);
        suite.mounts.iter().fold(limited, Containment::read_only)
    }

    pub(crate) fn enforcement(&self, suite: &Suite) -> Enforcement {
        let sandbox = self.containment(suite).writable(self.scratch.path());
        sandbox.enforcement()
    }

    pub(crate) fn scratch(&self) -> Result<Utf8TempDir, Error> {
        Ok(camino_tempfile::tempdir_in(self.scratch.path()).at(self.scratch.path())?)
    }

    /// Sends a request to a service JVM on `jdk`. `Service.java` lists the operations.
    pub(crate) fn call<T: DeserializeOwned>(
        &self,
        jdk: &Jdk,
        operation: &str,
        request: &Value,
    ) -> Result<T, Error> {
        self.services.call(&self.toolkit, jdk, operation, request)
    }

    /// Like [`Self::call`], on a JDK that is new enough for JaCoCo and PIT.
    pub(crate) fn analyse<T: DeserializeOwned>(
        &self,
        operation: &str,
        request: &Value,
    ) -> Result<T, Error> {
        self.call(&self.toolkit.host, operation, request)
    }

    /// The text of the file `resource` in each of these class path entries that has it.
    pub(crate) fn locate(
        &self,
        entries: &[Utf8PathBuf],
        resource: &str,
    ) -> Result<HashMap<Utf8PathBuf, String>, Error> {
        if entries.is_empty() {
            return Ok(HashMap::new());
        }
        let request = json!({ "entries": entries, "resource": resource });
        self.analyse("locate", &request)
    }
}
