//! Reading back what a run's `metrics/` says.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{BufRead, BufReader, Read};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tiltyard_files::cell::unguard;
use tiltyard_files::{At, Bounded};
use tiltyard_jvm::{Coverage, Settings, Stability, TestRecord, Toolkit, Verdict};

use crate::results::{METRICS, TRANSCRIPT};
use crate::{Error, files};

/// Of `metrics.json`, and of the files beside it.
pub(crate) const FORMAT: u32 = 1;
pub(crate) const RECORD: &str = "metrics.json";
pub(super) const MUTANTS: &str = "mutants.csv";
pub(super) const KILLS: &str = "kills.csv";
pub(super) const TESTS: &str = "tests.json";

/// Of a table. `kills.csv` has a line for each test that kills each mutant.
const MOST_MIB: u64 = 1024;
const LONGEST_ROW: u64 = 1 << 20;

const MEND: &str = "remove the run's metrics/ and measure it again";

/// The parts of `metrics.json` that later steps need.
#[derive(Deserialize)]
pub(crate) struct Record {
    pub(crate) settings: Settings,
    versions: BTreeMap<String, String>,
    pub(super) jdk: Option<JdkUsed>,
    pub(super) stability: Option<Stability>,
    pub(crate) coverage: Option<Coverage>,
    pub(crate) stage_ms: BTreeMap<String, u64>,
    pub(crate) same_as: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct JdkUsed {
    pub(super) home: Utf8PathBuf,
}

/// A line of `mutants.csv`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listed {
    pub(crate) id: usize,
    pub(crate) description: String,
    #[serde(deserialize_with = "verdict")]
    pub(crate) verdict: Verdict,
    pub(crate) killed_by: String,
}

fn verdict<'d, D: serde::Deserializer<'d>>(from: D) -> Result<Verdict, D::Error> {
    let word = String::deserialize(from)?;
    let unknown = || serde::de::Error::custom(format!("{word:?} is not a verdict"));
    Verdict::named(&word).ok_or_else(unknown)
}

impl Record {
    /// The first setting, rule or library that differs and can change a count.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        self.settings.difference(&other.settings).or_else(|| {
            if self.rules() != other.rules() {
                let ours = self.rules();
                let theirs = other.rules();
                return Some(format!(
                    "by revisions {ours} and {theirs} of Tiltyard's rules"
                ));
            }
            ["pitest", "jacoco"].into_iter().find_map(|name| {
                let ours = self.versions.get(name)?;
                let theirs = other.versions.get(name)?;
                (ours != theirs).then(|| format!("{name}: {ours} and {theirs}"))
            })
        })
    }

    fn rules(&self) -> &str {
        self.versions
            .get(Toolkit::RULES)
            .map_or("1", String::as_str)
    }

    /// Whether Tiltyard has measured the run, by other rules than today's.
    pub(crate) fn is_outdated(run: &Utf8Path) -> Result<bool, Error> {
        Ok(Self::read(run)?.is_some_and(|record| record.rules() != Toolkit::REVISION))
    }

    /// `None` for a run that is not measured, or that JUGE measured.
    pub(crate) fn read(run: &Utf8Path) -> Result<Option<Self>, Error> {
        read_json(run, RECORD)
    }
}

/// The verdicts of a finished run.
pub(crate) fn verdicts(run: &Utf8Path) -> Result<Vec<Listed>, Error> {
    read_csv(run, MUTANTS, "id")
}

/// `None` for a run that is not finished, or that JUGE measured.
pub(crate) fn tests(run: &Utf8Path) -> Result<Option<Vec<TestRecord>>, Error> {
    #[derive(Deserialize)]
    struct Tests {
        tests: Vec<TestRecord>,
    }
    Ok(read_json(run, TESTS)?.map(|Tests { tests }| tests))
}

/// Of a run with a full matrix, the tests that kill each mutant.
pub(crate) fn kills(run: &Utf8Path) -> Result<HashMap<usize, HashSet<String>>, Error> {
    let mut kills: HashMap<_, HashSet<_>> = HashMap::new();
    for (id, test) in read_csv(run, KILLS, "id")? {
        kills.entry(id).or_default().insert(test);
    }
    Ok(kills)
}

/// The class under test, and the milliseconds that the tool is known to have taken.
pub(crate) fn class_and_time(run: &Utf8Path) -> Result<(String, u64), Error> {
    let rows: Vec<HashMap<String, String>> = read_csv(run, TRANSCRIPT, "tool")?;
    let field = |name| rows.first()?.get(name);
    let times = ["preparationTime", "generationTime"].map(|name| field(name)?.parse::<u32>().ok());
    let class = field("class").cloned().unwrap_or_default();
    Ok((class, times.into_iter().flatten().map(u64::from).sum()))
}

fn read_json<T: DeserializeOwned>(run: &Utf8Path, name: &str) -> Result<Option<T>, Error> {
    Ok(files::read_record(
        &run.join(METRICS).join(name),
        FORMAT,
        MEND,
    )?)
}

/// `first` is its first column, by which another kind of file is told at once.
fn read_csv<T: DeserializeOwned>(run: &Utf8Path, name: &str, first: &str) -> Result<Vec<T>, Error> {
    let path = run.join(METRICS).join(name);
    let mut file = BufReader::new(Bounded::open(&path, MOST_MIB).at(&path)?);
    if !file.fill_buf().at(&path)?.starts_with(first.as_bytes()) {
        return Err(Error::input(
            &path,
            format!("it does not begin with the column `{first}`; {MEND}"),
        ));
    }
    let damaged = |cause: csv::Error| Error::input(&path, format!("{cause}; {MEND}"));
    let mut table = csv::Reader::from_reader(file.take(LONGEST_ROW));
    let header = table.headers().map_err(damaged)?.clone();
    let mut rows = Vec::new();
    let mut row = csv::StringRecord::new();
    // Without a limit for each row, one open quote would pull the whole file into memory.
    while table.get_ref().limit() > 0 {
        table.get_mut().set_limit(LONGEST_ROW);
        if !table.read_record(&mut row).map_err(damaged)? {
            return Ok(rows);
        }
        let mut cells = csv::StringRecord::from_iter(row.iter().map(unguard));
        cells.set_position(row.position().cloned());
        rows.push(cells.deserialize(Some(&header)).map_err(damaged)?);
    }
    let problem = format!("a row is longer than {} MiB; {MEND}", LONGEST_ROW >> 20);
    Err(Error::input(&path, problem))
}
