//! Muteria's matrices: for each benchmark, the tests of all tools against lines, methods and mutants.

mod entry;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};
use tiltyard_files::At;

use self::entry::Entry;
use self::table::{Criterion, Row};
use crate::merge::{self, Part};
use crate::{Error, Event, Progress, files};

/// Of `main_stats.json`, and of the matrices beside it.
const FORMAT: u32 = 1;
const STATISTICS: &str = "main_stats.json";

/// Which runs take part; by default all.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Only those with this budget.
    pub budget: Option<u32>,
    /// Only those with this number.
    pub run: Option<u32>,
}

/// Writes `matrices/<benchmark>/` in `dir`, for the measured runs below it. Returns the folders.
pub fn write(
    dir: &Utf8Path,
    selection: &Selection,
    progress: Progress<'_>,
) -> Result<Vec<Utf8PathBuf>, Error> {
    let mut written = Vec::new();
    let mut unmeasured = Vec::new();
    let mut untraced = Vec::new();
    for (benchmark, parts) in by_benchmark(dir, selection)? {
        let mut entries = Vec::new();
        let mut measured = Vec::new();
        for part in parts {
            match Entry::read(&part)? {
                Some(entry) => {
                    untraced.extend((!entry.is_traced()).then(|| part.dir.clone()));
                    entries.push(entry);
                    measured.push(part);
                }
                None => unmeasured.push(part.dir),
            }
        }
        if let Some(mismatch) = merge::mismatch(&measured)? {
            return Err(Error::input(dir, format!("{mismatch}; measure them alike")));
        }
        if !entries.is_empty() {
            entry::check(&entries)?;
            written.push(dir.join("matrices").join(benchmark));
            write_benchmark(&written[written.len() - 1], &entries, progress)?;
        }
    }
    if written.is_empty() {
        let problem = "it has no such run that Tiltyard has measured; check --budget and --run, or call contest_compute_metrics";
        return Err(Error::input(dir, problem));
    }
    let lacks = [
        (
            unmeasured,
            "are left out, since Tiltyard has not measured them",
        ),
        (
            untraced,
            "were measured without a full matrix, so many of their cells are -1; \
             set `full_matrix = true`, or pass --full-matrix, and measure them again",
        ),
    ];
    for (runs, lack) in lacks {
        if let Some(first) = runs.first() {
            let count = runs.len();
            progress(Event::Warning(&format!(
                "{count} run(s), such as {first}, {lack}"
            )));
        }
    }
    Ok(written)
}

fn by_benchmark(dir: &Utf8Path, wanted: &Selection) -> Result<BTreeMap<String, Vec<Part>>, Error> {
    let mut all: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for part in merge::parts(dir)? {
        if let Some(row) = &part.unmeasured
            && wanted.budget.is_none_or(|budget| budget == row.time_budget)
            && wanted.run.is_none_or(|run| run == row.run)
        {
            all.entry(row.benchmark.to_string()).or_default().push(part);
        }
    }
    Ok(all)
}

fn write_benchmark(dir: &Utf8Path, entries: &[Entry], progress: Progress<'_>) -> Result<(), Error> {
    refuse_foreign(dir)?;
    fs::create_dir_all(dir).at(dir)?;
    let columns = entry::columns(entries);
    // First, since it shows that the matrices beside it are ours.
    files::write_json(&dir.join(STATISTICS), &statistics(entries, columns.len()))?;
    for criterion in Criterion::ALL {
        let path = matrix_file(dir, criterion);
        let Some(rows) = criterion.rows(entries) else {
            files::remove(&path)?;
            continue;
        };
        let active = table::write(&path, entries, &columns, criterion, &rows)?;
        let met = count_met(criterion, entries, &rows);
        if criterion.is_adequacy() && active != met && entries.iter().all(Entry::is_traced) {
            progress(Event::Warning(&format!(
                "{path} has {active} active rows, and the suites as wholes had {met}; \
                 some tests do not always run the same code"
            )));
        }
    }
    Ok(())
}

/// Muteria's own files have the same names and shapes, but its statistics have no `format`.
fn refuse_foreign(dir: &Utf8Path) -> Result<(), Error> {
    let mend = "name another folder";
    let statistics = dir.join(STATISTICS);
    let has_format = |head: &str| head.contains("\"format\"") && head.contains("\"CRITERIA\"");
    files::refuse_foreign(&statistics, has_format, mend)?;
    for criterion in Criterion::ALL {
        let is_ours = |head: &str| statistics.exists() && head.starts_with(table::KEY_COLUMN);
        files::refuse_foreign(&matrix_file(dir, criterion), is_ours, mend)?;
    }
    Ok(())
}

fn matrix_file(dir: &Utf8Path, criterion: Criterion) -> Utf8PathBuf {
    dir.join(format!("{}.csv", criterion.name()))
}

/// The rows that some suite as a whole covers or kills.
fn count_met(criterion: Criterion, entries: &[Entry], rows: &[Row]) -> usize {
    let is_met = |row: &&Row| entries.iter().any(|entry| criterion.is_met(entry, row));
    rows.iter().filter(is_met).count()
}

fn statistics(entries: &[Entry], tests: usize) -> Value {
    let mut criteria = BTreeMap::from([("BRANCH_COVERAGE", branches(entries))]);
    for criterion in Criterion::ALL.into_iter().filter(|it| it.is_adequacy()) {
        if let Some(rows) = criterion.rows(entries) {
            let met = count_met(criterion, entries, &rows);
            criteria.insert(criterion.name(), statistic(Some(met), rows.len()));
        }
    }
    let seconds = entries.iter().map(|entry| entry.milliseconds).sum::<u64>() as f64 / 1000.0;
    json!({
        "format": FORMAT,
        "TOTAL EXECUTION TIME (s)": seconds,
        "NUMBER OF TESTCASES": tests,
        "CRITERIA": criteria,
    })
}

fn branches(entries: &[Entry]) -> Value {
    let taken = entries
        .iter()
        .try_fold(BTreeSet::<u32>::new(), |mut all, entry| {
            all.extend(entry.coverage.covered_branches.as_ref()?);
            Some(all)
        });
    statistic(
        taken.map(|all| all.len()),
        entries[0].coverage.branches_total,
    )
}

fn statistic(met: Option<usize>, total: usize) -> Value {
    let coverage = match met {
        Some(met) if total > 0 => format!("{:.2}", 100.0 * met as f64 / total as f64),
        _ => "n.a.".into(),
    };
    json!({ "coverage": coverage, "# test objectives": total })
}
