//! `sette-evaluation.csv`, SETTE's table of results.

mod read;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::cell::guard;
use tiltyard_files::{self as files, At};

pub(crate) use self::read::read;

use crate::finding::{FINDINGS, FORMAT, Finding, Findings};
use crate::{Error, Verdict};

pub(crate) const FILE: &str = "sette-evaluation.csv";
const COLUMNS: [&str; 9] = [
    "Category",
    "Snippet",
    "Tool",
    "Coverage",
    "Status",
    "Size",
    "Run",
    "Duration",
    "RequiredStatementCoverage",
];

/// What a summary needs of a row.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Row {
    /// The index of its table among those that are summarised together.
    pub(crate) table: usize,
    pub(crate) category: String,
    pub(crate) snippet: String,
    pub(crate) tool: String,
    pub(crate) run: String,
    pub(crate) verdict: Verdict,
    pub(crate) coverage: Option<f64>,
}

/// The folder of one repetition, as SETTE names it.
pub(crate) fn folder(out: &Utf8Path, project: &str, tool: &str, run: &str) -> Utf8PathBuf {
    out.join(format!("{project}___{tool}___{run}").to_lowercase())
}

/// The project of a table that lies in such a folder.
pub(crate) fn project(table: &Utf8Path) -> Option<&str> {
    Some(table.parent()?.file_name()?.split_once("___")?.0)
}

/// Refuses a folder whose table or findings are not ours. SETTE's tables have no findings beside them.
pub(crate) fn refuse_foreign(dir: &Utf8Path) -> Result<(), Error> {
    let fix = "name another --out";
    let findings = dir.join(FINDINGS);
    let has_format = |head: &str| head.contains("\"format\"") && head.contains("\"findings\"");
    files::refuse_foreign(&findings, has_format, fix)?;
    let is_ours = |head: &str| findings.exists() && head.starts_with(&COLUMNS[..3].join(","));
    Ok(files::refuse_foreign(&dir.join(FILE), is_ours, fix)?)
}

/// Writes the table into `dir`, with the findings beside it.
pub(crate) fn write(
    dir: &Utf8Path,
    tool: &str,
    run: &str,
    findings: Vec<Finding>,
    with_required: bool,
) -> Result<(), Error> {
    refuse_foreign(dir)?;
    let path = dir.join(FILE);
    let width = COLUMNS.len() - usize::from(!with_required);
    let percent = |value: Option<f64>| value.map_or(String::new(), |value| format!("{value:.2}"));
    let rows = findings.iter().map(|finding| {
        [
            guard(&finding.category).into(),
            guard(&finding.snippet).into(),
            guard(tool).into(),
            percent(finding.coverage),
            finding.verdict.to_string(),
            finding.size.map_or(String::new(), |size| size.to_string()),
            run.into(),
            finding
                .duration_ms
                .map_or(String::new(), |time| time.to_string()),
            percent(finding.required),
        ]
    });
    let mut table = csv::Writer::from_writer(Vec::new());
    for row in [COLUMNS.map(String::from)].into_iter().chain(rows) {
        table.write_record(&row[..width]).at(&path)?;
    }
    let text = table.into_inner().map_err(|cause| cause.into_error());
    let findings = Findings {
        format: FORMAT,
        tool: tool.into(),
        run: run.into(),
        findings,
    };
    std::fs::create_dir_all(dir).at(dir)?;
    files::write_json(&dir.join(FINDINGS), &findings)?;
    Ok(files::write(&path, text.at(&path)?)?)
}

#[cfg(test)]
mod tests;
