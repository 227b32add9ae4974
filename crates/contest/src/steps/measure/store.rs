//! Turning a measurement into the records of a run's `metrics/`.

use std::collections::BTreeMap;

use camino::Utf8Path;
use tiltyard_jvm::{Measurement, Measurer, Target, Verdict};
use tiltyard_results::layout::MEASURED;
use tiltyard_results::metrics::{
    self, Details, FORMAT, FaultRecord, JdkVersion, Metrics, MutantRow, SuiteReach,
};
use tiltyard_scoring::{Row, Status};

use crate::Error;

/// Fills the folder `dir`. An unmeasured run gets no marker, so that the next call tries again.
pub(super) fn write(
    dir: &Utf8Path,
    mut row: Row,
    fault: Option<&FaultRecord>,
    measurer: &Measurer,
    target: &Target,
    measurement: &Measurement,
    same_as: Option<String>,
) -> Result<(), Error> {
    let settings = measurer.settings();
    let status = match measurement.unmeasured {
        None => Status::Ok,
        Some(_) => Status::Unmeasured,
    };
    row.fault = fault.map(|fault| fault.name.as_str().into());
    let mutants = (!settings.skip_mutation).then(|| target.mutants().len());
    metrics::write_transcript(dir, &fill(row, status, mutants, measurement))?;

    let results = measurement.mutant_results.as_deref().unwrap_or_default();
    let rows = target.mutants().iter().enumerate().map(|(index, mutant)| {
        let result = results.get(index);
        let killed_by = result.and_then(|it| it.killed_by.clone());
        MutantRow {
            id: mutant.id,
            method: mutant.method.clone(),
            line: mutant.line,
            operator: mutant.operator.clone(),
            description: mutant.description.clone(),
            verdict: result.map(|it| it.verdict),
            killed_by: killed_by.unwrap_or_default(),
        }
    });
    metrics::write_mutants(dir, rows)?;
    let counters = measurement.coverage.as_ref().map(|it| it.counters.clone());
    let sites = target.mutants().iter().map(|mutant| mutant.site.clone());
    Details::new(counters, sites.collect()).write(dir)?;
    if let Some(tests) = &measurement.tests {
        metrics::write_tests(dir, tests)?;
        if settings.full_matrix {
            let judged = target.mutants().iter().zip(results);
            let kills =
                judged.flat_map(|(mutant, it)| it.killers.iter().map(|test| (mutant.id, test)));
            metrics::write_kills(dir, kills)?;
        }
    }

    let mut by_isolation = BTreeMap::new();
    for isolation in results.iter().filter_map(|result| result.isolation) {
        *by_isolation.entry(isolation.name().into()).or_default() += 1;
    }
    let mut versions = measurer.toolkit().versions();
    versions.insert("tiltyard".into(), env!("CARGO_PKG_VERSION").into());
    let stage_ms = measurement.stage_ms.iter();
    let record = Metrics {
        format: FORMAT,
        status: status.to_string(),
        reason: measurement.unmeasured.clone(),
        same_as,
        jdk: measurement.jdk.as_ref().map(|jdk| JdkVersion {
            home: jdk.home().to_owned(),
            version: jdk.version().to_owned(),
        }),
        jvm_options: Some(measurement.jvm_options.clone()),
        containment: measurement.containment.clone(),
        engine: Some(measurement.engine),
        compilation: measurement.compilation.clone(),
        stability: measurement.stability.clone(),
        coverage: measurement.coverage.clone(),
        faults: measurement.faults.clone(),
        incompatible: measurement.incompatible.clone(),
        fault: fault.cloned(),
        fallbacks: Some(measurement.fallbacks.clone()),
        stage_ms: stage_ms
            .map(|(&stage, &ms)| (stage.into(), ms as u64))
            .collect(),
        mutants_by_isolation: Some(by_isolation),
        settings: settings.clone(),
        versions,
    };
    record.write(dir)?;
    if status == Status::Ok {
        tiltyard_files::write(&dir.join(MEASURED), "")?;
    }
    Ok(())
}

/// What the measured suite covers and kills.
pub(super) fn reach(target: &Target, measurement: &Measurement) -> SuiteReach {
    let compilation = measurement.compilation.as_ref();
    let coverage = measurement.coverage.as_ref();
    SuiteReach {
        reason: measurement.unmeasured.clone(),
        tests: compilation.map(|it| it.tests),
        uncompilable: compilation.map(|it| it.uncompilable),
        lines: coverage.map(|it| it.covered_lines.iter().copied().collect()),
        mutants: measurement.mutant_results.as_ref().map(|results| {
            let judged = target.mutants().iter().zip(results);
            let killed = judged.filter(|(_, result)| result.verdict.is_killed());
            killed.map(|(mutant, _)| mutant.id).collect()
        }),
    }
}

/// Fills in the columns of a run's row that measuring decides.
fn fill(mut row: Row, status: Status, mutants: Option<usize>, measurement: &Measurement) -> Row {
    let count = |count: usize| Some(count as i64);
    let ratio = |part: usize, whole: usize| Some(100.0 * part as f64 / whole.max(1) as f64);
    row.status = Some(status);
    row.mutants_total = mutants.and_then(count);
    row.fail_tests = measurement.faults.as_ref().map(|it| it.len() as i64);
    row.incompatible_tests = row.fail_tests.and(count(measurement.incompatible.len()));
    if let Some(compilation) = &measurement.compilation {
        row.testcase_number = count(compilation.tests);
        row.total_test_classes = count(compilation.test_classes);
        row.uncompilable_number = count(compilation.uncompilable);
        row.uncompilable_tests = compilation.uncompilable_tests.and_then(count);
        row.other_repairs = count(compilation.other_repairs());
    }
    if let Some(stability) = &measurement.stability {
        row.broken_tests = count(stability.broken.len());
        row.flaky_tests = stability.flaky.as_ref().and_then(|it| count(it.len()));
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
    if let Some(mutant_results) = &measurement.mutant_results {
        let mutants = mutant_results.len();
        let verdicts = || mutant_results.iter().map(|result| result.verdict);
        let covered = verdicts().filter(|&it| it != Verdict::Uncovered).count();
        let killed = verdicts().filter(|it| it.is_killed()).count();
        row.mutants_covered = count(covered);
        row.mutants_coverage_ratio = ratio(covered, mutants);
        row.mutants_killed = count(killed);
        row.mutants_kill_ratio = ratio(killed, mutants);
        row.mutants_alive = count(mutants - killed);
    }
    row
}
