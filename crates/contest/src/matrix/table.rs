//! The rows and cells of each matrix, and its file.

use camino::Utf8Path;
use tiltyard_files::cell::guard;
use tiltyard_jvm::{TestRecord, TestStatus, Verdict};

use super::entry::{Column, Entry};
use crate::Error;

/// What every matrix begins with.
pub(super) const KEY_COLUMN: &str = "MUTERIA_MATRIX_KEY_COL";

#[derive(Clone, Copy)]
pub(super) enum Criterion {
    PassFail,
    /// The same, on the version before a fix.
    PassFailFaulty,
    Statement,
    Function,
    MutantCoverage,
    StrongMutation,
}

pub(super) enum Row {
    Failure,
    Line(u32),
    Method(String),
    Mutant(usize),
}

impl Criterion {
    pub(super) const ALL: [Self; 6] = [
        Self::PassFail,
        Self::PassFailFaulty,
        Self::Statement,
        Self::Function,
        Self::MutantCoverage,
        Self::StrongMutation,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::PassFail => "PASSFAIL",
            Self::PassFailFaulty => "PASSFAIL_FAULTY",
            Self::Statement => "STATEMENT_COVERAGE",
            Self::Function => "FUNCTION_COVERAGE",
            Self::MutantCoverage => "MUTANT_COVERAGE",
            Self::StrongMutation => "STRONG_MUTATION",
        }
    }

    pub(super) fn is_adequacy(self) -> bool {
        !matches!(self, Self::PassFail | Self::PassFailFaulty)
    }

    /// `None` if it was not measured.
    pub(super) fn rows(self, entries: &[Entry]) -> Option<Vec<Row>> {
        let first = entries.first()?;
        let mut tests = entries.iter().flat_map(|entry| &entry.tests);
        Some(match self {
            Self::PassFailFaulty if tests.all(|test| test.on_faulty.is_none()) => return None,
            Self::PassFail | Self::PassFailFaulty => vec![Row::Failure],
            Self::Statement => first.lines().into_iter().map(Row::Line).collect(),
            Self::Function => (first.methods().into_iter().cloned().map(Row::Method)).collect(),
            Self::MutantCoverage | Self::StrongMutation => {
                (first.mutants.as_ref()?.keys().copied().map(Row::Mutant)).collect()
            }
        })
    }

    /// Whether a suite as a whole covers or kills, as its transcript counts it.
    pub(super) fn is_met(self, entry: &Entry, row: &Row) -> bool {
        match row {
            Row::Failure => false,
            Row::Line(line) => entry.coverage.covered_lines.contains(line),
            Row::Method(method) => entry.coverage.covered_methods.contains(method),
            Row::Mutant(id) => {
                let mutant = entry.mutants.as_ref().and_then(|all| all.get(id));
                mutant.is_some_and(|mutant| match self {
                    Self::StrongMutation => mutant.verdict.is_killed(),
                    _ => mutant.verdict != Verdict::Uncovered,
                })
            }
        }
    }

    /// `None` is uncertain.
    fn cell(self, entry: &Entry, test: &TestRecord, row: &Row, met: bool) -> Option<bool> {
        let trace = test.trace.as_ref();
        let known = match (self, row) {
            (Self::PassFailFaulty, Row::Failure) => return fails(test.on_faulty?),
            (_, Row::Failure) => return fails(test.standing),
            _ if test.standing != TestStatus::Passes => return None,
            (_, Row::Line(line)) => trace.map(|trace| trace.lines.contains(line)),
            (_, Row::Method(method)) => trace.map(|trace| trace.methods.contains(method)),
            (Self::StrongMutation, Row::Mutant(id)) if test.undecided.contains(id) => return None,
            (Self::StrongMutation, Row::Mutant(id)) => kills(entry, &test.name, *id),
            (_, Row::Mutant(id)) => trace.map(|trace| trace.mutants.contains(id)),
        };
        known.or((!met).then_some(false))
    }
}

fn fails(standing: TestStatus) -> Option<bool> {
    match standing {
        TestStatus::Passes => Some(false),
        TestStatus::Fails => Some(true),
        _ => None,
    }
}

/// Without a full matrix only the first killer is known: a test, or a class whose set-up failed.
fn kills(entry: &Entry, test: &str, id: usize) -> Option<bool> {
    if let Some(killers) = &entry.killers {
        return Some(killers.get(&id).is_some_and(|tests| tests.contains(test)));
    }
    let first = &entry.mutants.as_ref()?.get(&id)?.killed_by;
    let rest = test.strip_prefix(first.as_str())?;
    let is_class = || !first.is_empty() && entry.tests.iter().all(|test| test.name != *first);
    (rest.is_empty() || rest.starts_with('#') && is_class()).then_some(true)
}

/// Returns how many rows have an active cell.
pub(super) fn write(
    path: &Utf8Path,
    entries: &[Entry],
    columns: &[Column],
    criterion: Criterion,
    rows: &[Row],
) -> Result<usize, Error> {
    let class = &entries[0].class;
    let mut active = 0;
    tiltyard_files::write_with(path, |out| {
        let mut table = (csv::WriterBuilder::new().delimiter(b' ')).from_writer(out);
        table.write_field(KEY_COLUMN)?;
        table.write_record(
            columns
                .iter()
                .map(|column| guard(&column.name).into_owned()),
        )?;
        for row in rows {
            let key = match row {
                Row::Failure => "fault_revealed".into(),
                Row::Line(line) => format!("jacoco:{class}:{line}"),
                Row::Method(method) => format!("jacoco:{class}:{method}"),
                Row::Mutant(id) => format!("pit:{id}"),
            };
            let met = Vec::from_iter(entries.iter().map(|entry| criterion.is_met(entry, row)));
            let cells = Vec::from_iter(columns.iter().map(|column| {
                let entry = &entries[column.entry];
                criterion.cell(entry, &entry.tests[column.test], row, met[column.entry])
            }));
            active += usize::from(cells.contains(&Some(true)));
            let word = |cell| match cell {
                Some(true) => "1",
                Some(false) => "0",
                None => "-1",
            };
            table.write_field(key)?;
            table.write_record(cells.into_iter().map(word))?;
        }
        table.flush()
    })?;
    Ok(active)
}
