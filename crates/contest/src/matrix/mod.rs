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
    let (mut written, mut unmeasured, mut untraced) = (Vec::new(), Vec::new(), Vec::new());
    for (benchmark, parts) in by_benchmark(dir, selection)? {
        let (mut entries, mut measured) = (Vec::new(), Vec::new());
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
    fs::create_dir_all(dir).at(dir)?;
    let columns = entry::columns(entries);
    let mut criteria = BTreeMap::new();
    for criterion in Criterion::ALL {
        let path = dir.join(format!("{}.csv", criterion.name()));
        let Some(rows) = criterion.rows(entries) else {
            files::remove(&path)?;
            continue;
        };
        let active = table::write(&path, entries, &columns, criterion, &rows)?;
        if criterion.is_adequacy() {
            let met = |row: &&Row| entries.iter().any(|entry| criterion.is_met(entry, row));
            let met = rows.iter().filter(met).count();
            if active != met && entries.iter().all(Entry::is_traced) {
                progress(Event::Warning(&format!(
                    "{path} has {active} active rows, and the suites as wholes had {met}; \
                     some tests do not always run the same code"
                )));
            }
            criteria.insert(criterion.name(), statistic(Some(met), rows.len()));
        }
    }
    criteria.insert("BRANCH_COVERAGE", branches(entries));
    let seconds = entries.iter().map(|entry| entry.milliseconds).sum::<u64>() as f64 / 1000.0;
    let statistics = json!({
        "format": FORMAT,
        "TOTAL EXECUTION TIME (s)": seconds,
        "NUMBER OF TESTCASES": columns.len(),
        "CRITERIA": criteria,
    });
    Ok(files::write_json(
        &dir.join("main_stats.json"),
        &statistics,
    )?)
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
