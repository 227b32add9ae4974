//! Reading back what a run's `metrics/` says.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use tiltyard_jvm::{Settings, Stability, Verdict};

use crate::error::{At, Error};
use crate::results::METRICS;

/// Of `metrics.json`, and of the CSV files beside it.
pub(super) const FORMAT: u32 = 1;
pub(super) const RECORD: &str = "metrics.json";
pub(super) const MUTANTS: &str = "mutants.csv";

const MEND: &str = "remove the run's metrics/ and measure it again";

/// The parts of `metrics.json` that later steps need.
#[derive(Deserialize)]
pub(crate) struct Record {
    pub(super) settings: Settings,
    versions: BTreeMap<String, String>,
    pub(super) jdk: Option<JdkUsed>,
    pub(super) stability: Option<Stability>,
    pub(super) timeouts_by_loop_count: Vec<usize>,
}

#[derive(Deserialize)]
pub(super) struct JdkUsed {
    pub(super) home: Utf8PathBuf,
}

/// A line of `mutants.csv`.
pub(super) struct Listed {
    pub(super) id: usize,
    pub(super) description: String,
    pub(super) verdict: Verdict,
}

impl Record {
    /// The first setting or library that differs and can change a count.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        self.settings.difference(&other.settings).or_else(|| {
            ["pitest", "jacoco"].into_iter().find_map(|name| {
                let (ours, theirs) = (self.versions.get(name)?, other.versions.get(name)?);
                (ours != theirs).then(|| format!("{name}: {ours} and {theirs}"))
            })
        })
    }

    /// `None` for a run that is not measured, or that JUGE measured.
    pub(crate) fn read(run: &Utf8Path) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct Head {
            format: u32,
        }
        let path = run.join(METRICS).join(RECORD);
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.at(&path)?,
        };
        let damaged = |cause| Error::input(&path, format!("{cause}; {MEND}"));
        match serde_json::from_slice(&bytes).map_err(damaged)? {
            Head { format: FORMAT } => serde_json::from_slice(&bytes).map(Some).map_err(damaged),
            Head { format } => Err(Error::input(
                &path,
                format!(
                    "it has format {format}, and this Tiltyard reads {FORMAT}; install a newer one"
                ),
            )),
        }
    }
}

/// The verdicts of a finished run.
pub(super) fn verdicts(run: &Utf8Path) -> Result<Vec<Listed>, Error> {
    #[derive(Deserialize)]
    struct Line {
        id: usize,
        description: String,
        verdict: String,
    }
    let path = run.join(METRICS).join(MUTANTS);
    let lines = csv::Reader::from_path(&path).at(&path)?.into_deserialize();
    let read = |(number, line): (u32, Result<Line, csv::Error>)| {
        let damaged = |what: String| Error::input(&path, format!("line {number}: {what}; {MEND}"));
        let Line {
            id,
            description,
            verdict: word,
        } = line.map_err(|cause| damaged(cause.to_string()))?;
        let verdict =
            Verdict::named(&word).ok_or_else(|| damaged(format!("{word:?} is not a verdict")))?;
        Ok(Listed {
            id,
            description,
            verdict,
        })
    };
    (2..).zip(lines).map(read).collect()
}
