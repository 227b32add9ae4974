//! The choices that can change a measurement. All are recorded with it.

use std::time::Duration;

use serde::{Serialize, Serializer};

/// How verdicts are reached.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Engine {
    /// Shares JVMs and skips tests where it can show that no verdict changes.
    #[default]
    Fast,
    /// The definition, to the letter: a fresh JVM for every run and every mutant.
    Reference,
}

/// The engine and its limits. Times are on a clock that machine load does not advance.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Settings {
    /// Which engine measures.
    pub engine: Engine,
    /// The heap of a JVM that runs tests.
    pub heap_mib: u32,
    /// A test that takes longer hangs, and is broken.
    #[serde(rename = "test_limit_seconds", serialize_with = "seconds")]
    pub test_limit: Duration,
    /// A mutant times out after this plus three times what the tests took unmutated.
    #[serde(rename = "mutant_limit_seconds", serialize_with = "seconds")]
    pub mutant_limit: Duration,
    /// The options that pin locale, time zone and encoding.
    pinned: [&'static str; 5],
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            engine: Engine::Fast,
            heap_mib: 1024,
            test_limit: Duration::from_secs(10),
            mutant_limit: Duration::from_secs(10),
            pinned: [
                "-Dfile.encoding=UTF-8",
                "-Duser.language=en",
                "-Duser.country=US",
                "-Duser.timezone=UTC",
                "-Djava.awt.headless=true",
            ],
        }
    }
}

impl Settings {
    pub(crate) fn jvm_options(&self) -> impl Iterator<Item = String> {
        self.pinned
            .map(String::from)
            .into_iter()
            .chain([format!("-Xmx{}m", self.heap_mib)])
    }

    /// For what a class does outside its tests. EvoSuite's set-up rewrites much of the subject.
    pub(crate) fn class_limit(&self) -> Duration {
        self.test_limit.saturating_mul(6)
    }

    pub(crate) fn limit_for_mutant(&self, unmutated: Duration) -> Duration {
        self.mutant_limit.saturating_add(unmutated * 3)
    }
}

fn seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(time.as_secs_f64())
}
