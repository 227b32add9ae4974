//! Choosing the runs of each benchmark, and writing its matrices and `main_stats.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};
use strum::VariantArray;
use tiltyard_files::{self as files, At, Error};
use tiltyard_results::merge::{self, FoundRun};
use tiltyard_results::{Event, Progress};

use super::measured_run::{self, MeasuredRun};
use super::table::{self, Criterion, Objective};

/// The format of `main_stats.json`, and of the matrices beside it.
const FORMAT: u32 = 1;
const STATISTICS: &str = "main_stats.json";

/// Which runs take part; by default all.
#[derive(Debug, Clone, Default)]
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
    for (benchmark, found_runs) in by_benchmark(dir, selection)? {
        let mut runs = Vec::new();
        let mut measured = Vec::new();
        for found in found_runs {
            match MeasuredRun::read(&found)? {
                Some(run) => {
                    untraced.extend((!run.is_traced()).then(|| found.dir.clone()));
                    runs.push(run);
                    measured.push(found);
                }
                None => unmeasured.push(found.dir),
            }
        }
        if let Some(mismatch) = merge::mismatch(&measured)? {
            return Err(Error::input(dir, format!("{mismatch}; measure them alike")));
        }
        if !runs.is_empty() {
            measured_run::check(&runs)?;
            let folder = dir.join("matrices").join(benchmark);
            write_benchmark(&folder, &runs, progress)?;
            written.push(folder);
        }
    }
    if written.is_empty() {
        let problem = "it has no such run that Tiltyard has measured; check --budget and --run, or call contest_compute_metrics";
        return Err(Error::input(dir, problem));
    }
    let warn = |runs: &[Utf8PathBuf], problem: &str| {
        if let Some(first) = runs.first() {
            let warning = format!("{} run(s), such as {first}, {problem}", runs.len());
            progress(Event::Warning(&warning));
        }
    };
    let left_out = "are left out, since Tiltyard has not measured them";
    warn(&unmeasured, left_out);
    let incomplete = "were measured without a full matrix, so many of their cells are -1; \
                      set `full_matrix = true`, or pass --full-matrix, and measure them again";
    warn(&untraced, incomplete);
    Ok(written)
}

fn by_benchmark(
    dir: &Utf8Path,
    wanted: &Selection,
) -> Result<BTreeMap<String, Vec<FoundRun>>, Error> {
    let mut all: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for found in merge::find_runs(dir)? {
        if let Some(row) = &found.unmeasured_row
            && wanted.budget.is_none_or(|budget| budget == row.time_budget)
            && wanted.run.is_none_or(|run| run == row.run)
        {
            all.entry(row.benchmark.to_string())
                .or_default()
                .push(found);
        }
    }
    Ok(all)
}

fn write_benchmark(
    dir: &Utf8Path,
    runs: &[MeasuredRun],
    progress: Progress<'_>,
) -> Result<(), Error> {
    refuse_foreign(dir)?;
    fs::create_dir_all(dir).at(dir)?;
    let columns = measured_run::columns(runs);
    // Written first, since it shows that the matrices beside it are ours.
    files::write_json(&dir.join(STATISTICS), &statistics(runs, columns.len()))?;
    for &criterion in Criterion::VARIANTS {
        let path = matrix_file(dir, criterion);
        let Some(objectives) = criterion.objectives(runs) else {
            files::remove(&path)?;
            continue;
        };
        let active = table::write(&path, runs, &columns, criterion, &objectives)?;
        let met = count_met(criterion, runs, &objectives);
        if criterion.is_adequacy() && active != met && runs.iter().all(MeasuredRun::is_traced) {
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
    let fix = "name another folder";
    let statistics = dir.join(STATISTICS);
    let has_format = |head: &str| head.contains("\"format\"") && head.contains("\"CRITERIA\"");
    files::refuse_foreign(&statistics, has_format, fix)?;
    for &criterion in Criterion::VARIANTS {
        let is_ours = |head: &str| statistics.exists() && head.starts_with(table::KEY_COLUMN);
        files::refuse_foreign(&matrix_file(dir, criterion), is_ours, fix)?;
    }
    Ok(())
}

fn matrix_file(dir: &Utf8Path, criterion: Criterion) -> Utf8PathBuf {
    dir.join(format!("{}.csv", criterion.into_str()))
}

/// The rows that some suite as a whole covers or kills.
fn count_met(criterion: Criterion, runs: &[MeasuredRun], objectives: &[Objective]) -> usize {
    let is_met = |objective: &&Objective| runs.iter().any(|run| criterion.is_met(run, objective));
    objectives.iter().filter(is_met).count()
}

fn statistics(runs: &[MeasuredRun], tests: usize) -> Value {
    let mut criteria = BTreeMap::from([("BRANCH_COVERAGE", branches(runs))]);
    for criterion in Criterion::VARIANTS
        .iter()
        .copied()
        .filter(|it| it.is_adequacy())
    {
        if let Some(objectives) = criterion.objectives(runs) {
            let met = count_met(criterion, runs, &objectives);
            criteria.insert(criterion.into_str(), statistic(Some(met), objectives.len()));
        }
    }
    let seconds = runs.iter().map(|run| run.milliseconds).sum::<u64>() as f64 / 1000.0;
    json!({
        "format": FORMAT,
        "TOTAL EXECUTION TIME (s)": seconds,
        "NUMBER OF TESTCASES": tests,
        "CRITERIA": criteria,
    })
}

fn branches(runs: &[MeasuredRun]) -> Value {
    let taken = runs
        .iter()
        .try_fold(BTreeSet::<u32>::new(), |mut all, run| {
            all.extend(run.coverage.covered_branches.as_ref()?);
            Some(all)
        });
    statistic(taken.map(|all| all.len()), runs[0].coverage.branches_total)
}

fn statistic(met: Option<usize>, total: usize) -> Value {
    let coverage = match met {
        Some(met) if total > 0 => format!("{:.2}", 100.0 * met as f64 / total as f64),
        _ => "n.a.".into(),
    };
    json!({ "coverage": coverage, "# test objectives": total })
}
