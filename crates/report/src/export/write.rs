//! Finds the measurements in a folder, and writes a report for each suite of them.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{self as files, At, Error};
use tiltyard_results::measured::{MeasuredClass, MeasuredProject};
use tiltyard_results::{Event, Progress, merge, outputs};

use super::{jacoco, pit, stryker};

/// Another tool's format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// JaCoCo's XML report.
    Jacoco,
    /// PIT's `mutations.xml`.
    Pit,
    /// Stryker's mutation-testing-report JSON.
    Stryker,
}

/// Which of a campaign's runs are exported; by default all.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Only those of this tool.
    pub tool: Option<String>,
    /// Only those with this budget.
    pub budget: Option<u32>,
    /// Only those with this number.
    pub run: Option<u32>,
}

/// The classes of each report, by its name.
type Reports = BTreeMap<String, Vec<MeasuredClass>>;

/// Exports what `tiltyard measure` left in `dir`, or the runs below it, and returns the files. A
/// report has room for one suite on each class, so with several, `output` is a folder of reports.
pub fn write(
    dir: &Utf8Path,
    selection: &Selection,
    format: Format,
    output: &Utf8Path,
    progress: Progress<'_>,
) -> Result<Vec<Utf8PathBuf>, Error> {
    let reports = match MeasuredProject::read(dir)? {
        Some(project) => Reports::from([("tests".into(), project.classes().cloned().collect())]),
        None => of_runs(dir, selection, progress)?,
    };
    let mut classes = reports.values().flatten();
    if format != Format::Jacoco && classes.clone().any(|class| class.mutants.is_none()) {
        return Err(Error::input(
            dir,
            "its mutants are not all measured; measure them, or choose --format jacoco",
        ));
    }
    if format != Format::Stryker && classes.any(|class| class.counters.is_none()) {
        let lacking = "release 0.1.0 recorded neither counters by line nor the descriptors of mutated methods, so they are left out; measure again to get them";
        progress(Event::Warning(lacking));
    }
    let file_name = match format {
        Format::Jacoco => "jacoco.xml",
        Format::Pit => "mutations.xml",
        Format::Stryker => "mutation-report.json",
    };
    if reports.len() > 1 && matches!(output.extension(), Some("xml" | "json")) {
        let names = Vec::from_iter(reports.keys().take(3).map(String::as_str)).join(", ");
        let problem = format!(
            "there are {} reports, such as {names}; name a folder, or choose one with --tool, --budget and --run",
            reports.len()
        );
        return Err(Error::input(output, problem));
    }
    let mut written = Vec::new();
    for (name, classes) in &reports {
        let path = match reports.len() {
            1 if output.is_dir() => output.join(file_name),
            1 => output.to_owned(),
            _ => output.join(name).join(file_name),
        };
        outputs::check_named(&path, &[&dir.join(tiltyard_results::measured::MEASUREMENT)])?;
        let text = match format {
            Format::Jacoco => jacoco::report(name, classes),
            Format::Pit => pit::report(classes),
            Format::Stryker => {
                stryker::report(classes, |warning| progress(Event::Warning(&warning)))
            }
        };
        path.parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .at(&path)?;
        files::write(&path, text)?;
        written.push(path);
    }
    Ok(written)
}

/// A report for each tool, budget and number of a run.
fn of_runs(
    dir: &Utf8Path,
    selection: &Selection,
    progress: Progress<'_>,
) -> Result<Reports, Error> {
    let mut reports = Reports::new();
    let mut unmeasured = 0;
    for found in merge::find_runs(dir)? {
        let row = found.unmeasured_row.unwrap_or_default();
        let is_selected = selection
            .tool
            .as_ref()
            .is_none_or(|tool| **tool == *row.tool)
            && selection
                .budget
                .is_none_or(|budget| budget == row.time_budget)
            && selection.run.is_none_or(|run| run == row.run);
        if !is_selected {
            continue;
        }
        let Some(class) = MeasuredClass::of_run(&found.dir)? else {
            unmeasured += 1;
            continue;
        };
        let mut name = format!("{}_{}_{}", row.tool, row.time_budget, row.run);
        // Two benchmarks may be two versions of one class.
        if reports
            .get(&name)
            .is_some_and(|all| all.iter().any(|it| it.class == class.class))
        {
            name += &format!("_{}", row.benchmark);
        }
        reports.entry(name).or_default().push(class);
    }
    if reports.is_empty() {
        return Err(Error::input(
            dir,
            "it has no such run that Tiltyard has measured; check --tool, --budget and --run",
        ));
    }
    if unmeasured > 0 {
        progress(Event::Warning(&format!(
            "{unmeasured} run(s) are left out, since Tiltyard has not measured them"
        )));
    }
    Ok(reports)
}
