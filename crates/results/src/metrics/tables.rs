//! The lists in a run's `metrics/`: its transcript, mutants, kills and tests.
//!
//! Readers take the run's folder. Writers take the folder that becomes its `metrics/`.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader, Read};

use camino::Utf8Path;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tiltyard_files::cell::{guard, unguard};
use tiltyard_files::{self as files, At, Bounded, Error};
use tiltyard_scoring::{COLUMNS, Row};

use super::record::{FIX, FORMAT, read_json};
use super::stages::{TestRecord, Verdict};
use crate::layout::{METRICS, MUTANTS, TRANSCRIPT};

const KILLS: &str = "kills.csv";
const MUTANT_COLUMNS: &str = "id,method,line,operator,description,verdict,killedBy";
const TESTS: &str = "tests.json";
/// The largest table is `kills.csv`, with a row for each test that kills each mutant.
const MOST_MIB: u64 = 1024;
const LONGEST_ROW: u64 = 1 << 20;

/// A row of `mutants.csv`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MutantRow {
    /// The mutant's number among all those of its class.
    pub id: usize,
    /// The method that it is in.
    pub method: String,
    /// Its source line, or 0 without debug information.
    pub line: u32,
    /// PIT's name for the operator.
    pub operator: String,
    /// PIT's account of the change.
    pub description: String,
    /// `None`, written `?`, if it was not measured.
    #[serde(deserialize_with = "verdict")]
    pub verdict: Option<Verdict>,
    /// The first test that killed it, or else empty.
    pub killed_by: String,
}

fn verdict<'d, D: serde::Deserializer<'d>>(from: D) -> Result<Option<Verdict>, D::Error> {
    let word = <&str>::deserialize(from)?;
    match word.parse().ok() {
        None if word != "?" => Err(serde::de::Error::custom(format!(
            "{word:?} is not a verdict"
        ))),
        verdict => Ok(verdict),
    }
}

#[derive(Serialize, Deserialize)]
struct TestList<T> {
    format: u32,
    tests: T,
}

/// Writes the run's own row.
pub fn write_transcript(metrics: &Utf8Path, row: &Row) -> Result<(), Error> {
    write_csv(&metrics.join(TRANSCRIPT), &COLUMNS, [row.fields()])
}

/// From the run's row: the class under test, and the milliseconds that the tool is known to have taken.
pub fn read_class_and_time(run: &Utf8Path) -> Result<(String, u64), Error> {
    let rows: Vec<HashMap<String, String>> = read_csv(run, TRANSCRIPT, "tool")?;
    let field = |name| rows.first()?.get(name);
    let times = ["preparationTime", "generationTime"].map(|name| field(name)?.parse::<u32>().ok());
    let class = field("class").cloned().unwrap_or_default();
    Ok((class, times.into_iter().flatten().map(u64::from).sum()))
}

/// Writes `mutants.csv`.
pub fn write_mutants(
    metrics: &Utf8Path,
    mutants: impl Iterator<Item = MutantRow>,
) -> Result<(), Error> {
    let header = Vec::from_iter(MUTANT_COLUMNS.split(','));
    let rows = mutants.map(|mutant| {
        vec![
            mutant.id.to_string(),
            mutant.method,
            mutant.line.to_string(),
            mutant.operator,
            mutant.description,
            mutant.verdict.map_or("?", Verdict::name).into(),
            mutant.killed_by,
        ]
    });
    write_csv(&metrics.join(MUTANTS), &header, rows)
}

/// Reads `mutants.csv`.
pub fn read_mutants(run: &Utf8Path) -> Result<Vec<MutantRow>, Error> {
    read_csv(run, MUTANTS, MUTANT_COLUMNS)
}

/// Writes `kills.csv`, from pairs of a mutant's id and a test that kills it.
pub fn write_kills<'a>(
    metrics: &Utf8Path,
    kills: impl Iterator<Item = (usize, &'a String)>,
) -> Result<(), Error> {
    let rows = kills.map(|(id, test)| vec![id.to_string(), test.clone()]);
    write_csv(&metrics.join(KILLS), &["id", "test"], rows)
}

/// For a run with a full matrix, the tests that kill each mutant.
pub fn read_kills(run: &Utf8Path) -> Result<HashMap<usize, HashSet<String>>, Error> {
    let mut kills: HashMap<_, HashSet<_>> = HashMap::new();
    for (id, test) in read_csv(run, KILLS, "id")? {
        kills.entry(id).or_default().insert(test);
    }
    Ok(kills)
}

/// Writes `tests.json`.
pub fn write_tests(metrics: &Utf8Path, tests: &[TestRecord]) -> Result<(), Error> {
    let path = metrics.join(TESTS);
    let list = TestList {
        format: FORMAT,
        tests,
    };
    files::write(&path, serde_json::to_vec(&list).at(&path)?)
}

/// Reads `tests.json`. `None` for a run that is not finished, or that JUGE measured.
pub fn read_tests(run: &Utf8Path) -> Result<Option<Vec<TestRecord>>, Error> {
    Ok(read_json(run, TESTS)?.map(|TestList { tests, .. }| tests))
}

fn write_csv(
    path: &Utf8Path,
    header: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Result<(), Error> {
    files::write_with(path, |out| {
        let mut table = csv::Writer::from_writer(out);
        table.write_record(header)?;
        for row in rows {
            table.write_record(row.into_iter().map(|cell| match cell.parse::<f64>() {
                Ok(_) => cell,
                Err(_) => guard(&cell).into_owned(),
            }))?;
        }
        table.flush()
    })
}

/// `first` is the start of the table's header, by which another kind of file is refused at once.
fn read_csv<T: DeserializeOwned>(run: &Utf8Path, name: &str, first: &str) -> Result<Vec<T>, Error> {
    let path = run.join(METRICS).join(name);
    let refuse = |problem: String| Error::input(&path, format!("{problem}; {FIX}"));
    let damaged = |cause: csv::Error| refuse(cause.to_string());
    let mut file = BufReader::new(Bounded::open(&path, MOST_MIB).at(&path)?);
    if !file.fill_buf().at(&path)?.starts_with(first.as_bytes()) {
        return Err(refuse(format!("it does not begin with `{first}`")));
    }
    let mut table = csv::Reader::from_reader(file.take(LONGEST_ROW));
    let header = table.headers().map_err(damaged)?.clone();
    let mut rows = Vec::new();
    let mut row = csv::StringRecord::new();
    let mut cells = csv::StringRecord::new();
    // Without a limit for each row, one open quote would pull the whole file into memory.
    while table.get_ref().limit() > 0 {
        table.get_mut().set_limit(LONGEST_ROW);
        if !table.read_record(&mut row).map_err(damaged)? {
            return Ok(rows);
        }
        cells.clear();
        cells.extend(row.iter().map(unguard));
        cells.set_position(row.position().cloned());
        rows.push(cells.deserialize(Some(&header)).map_err(damaged)?);
    }
    Err(refuse(format!(
        "a row is longer than {} MiB",
        LONGEST_ROW >> 20
    )))
}
