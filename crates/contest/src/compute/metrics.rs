//! The files of a run's `metrics/`.

use std::collections::BTreeMap;

use camino::Utf8Path;
use serde::Serialize;
use tiltyard_files::At;
use tiltyard_files::cell::guard;
use tiltyard_jvm::{Isolation, Measurement, Measurer, Settings, Target, Verdict};
use tiltyard_scoring::{COLUMNS, Row, Status};

use super::record::{FORMAT, KILLS, MUTANTS, RECORD, TESTS};
use crate::Error;
use crate::files;
use crate::results::{COMPUTED, TRANSCRIPT};

#[derive(Serialize)]
struct Metrics<'a> {
    format: u32,
    status: String,
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    same_as: Option<String>,
    #[serde(flatten)]
    measurement: &'a Measurement,
    mutants_by_isolation: BTreeMap<Isolation, usize>,
    settings: &'a Settings,
    versions: BTreeMap<String, String>,
}

/// Fills `dir`. An unmeasured run gets no marker, so that the next call tries again.
pub(super) fn write(
    dir: &Utf8Path,
    row: Row,
    lab: &Measurer,
    target: &Target,
    measurement: &Measurement,
    same_as: Option<String>,
) -> Result<(), Error> {
    let status = if measurement.unmeasured.is_none() {
        Status::Ok
    } else {
        Status::Unmeasured
    };
    let mutants = (!lab.settings().skip_mutation).then(|| target.mutants().len());
    let row = fill(row, status, mutants, measurement);
    write_csv(&dir.join(TRANSCRIPT), &COLUMNS, [row.fields()])?;

    let mutants = target.mutants().iter().enumerate().map(|(index, mutant)| {
        let judgement = measurement
            .mutant_results
            .as_ref()
            .and_then(|all| all.get(index));
        vec![
            mutant.id.to_string(),
            mutant.method.clone(),
            mutant.line.to_string(),
            mutant.operator.clone(),
            mutant.description.clone(),
            judgement
                .map_or("?", |judgement| judgement.verdict.name())
                .into(),
            judgement
                .and_then(|judgement| judgement.killed_by.clone())
                .unwrap_or_default(),
        ]
    });
    let header = [
        "id",
        "method",
        "line",
        "operator",
        "description",
        "verdict",
        "killedBy",
    ];
    write_csv(&dir.join(MUTANTS), &header, mutants)?;

    let judged = || {
        target
            .mutants()
            .iter()
            .zip(measurement.mutant_results.iter().flatten())
    };
    if let Some(tests) = &measurement.tests {
        let record = serde_json::json!({ "format": FORMAT, "tests": tests });
        files::write(&dir.join(TESTS), record.to_string())?;
    }
    if lab.settings().full_matrix && measurement.tests.is_some() {
        let kills = judged().flat_map(|(mutant, judgement)| {
            let killers = judgement.killers.iter();
            killers.map(|test| vec![mutant.id.to_string(), test.clone()])
        });
        write_csv(&dir.join(KILLS), &["id", "test"], kills)?;
    }

    let mut metrics = Metrics {
        same_as,
        format: FORMAT,
        status: status.to_string(),
        reason: measurement.unmeasured.as_deref(),
        measurement,
        mutants_by_isolation: BTreeMap::new(),
        settings: lab.settings(),
        versions: lab.toolkit().versions(),
    };
    metrics
        .versions
        .insert("tiltyard".into(), env!("CARGO_PKG_VERSION").into());
    for isolation in measurement
        .mutant_results
        .iter()
        .flatten()
        .filter_map(|judgement| judgement.isolation)
    {
        *metrics.mutants_by_isolation.entry(isolation).or_default() += 1;
    }
    files::write_json(&dir.join(RECORD), &metrics)?;
    if status == Status::Ok {
        files::write(&dir.join(COMPUTED), "")?;
    }
    Ok(())
}

fn fill(mut row: Row, status: Status, mutants: Option<usize>, measurement: &Measurement) -> Row {
    let count = |count: usize| Some(count as i64);
    let ratio = |part: usize, whole: usize| Some(100.0 * part as f64 / whole.max(1) as f64);
    row.status = Some(status);
    row.mutants_total = mutants.and_then(count);
    row.fail_tests = measurement
        .faults
        .as_ref()
        .and_then(|failing| count(failing.len()));
    if let Some(compilation) = &measurement.compilation {
        row.testcase_number = count(compilation.tests);
        row.total_test_classes = count(compilation.test_classes);
        row.uncompilable_number = count(compilation.uncompilable);
    }
    if let Some(stability) = &measurement.stability {
        row.broken_tests = count(stability.broken.len());
        row.execution_time = Some(stability.execution_ms as i64);
    }
    if let Some(coverage) = &measurement.coverage {
        let lines = coverage.covered_lines.len();
        row.lines_total = count(coverage.lines_total);
        row.lines_covered = count(lines);
        row.lines_coverage_ratio = ratio(lines, coverage.lines_total);
        row.conditions_total = count(coverage.branches_total);
        row.conditions_covered = count(coverage.branches_covered);
        row.conditions_coverage_ratio = ratio(coverage.branches_covered, coverage.branches_total);
    }
    if let Some(judgements) = &measurement.mutant_results {
        let mutants = judgements.len();
        let covered = judgements
            .iter()
            .filter(|judgement| judgement.verdict != Verdict::Uncovered)
            .count();
        let killed = judgements
            .iter()
            .filter(|judgement| judgement.verdict.is_killed())
            .count();
        row.mutants_covered = count(covered);
        row.mutants_coverage_ratio = ratio(covered, mutants);
        row.mutants_killed = count(killed);
        row.mutants_kill_ratio = ratio(killed, mutants);
        row.mutants_alive = count(mutants - killed);
    }
    row
}

fn write_csv(
    path: &Utf8Path,
    header: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Result<(), Error> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(header).at(path)?;
    for row in rows {
        let cells = row.iter().map(|cell| match cell.parse::<f64>() {
            Ok(_) => cell.clone(),
            Err(_) => guard(cell).into_owned(),
        });
        table.write_record(cells).at(path)?;
    }
    Ok(files::write(
        path,
        table
            .into_inner()
            .map_err(csv::IntoInnerError::into_error)
            .at(path)?,
    )?)
}
