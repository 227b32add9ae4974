//! `generation.json`: Tiltyard's record of how a run's tests were generated.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use tiltyard_files::{self as files, At, Error};
use tiltyard_supervisor::{Enforcement, Limits};

use crate::kept_inputs;
use crate::layout::{self, GENERATED, GENERATION};

const FORMAT: u32 = 1;

static CPU: LazyLock<Option<String>> = LazyLock::new(|| {
    let text = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = text.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().into())
});

/// How a tool's run ended. Each is the tool's result, and is scored on the files that it left.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// It did what it was asked.
    #[default]
    Ok,
    /// It was stopped at its limit on time.
    Timeout,
    /// It went beyond its limit on memory.
    Memory,
    /// It went beyond its limit on processes.
    Processes,
    /// It went beyond its limit on the disk or on files.
    Disk,
    /// It exited before its answer, or its command failed.
    Crash,
    /// It broke the runtool protocol.
    Protocol,
    /// It could not be started.
    Unavailable,
}

impl Ending {
    /// Its word in the results.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What becomes of a tool that is still working when its budget ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Late {
    /// It may go on for as long again, and its score is scaled down.
    #[default]
    Scale,
    /// It is stopped, and its tests are taken as they stand.
    Ignore,
}

impl Late {
    /// After how many budgets the tool is stopped.
    pub fn budgets_allowed(self) -> u32 {
        match self {
            Self::Scale => 2,
            Self::Ignore => 1,
        }
    }
}

/// How a run sees its tool's folder.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ViewKind {
    /// Through an overlay that takes its writes.
    #[default]
    Overlay,
    /// As a copy of its own.
    Copy,
    /// As it is, one run at a time.
    InPlace,
}

/// The record of one run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Generation {
    format: u32,
    /// The class under test.
    pub class: String,
    /// The folder of its subject's sources, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub src: Option<Utf8PathBuf>,
    /// How it ended.
    pub ending: Ending,
    /// The ending in words, or where the tests were taken from.
    pub detail: Option<String>,
    /// The time until the tool was ready for a class.
    pub preparation_ms: i64,
    /// The time for the class; 0 if the tool never got ready.
    pub generation_ms: i64,
    /// The processor time of all its processes.
    pub cpu_ms: Option<u64>,
    /// The memory of all its processes together.
    pub peak_memory_bytes: Option<u64>,
    /// Set if Tiltyard was suspended even when the run was repeated: the times may be that far off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harness_absent_ms: Option<u64>,
    /// The seed that the tool got; 0 if no tool made the run.
    pub seed: u32,
    /// What its tests need: absolute, or relative to the run's folder.
    pub extra_classpath: Vec<Utf8PathBuf>,
    /// Entries that the tool named and that did not exist.
    #[serde(default)]
    pub missing_classpath: Vec<Utf8PathBuf>,
    /// The first few files that were not kept, and why.
    #[serde(default)]
    pub left_out: Vec<String>,
    /// The first few files in which a secret was masked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub masked: Vec<String>,
    /// The tool's own figures, such as tokens and cost.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub usage: BTreeMap<String, serde_json::Number>,
    /// Why some of those were left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage_problem: Option<String>,
    /// In the tool's own words, how its settings in this run departed from its usual ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub departures: Option<String>,
    /// What a dynamic tool started from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<Given>,
    /// Whether the tool, or one whose tests it took, was shown the mutants that it is scored on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sees_mutants: bool,
    /// The tool whose driver must run the tests, since they are not JUnit's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub executed_by: Option<String>,
    /// The JDK that the tool ran on.
    pub java_home: Utf8PathBuf,
    /// The machine's name.
    pub node: String,
    /// The model of its processor.
    #[serde(default)]
    pub cpu: Option<String>,
    /// Whether the tool could reach the network, and so its tests can.
    #[serde(default)]
    pub network: bool,
    /// What the tool and its tests may read beside their own files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mounts: Vec<Utf8PathBuf>,
    /// For a run that failed, the first few paths that it named and was not allowed to read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<Utf8PathBuf>,
    /// None if no tool ran here.
    #[serde(flatten)]
    pub conditions: Option<Conditions>,
}

/// The key in [`Generation::usage`] under which Tiltyard counts a tool's calls for feedback.
pub const FEEDBACK_CALLS: &str = "feedback_calls";

/// The tests that a dynamic tool started from. They are kept in the run's `given/`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Given {
    /// The tool that made them, or `developers`.
    pub from: String,
    /// How many files they have.
    pub files: usize,
    /// How many of those the tool's own suite has under the same name.
    pub kept: usize,
}

/// The conditions under which a tool ran.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conditions {
    /// How it saw its folder.
    pub view: ViewKind,
    /// What was to happen at the end of its budget.
    pub late: Late,
    /// What it was allowed to use.
    pub limits: Limits,
    /// The numbers of its cores.
    pub cores: Vec<usize>,
    /// Whether other runs had those cores too.
    pub cores_shared: bool,
    /// Its GPUs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gpus: Vec<String>,
    /// The words before its command.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wrapper: Vec<String>,
    /// How many classes its process got. CPU time, memory and the logs cover them all.
    pub classes_in_process: usize,
    /// What enforced the limits.
    pub containment: Enforcement,
}

impl Generation {
    /// The record of a run on this machine that took no time and ended well.
    pub fn new(class: &str) -> Self {
        Self {
            format: FORMAT,
            class: class.into(),
            node: node(),
            cpu: CPU.clone(),
            ..Self::default()
        }
    }

    /// The record of the run in the folder `run`, or `None` if JUGE made it.
    pub fn read(run: &Utf8Path) -> Result<Option<Self>, Error> {
        let fix = "restore it, or remove the run and generate it again";
        let mut record = files::read_record::<Self>(&run.join(GENERATION), FORMAT, fix)?;
        for entry in record.iter_mut().flat_map(|it| &mut it.extra_classpath) {
            // The original is preferred, since its manifest may name jars beside it.
            let spare = layout::spare_jar(entry);
            if entry.is_absolute() && !entry.exists() && run.join(&spare).is_file() {
                *entry = spare;
            } else if let Some(copy) = kept_inputs::instead_of_missing(run, entry) {
                *entry = copy;
            }
        }
        for src in record.iter_mut().flat_map(|it| &mut it.src) {
            if let Some(copy) = kept_inputs::instead_of_missing(run, src) {
                *src = copy;
            }
        }
        Ok(record)
    }

    /// The seed of the run in the folder `run`, even if the rest of its record cannot be read.
    pub fn seed_of(run: &Utf8Path) -> Option<u32> {
        #[derive(Deserialize)]
        struct Seeded {
            seed: u32,
        }
        let record = files::read_record::<Seeded>(&run.join(GENERATION), u32::MAX, "");
        Some(record.ok()??.seed)
    }

    /// Writes the record and then the marker into a run's folder, before that is published.
    pub fn finish(&self, run: &Utf8Path) -> Result<(), Error> {
        let text = serde_json::to_string_pretty(self).at(run)? + "\n";
        files::write_unpublished(&run.join(GENERATION), text)?;
        // The marker is empty for `ok`, so `status` need not open it for most runs.
        let marker = match self.ending {
            Ending::Ok => "",
            failure => failure.name(),
        };
        files::write(&run.join(GENERATED), marker)
    }
}

/// This machine's name.
pub fn node() -> String {
    let system = rustix::system::uname();
    system.nodename().to_string_lossy().into_owned()
}

/// `timing.txt`, which JUGE writes beside a run's tests. A time that it lacks is not measured.
#[derive(Debug, Default, PartialEq)]
pub struct JugeTiming {
    /// The time until the tool was ready for a class.
    pub preparation_ms: Option<i64>,
    /// The time for the class.
    pub generation_ms: Option<i64>,
}

impl JugeTiming {
    /// Reads the file in the folder `tests`, if there is one.
    pub fn read(tests: &Utf8Path) -> Result<Self, Error> {
        let path = &tests.join("timing.txt");
        let mut bytes = Vec::new();
        if path.symlink_metadata().is_ok_and(|about| about.is_file()) {
            let file = File::open(path).at(path)?;
            file.take(4096).read_to_end(&mut bytes).at(path)?;
        }
        let mut timing = Self::default();
        for (number, line) in (1..).zip(files::text::lossy(&bytes).lines()) {
            let (key, value) = line.split_once('=').unwrap_or_default();
            let field = match key.trim().to_lowercase().as_str() {
                "preptime" => &mut timing.preparation_ms,
                "gentime" => &mut timing.generation_ms,
                _ => continue,
            };
            *field = value.trim().parse().ok().filter(|&time| time >= 0);
            if field.is_none() {
                let value = files::excerpt(value.trim());
                let problem = format!("`{value}` is not a time; write whole milliseconds");
                return Err(Error::on_line(path, number, problem));
            }
        }
        Ok(timing)
    }
}

#[test]
fn juges_times_are_read_as_people_save_them() {
    let dir = camino_tempfile::tempdir().unwrap();
    let read = |text| {
        fs::write(dir.path().join("timing.txt"), text).unwrap();
        JugeTiming::read(dir.path()).map(|it| (it.preparation_ms, it.generation_ms))
    };
    let saved = read("\u{feff}genTime = 600\r\n\r\nPREPTIME=7");
    assert_eq!(saved.unwrap(), (Some(7), Some(600)));
    assert_eq!(read("prepTime=7\n").unwrap(), (Some(7), None));
    let refusal = read("\ngenTime=soon").unwrap_err().to_string();
    assert!(refusal.contains("line 2: `soon` is not a time"));
}

#[test]
fn a_record_that_cannot_be_read_whole_still_gives_its_seed() {
    let run = camino_tempfile::tempdir().unwrap();
    let record = r#"{"format": 99, "seed": 7, "ending": "unknown"}"#;
    files::write(&run.path().join(GENERATION), record).unwrap();
    assert!(Generation::read(run.path()).is_err());
    assert_eq!(Generation::seed_of(run.path()), Some(7));
}
