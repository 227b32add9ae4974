//! The rows and cells of each matrix, and its file.

use camino::Utf8Path;
use strum::{IntoStaticStr, VariantArray};
use tiltyard_files::Error;
use tiltyard_files::cell::guard;
use tiltyard_results::metrics::{TestRecord, TestStatus, Verdict};

use super::measured_run::{MeasuredRun, TestColumn};

/// What every matrix begins with.
pub(super) const KEY_COLUMN: &str = "MUTERIA_MATRIX_KEY_COL";

#[derive(Clone, Copy, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", const_into_str)]
pub(super) enum Criterion {
    #[strum(serialize = "PASSFAIL")]
    PassFail,
    /// The same, on the version before a fix.
    #[strum(serialize = "PASSFAIL_FAULTY")]
    PassFailFaulty,
    StatementCoverage,
    FunctionCoverage,
    MutantCoverage,
    StrongMutation,
}

/// What one row of a matrix stands for.
pub(super) enum Objective {
    Failure,
    Line(u32),
    Method(String),
    Mutant(usize),
}

impl Criterion {
    pub(super) fn is_adequacy(self) -> bool {
        !matches!(self, Self::PassFail | Self::PassFailFaulty)
    }

    /// `None` if it was not measured.
    pub(super) fn objectives(self, runs: &[MeasuredRun]) -> Option<Vec<Objective>> {
        let first = runs.first()?;
        let mut tests = runs.iter().flat_map(|run| &run.tests);
        Some(match self {
            Self::PassFailFaulty if tests.all(|test| test.on_faulty.is_none()) => return None,
            Self::PassFail | Self::PassFailFaulty => vec![Objective::Failure],
            Self::StatementCoverage => first.lines().into_iter().map(Objective::Line).collect(),
            Self::FunctionCoverage => {
                (first.methods().into_iter().cloned().map(Objective::Method)).collect()
            }
            Self::MutantCoverage | Self::StrongMutation => {
                let ids = first.mutants.as_ref()?.keys();
                ids.copied().map(Objective::Mutant).collect()
            }
        })
    }

    /// Whether a suite as a whole covers or kills, as its transcript counts it.
    pub(super) fn is_met(self, run: &MeasuredRun, objective: &Objective) -> bool {
        match objective {
            Objective::Failure => false,
            Objective::Line(line) => run.coverage.covered_lines.contains(line),
            Objective::Method(method) => run.coverage.covered_methods.contains(method),
            Objective::Mutant(id) => {
                let mutant = run.mutants.as_ref().and_then(|all| all.get(id));
                let verdict = mutant.and_then(|mutant| mutant.verdict);
                verdict.is_some_and(|verdict| match self {
                    Self::StrongMutation => verdict.is_killed(),
                    _ => verdict != Verdict::Uncovered,
                })
            }
        }
    }

    /// Whether one test meets an objective, or `None` if that is not known.
    fn cell(
        self,
        run: &MeasuredRun,
        test: &TestRecord,
        objective: &Objective,
        met: bool,
    ) -> Option<bool> {
        let trace = test.trace.as_ref();
        let known = match (self, objective) {
            (Self::PassFailFaulty, Objective::Failure) => return fails(test.on_faulty?),
            (_, Objective::Failure) => return fails(test.standing),
            _ if test.standing != TestStatus::Passes => return None,
            (_, Objective::Line(line)) => trace.map(|trace| trace.lines.contains(line)),
            (_, Objective::Method(method)) => trace.map(|trace| trace.methods.contains(method)),
            (Self::StrongMutation, Objective::Mutant(id)) if test.undecided.contains(id) => {
                return None;
            }
            (Self::StrongMutation, Objective::Mutant(id)) => kills(run, &test.name, *id),
            (_, Objective::Mutant(id)) => trace.map(|trace| trace.mutants.contains(id)),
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
fn kills(run: &MeasuredRun, test: &str, id: usize) -> Option<bool> {
    if let Some(killers) = &run.killers {
        return Some(killers.get(&id).is_some_and(|tests| tests.contains(test)));
    }
    let first = &run.mutants.as_ref()?.get(&id)?.killed_by;
    let rest = test.strip_prefix(first.as_str())?;
    let is_class = || !first.is_empty() && run.tests.iter().all(|test| test.name != *first);
    (rest.is_empty() || rest.starts_with('#') && is_class()).then_some(true)
}

/// Returns how many rows have an active cell.
pub(super) fn write(
    path: &Utf8Path,
    runs: &[MeasuredRun],
    columns: &[TestColumn],
    criterion: Criterion,
    objectives: &[Objective],
) -> Result<usize, Error> {
    let class = &runs[0].class;
    let mut active = 0;
    tiltyard_files::write_with(path, |out| {
        let mut table = (csv::WriterBuilder::new().delimiter(b' ')).from_writer(out);
        table.write_field(KEY_COLUMN)?;
        table.write_record(columns.iter().map(|it| guard(&it.name).into_owned()))?;
        for objective in objectives {
            let key = match objective {
                Objective::Failure => "fault_revealed".into(),
                Objective::Line(line) => format!("jacoco:{class}:{line}"),
                Objective::Method(method) => format!("jacoco:{class}:{method}"),
                Objective::Mutant(id) => format!("pit:{id}"),
            };
            let met = Vec::from_iter(runs.iter().map(|run| criterion.is_met(run, objective)));
            let cells = Vec::from_iter(columns.iter().map(|column| {
                let run = &runs[column.run];
                criterion.cell(run, &run.tests[column.test], objective, met[column.run])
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
