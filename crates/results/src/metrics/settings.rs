//! The choices that can change a measurement. All are recorded with it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tiltyard_supervisor::Limits;

/// What a JVM and the processes that its tests start may hold beside the heap.
const OFF_HEAP_LIMIT_MIB: u64 = 2048;
/// What a JVM commonly does hold beside the heap.
const USUAL_OFF_HEAP_MIB: u64 = 256;

/// How verdicts are reached.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    /// Gives every run and every mutant a fork of a warm JVM.
    #[default]
    Fast,
    /// Like `Fast`, and leaves out the tests that a mutant makes no difference to, as long as it
    /// has changed no static field of the subject or the tests, and no file.
    Selective,
    /// The definition, to the letter: a fresh JVM for every run and every mutant.
    Reference,
}

/// A seeded choice among a class's mutants, the same for every suite.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct MutantSample {
    /// How many to keep, at most.
    pub size: u32,
    /// Chooses them.
    pub seed: u32,
}

impl MutantSample {
    /// At most `size` mutants of each class.
    pub fn new(size: u32, seed: u32) -> Self {
        Self { size, seed }
    }
}

/// The engine, the mutants and the limits. Times are on a clock that machine load does not advance.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Which engine measures.
    pub engine: Engine,
    /// Whether every test that kills a mutant is found, and not just the first.
    pub full_matrix: bool,
    /// Whether mutants are left unmeasured.
    pub skip_mutation: bool,
    /// Whether the classes nested in the class under test are covered and mutated with it.
    pub nested: bool,
    /// Whether a file that does not compile is repaired, and not dropped whole.
    pub salvage: bool,
    /// PIT's names of operators or groups; if none, those that PIT applies unasked.
    pub operators: Vec<String>,
    /// If given, only some of the mutants count.
    pub mutant_sample: Option<MutantSample>,
    /// The heap of a JVM that runs tests.
    pub heap_mib: u32,
    /// A test that takes longer hangs, and is broken.
    #[serde(rename = "test_limit_seconds", with = "seconds")]
    pub test_limit: Duration,
    /// A mutant times out when its tests use this much more processor time than three times
    /// what they took unmutated.
    #[serde(rename = "mutant_limit_seconds", with = "seconds")]
    pub mutant_limit: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            engine: Engine::Fast,
            full_matrix: false,
            skip_mutation: false,
            nested: false,
            salvage: false,
            operators: Vec::new(),
            mutant_sample: None,
            heap_mib: 1024,
            test_limit: Duration::from_secs(10),
            mutant_limit: Duration::from_secs(2),
        }
    }
}

impl Settings {
    /// The first setting that differs and can change a count, as in `nested: false and true`.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let deciding = |settings: &Self| {
            serde_json::json!(Self {
                engine: Engine::Fast,
                full_matrix: false,
                ..settings.clone()
            })
        };
        let ours = deciding(self);
        let theirs = deciding(other);
        let mut fields = ours.as_object()?.iter();
        let (name, value) = fields.find(|(name, value)| theirs[name] != **value)?;
        Some(format!("{name}: {value} and {}", theirs[name]))
    }

    /// The memory to allow for each job: a JVM with its heap full.
    pub fn bytes_per_job(&self) -> u64 {
        (u64::from(self.heap_mib) + USUAL_OFF_HEAP_MIB) << 20
    }

    /// The limits of a JVM that runs tests.
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.memory_bytes = Some((u64::from(self.heap_mib) + OFF_HEAP_LIMIT_MIB) << 20);
        limits.processes = Some(2048);
        limits.disk_bytes = Some(2 << 30);
        limits.files = Some(200_000);
        limits
    }

    /// The limit on what a test class does outside its tests. EvoSuite's set-up rewrites much of the subject.
    pub fn class_limit(&self) -> Duration {
        self.test_limit.saturating_mul(6)
    }

    /// What a mutant is allowed on the clock that also runs while its tests sleep or are blocked.
    pub fn mutant_wait(&self) -> Duration {
        self.mutant_limit.max(self.test_limit)
    }
}

mod seconds {
    use std::time::Duration;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(time: &Duration, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_f64(time.as_secs_f64())
    }

    pub(super) fn deserialize<'d, D: Deserializer<'d>>(from: D) -> Result<Duration, D::Error> {
        Duration::try_from_secs_f64(f64::deserialize(from)?).map_err(D::Error::custom)
    }
}
