//! Rows that repeat another, and counts that cannot all be true.

use crate::runs::Runs;
use crate::warning::{count_and_first, counted};
use crate::{Row, Warning, WarningKind};

/// How far a percentage may be from its counts, so that one rounded to a whole number passes.
const ROUNDING: f64 = 1.0;

pub(super) fn duplicates(runs: &Runs<'_>) -> Option<Warning> {
    let rows = counted(runs.duplicates, "repeated row");
    (runs.duplicates > 0).then(|| WarningKind::Duplicates.saying(format!("{rows} skipped")))
}

pub(super) fn impossible(runs: &Runs<'_>) -> Option<Warning> {
    let faulty = (runs.runs.iter()).filter_map(|run| Some((run, contradiction(run.row)?)));
    let (count, (first, reason)) = count_and_first(faulty, "run")?;
    Some(WarningKind::ImpossibleCounts.saying(format!(
        "{count} with impossible counts scored as written, such as {} ({reason})",
        runs.id(first)
    )))
}

fn contradiction(row: &Row) -> Option<String> {
    let tests = ("testcaseNumber", row.testcase_number);
    let classes = ("totalTestClasses", row.total_test_classes);
    let lines = ("linesTotal", row.lines_total);
    let lines_covered = ("linesCovered", row.lines_covered);
    let conditions = ("conditionsTotal", row.conditions_total);
    let conditions_covered = ("conditionsCovered", row.conditions_covered);
    let mutants = ("mutantsTotal", row.mutants_total);
    let mutants_covered = ("mutantsCovered", row.mutants_covered);
    let mutants_killed = ("mutantsKilled", row.mutants_killed);

    for (part, whole) in [
        (("brokenTests", row.broken_tests), tests),
        (("failTests", row.fail_tests), tests),
        (("uncompilableNumber", row.uncompilable_number), classes),
        (lines_covered, lines),
        (conditions_covered, conditions),
        (mutants_covered, mutants),
        (mutants_killed, mutants),
        (mutants_killed, mutants_covered),
        (("generationTime", row.generation_time), ("", None)),
    ] {
        match (part, whole) {
            (_, (name, Some(count @ ..0))) | ((name, Some(count @ ..0)), _) => {
                return Some(format!("{name} is {count}"));
            }
            ((part, Some(more)), (whole, Some(less))) if more > less => {
                return Some(format!("{part} is {more}, but {whole} is {less}"));
            }
            _ => {}
        }
    }
    if row.testcase_number == Some(0) && row.covers_a_line() {
        return Some("lines are covered, but testcaseNumber is 0".to_owned());
    }

    // The formulas read the percentages, so one that has lost its scale would go unseen.
    let line_ratio = ("linesCoverageRatio", row.lines_coverage_ratio);
    let condition_ratio = ("conditionsCoverageRatio", row.conditions_coverage_ratio);
    let kill_ratio = ("mutantsKillRatio", row.mutants_kill_ratio);
    for ((name, percent), (_, part), (_, whole)) in [
        (line_ratio, lines_covered, lines),
        (condition_ratio, conditions_covered, conditions),
        (kill_ratio, mutants_killed, mutants),
    ] {
        match (percent, part, whole) {
            (Some(percent), ..) if !(0.0..=100.0).contains(&percent) => {
                return Some(format!("{name} is {percent}"));
            }
            (Some(percent), Some(part), Some(whole @ 1..))
                if (100.0 * part as f64 / whole as f64 - percent).abs() > ROUNDING =>
            {
                return Some(format!("{name} is {percent} for {part} of {whole}"));
            }
            _ => {}
        }
    }
    None
}
