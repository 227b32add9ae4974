//! Who found which real fault, as CSV files and for a terminal.

use std::io::{self, Write};

use tiltyard_files::cell::guard;
use tiltyard_scoring::{Scores, ToolFaults};

use crate::summary::write;
use crate::terminal::terminal_table;
use crate::wording::fixed;

/// The headings of [`cells`].
pub(crate) const HEADINGS: [&str; 5] = [
    "faults found",
    "95% interval",
    "in one run",
    "found by it alone",
    "incompatible tests",
];

/// One tool's totals, for people.
pub(crate) fn cells(row: &ToolFaults) -> Vec<String> {
    let [low, high] = row.interval.map(|share| fixed(100.0 * share, 0));
    vec![
        format!("{} of {}", row.found, row.faults),
        format!("{low}–{high}%"),
        fixed(row.per_run, 1),
        row.found_alone.len().to_string(),
        row.incompatible_tests.to_string(),
    ]
}

/// A tool's name, with its budget if the faults were tried at several.
pub(crate) fn label(scores: &Scores, row: &ToolFaults) -> String {
    match scores.faults.tools.iter().all(|it| it.budget == row.budget) {
        true => row.tool.to_string(),
        false => format!("{}, {} s", row.tool, row.budget),
    }
}

/// Each tool's totals for a terminal, if the contest has real faults. No final newline.
pub fn faults_table(scores: &Scores) -> Option<String> {
    let tools = &scores.faults.tools;
    let rows = tools
        .iter()
        .map(|row| [vec![label(scores, row)], cells(row)].concat());
    let header = [&["tool"][..], &HEADINGS].concat();
    (!tools.is_empty()).then(|| terminal_table(&header, rows, &["tool"]))
}

/// `faults.csv`.
pub(crate) fn by_fault(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let rows = scores.faults.cells.iter().map(|cell| {
        vec![
            guard(&cell.fault).into(),
            guard(&cell.tool).into(),
            cell.budget.to_string(),
            cell.runs.to_string(),
            cell.detected.to_string(),
        ]
    });
    write(
        scores,
        &["fault", "tool", "budget", "runs", "detected"],
        rows,
        out,
    )
}

/// `faults_by_tool.csv`.
pub(crate) fn by_tool(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let header = [
        "tool",
        "budget",
        "faults",
        "found",
        "low",
        "high",
        "found_per_run",
        "found_alone",
        "incompatible_tests",
    ];
    let rows = scores.faults.tools.iter().map(|row| {
        let [low, high] = row.interval.map(|share| fixed(100.0 * share, 4));
        vec![
            guard(&row.tool).into(),
            row.budget.to_string(),
            row.faults.to_string(),
            row.found.to_string(),
            low,
            high,
            fixed(row.per_run, 4),
            row.found_alone.len().to_string(),
            row.incompatible_tests.to_string(),
        ]
    });
    write(scores, &header, rows, out)
}
