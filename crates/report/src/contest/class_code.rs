//! One class's source, lines, branches and mutants, with what each tool gets of them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tiltyard_results::metrics::MutantRow;

use super::overlap::PooledRuns;
use super::table::Table;
use crate::records::SourceText;

/// What `assets/code.js` gets of a class.
#[derive(Serialize)]
pub(super) struct ClassCode<'a> {
    pub(super) source: Result<&'a SourceText, &'a str>,
    /// The lines that are known to hold code.
    pub(super) executable: &'a BTreeSet<u32>,
    /// By a branch's number, its line. Empty if the runs did not record that.
    pub(super) branch_lines: Vec<u32>,
    pub(super) mutants: Result<Vec<Mutant<'a>>, &'static str>,
    /// The tests that kill them, each with its run's number.
    pub(super) tests: &'a [(u32, String)],
    pub(super) blocks: Vec<BlockCode>,
}

#[derive(Serialize)]
pub(super) struct BlockCode {
    /// For each tool.
    pub(super) pools: Vec<PooledRuns>,
    pub(super) overlap: Option<Table>,
}

#[derive(Serialize)]
pub(super) struct Mutant<'a> {
    method: &'a str,
    line: u32,
    description: &'a str,
    /// Its line before the change, the text that goes, the text that comes, and the rest of the line.
    edit: Option<[String; 4]>,
}

/// The mutants, with their changes to the `source` where those can be told.
pub(super) fn mutants<'a>(rows: &'a [MutantRow], source: Option<&SourceText>) -> Vec<Mutant<'a>> {
    let mut all = Vec::new();
    let mut by_line = BTreeMap::<_, Vec<usize>>::new();
    for (index, row) in rows.iter().enumerate() {
        by_line.entry(row.line).or_default().push(index);
        all.push(Mutant {
            method: &row.method,
            line: row.line,
            description: &row.description,
            edit: None,
        });
    }
    for (number, indexes) in by_line {
        let Some(line) = source.and_then(|it| it.lines.get((number as usize).checked_sub(1)?))
        else {
            continue;
        };
        // A line that several methods share, such as a field's, has its mutants once for each.
        if indexes
            .iter()
            .any(|&it| rows[it].method != rows[indexes[0]].method)
        {
            continue;
        }
        let line = line.trim();
        let descriptions = Vec::from_iter(indexes.iter().map(|&it| &*rows[it].description));
        for (index, edit) in indexes
            .into_iter()
            .zip(tiltyard_source::edits(line, &descriptions))
        {
            all[index].edit = edit.map(|edit| {
                let span = edit.span;
                [
                    &line[..span.start],
                    &line[span.clone()],
                    &edit.text,
                    &line[span.end..],
                ]
                .map(String::from)
            });
        }
    }
    all
}
