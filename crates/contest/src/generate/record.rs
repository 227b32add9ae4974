//! `generation.json`: the harness's own account of a run.

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use tiltyard_supervisor::{Enforcement, Limits};

use super::{Late, Viewing, classpath};
use crate::error::{At, Error};
use crate::files;
use crate::results::GENERATED;

pub(super) const FILE: &str = "generation.json";
pub(crate) const ERRORS: &str = "log_detailed.txt";
pub(super) const FORMAT: u32 = 1;

/// How a tool's run ended. Each is the tool's result, and is scored on the files that it left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    Ok,
    Timeout,
    Memory,
    Processes,
    Disk,
    Crash,
    Protocol,
    Unavailable,
}

impl Ending {
    pub(crate) fn name(self) -> &'static str {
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

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Generation {
    pub(super) format: u32,
    pub(crate) class: String,
    pub(crate) ending: Ending,
    pub(crate) detail: Option<String>,
    pub(crate) preparation_ms: i64,
    /// 0 if the tool never got ready.
    pub(crate) generation_ms: i64,
    pub(super) cpu_ms: Option<u64>,
    pub(super) peak_memory_bytes: Option<u64>,
    /// Set if the harness was held up even when the run was repeated: the times may be that far off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) harness_absent_ms: Option<u64>,
    pub(super) seed: u32,
    /// Absolute, or relative to the run's folder.
    pub(crate) extra_classpath: Vec<Utf8PathBuf>,
    /// Entries that the tool named and that did not exist.
    #[serde(default)]
    pub(crate) missing_classpath: Vec<Utf8PathBuf>,
    /// The first few files that were not kept, and why.
    #[serde(default)]
    pub(crate) left_out: Vec<String>,
    pub(super) java_home: Utf8PathBuf,
    pub(crate) node: String,
    /// Whether the tool could reach the network, and so its tests can.
    #[serde(default)]
    pub(crate) network: bool,
    /// None if no tool ran here.
    #[serde(flatten)]
    pub(super) terms: Option<Terms>,
}

/// The conditions under which the tool ran.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Terms {
    pub(super) view: Viewing,
    pub(super) late: Late,
    pub(super) limits: Limits,
    pub(super) cores: Vec<usize>,
    pub(super) cores_shared: bool,
    /// CPU time, memory and the logs are those of the whole process.
    pub(super) classes_in_process: usize,
    pub(super) containment: Enforcement,
}

impl Generation {
    /// Completes a run's folder. The marker names an ending other than `ok`, so that its size
    /// alone tells a campaign's status that all went well.
    pub(super) fn finish(&self, run: &Utf8Path) -> Result<(), Error> {
        files::write_json(&run.join(FILE), self)?;
        let ending = if self.ending == Ending::Ok {
            ""
        } else {
            self.ending.name()
        };
        files::write(&run.join(GENERATED), ending)
    }

    /// The record of a run, or `None` if JUGE made it.
    pub(crate) fn read(run: &Utf8Path) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = run.join(FILE);
        let file = || fs::File::open(&path).map(io::BufReader::new);
        let damaged = |cause| {
            Error::input(
                &path,
                format!("{cause}; restore it, or remove the run and generate it again"),
            )
        };
        let Versioned { format } = match file() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => serde_json::from_reader(opened.at(&path)?).map_err(damaged)?,
        };
        if format > FORMAT {
            return Err(Error::input(
                &path,
                format!("its format is {format}; use a newer Tiltyard"),
            ));
        }
        let mut record: Self = serde_json::from_reader(file().at(&path)?).map_err(damaged)?;
        // The original comes first where it still is, since its manifest may name its neighbours.
        for entry in &mut record.extra_classpath {
            let spare = classpath::spare(entry);
            if entry.is_absolute() && !entry.exists() && run.join(&spare).is_file() {
                *entry = spare;
            }
        }
        Ok(Some(record))
    }
}
