//! `generation.json`: the harness's own account of a run.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Arc, LazyLock};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use tiltyard_files::At;
use tiltyard_jvm::Suite;
use tiltyard_supervisor::{Enforcement, Limits};

use crate::Error;
use crate::batch::Tests;
use crate::layout::{GENERATED, RECORD, TESTS, WRITTEN};
use crate::{Late, Subject, Tool, Viewing, files, run};

const FORMAT: u32 = 1;

static CPU: LazyLock<Option<String>> = LazyLock::new(|| {
    let text = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = text.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().into())
});

/// How a tool's run ended. Each is the tool's result, and is scored on the files that it left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// It did what it was asked.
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
    /// As in the results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Timeout => "timeout",
            Self::Memory => "memory",
            Self::Processes => "processes",
            Self::Disk => "disk",
            Self::Crash => "crash",
            Self::Protocol => "protocol",
            Self::Unavailable => "unavailable",
        }
    }
}

/// The record of one run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Generation {
    format: u32,
    /// The class under test.
    pub class: String,
    /// The folder of its subject's sources, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub src: Option<Utf8PathBuf>,
    /// How it ended.
    pub ending: Ending,
    /// The same in words, or where the tests were taken from.
    pub detail: Option<String>,
    /// The time until the tool was ready for a class.
    pub preparation_ms: i64,
    /// The time for the class; 0 if the tool never got ready.
    pub generation_ms: i64,
    /// Of all its processes.
    pub cpu_ms: Option<u64>,
    /// Of all its processes together.
    pub peak_memory_bytes: Option<u64>,
    /// Set if the harness was held up even when the run was repeated: the times may be that far off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harness_absent_ms: Option<u64>,
    pub(crate) seed: u32,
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
    /// What a dynamic tool started from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<Given>,
    /// Whether the tool, or one whose tests it took, was shown the mutants that it is scored on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sees_mutants: bool,
    /// The tool whose driver must run the tests, since they are not JUnit's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub executed_by: Option<String>,
    pub(crate) java_home: Utf8PathBuf,
    /// The machine's name.
    pub node: String,
    /// The model of its processor.
    #[serde(default)]
    pub cpu: Option<String>,
    /// Whether the tool could reach the network, and so its tests can.
    #[serde(default)]
    pub network: bool,
    /// What the tool was let read beside its own files, and so its tests are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mounts: Vec<Utf8PathBuf>,
    /// For a run that failed, the first few paths that it named and was not let read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<Utf8PathBuf>,
    /// None if no tool ran here.
    #[serde(flatten)]
    pub(crate) terms: Option<Terms>,
}

/// The tests that a dynamic tool started from. They are kept in the run's `given/`.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Given {
    /// The tool that made them, or `developers`.
    pub from: String,
    /// How many files they have.
    pub files: usize,
    /// How many of those the tool's own suite has under the same name.
    pub kept: usize,
}

/// The conditions under which the tool ran.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(crate) view: Viewing,
    pub(crate) late: Late,
    pub(crate) limits: Limits,
    pub(crate) cores: Vec<usize>,
    pub(crate) cores_shared: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) gpus: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) wrapper: Vec<String>,
    /// CPU time, memory and the logs are those of the whole process.
    pub(crate) classes_in_process: usize,
    pub(crate) containment: Enforcement,
}

impl Generation {
    /// The record of a run on this machine that took no time and ended well.
    pub fn new(class: &str) -> Self {
        Self {
            format: FORMAT,
            class: class.into(),
            src: None,
            ending: Ending::Ok,
            detail: None,
            preparation_ms: 0,
            generation_ms: 0,
            cpu_ms: None,
            peak_memory_bytes: None,
            harness_absent_ms: None,
            seed: 0,
            extra_classpath: Vec::new(),
            missing_classpath: Vec::new(),
            left_out: Vec::new(),
            masked: Vec::new(),
            usage: BTreeMap::new(),
            usage_problem: None,
            given: None,
            sees_mutants: false,
            executed_by: None,
            java_home: Utf8PathBuf::new(),
            node: node(),
            cpu: CPU.clone(),
            network: false,
            mounts: Vec::new(),
            refused: Vec::new(),
            terms: None,
        }
    }

    /// The suite of the run in the folder `run`, ready to measure. If the record has
    /// [`Generation::executed_by`], `tool` must be that tool.
    pub fn suite(
        &self,
        run: &Utf8Path,
        subject: &Subject,
        tool: Option<&Tool>,
    ) -> Result<Suite, Error> {
        let mut suite = Suite::new(run.join(TESTS));
        suite.classpath = Vec::from_iter(self.extra_classpath.iter().map(|entry| run.join(entry)));
        suite.network = self.network;
        suite.mounts.clone_from(&self.mounts);
        suite.hidden = subject.real_hidden();
        suite.files = Some(run.join(WRITTEN)).filter(|dir| dir.is_dir());
        if let Some(name) = &self.executed_by {
            let problem = || {
                format!(
                    "its tests are run by the driver of `{name}`; name the campaign file in which that tool has its `execute`"
                )
            };
            let tool = tool.filter(|tool| tool.driver.runs_its_tests());
            let tool = tool.ok_or_else(|| Error::input(run, problem()))?;
            suite.executor = Some(Arc::new(Tests::of(tool, subject, run, &suite.classpath)?));
        }
        Ok(suite)
    }

    /// Completes a run's folder, before it is published. The marker names an ending other than `ok`, so that its size
    /// alone tells a campaign's status that all went well.
    pub fn finish(&self, run: &Utf8Path) -> Result<(), Error> {
        let text = serde_json::to_string_pretty(self).at(run)? + "\n";
        files::write_unpublished(&run.join(RECORD), text)?;
        let ending = if self.ending == Ending::Ok {
            ""
        } else {
            self.ending.name()
        };
        Ok(files::write(&run.join(GENERATED), ending)?)
    }

    /// The record of a run, or `None` if JUGE made it.
    pub fn read(run: &Utf8Path) -> Result<Option<Self>, Error> {
        let mend = "restore it, or remove the run and generate it again";
        let Some(mut record) = files::read_record::<Self>(&run.join(RECORD), FORMAT, mend)? else {
            return Ok(None);
        };
        // The original comes first where it still is, since its manifest may name its neighbours.
        for entry in &mut record.extra_classpath {
            let spare = run::spare(entry);
            if entry.is_absolute() && !entry.exists() && run.join(&spare).is_file() {
                *entry = spare;
            }
        }
        Ok(Some(record))
    }
}

/// This machine's name.
pub fn node() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}
