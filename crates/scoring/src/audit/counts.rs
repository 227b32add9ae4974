//! Counts that cannot all be true.

use super::{count_and_first, covers_a_line};
use crate::Warning;
use crate::runs::{Run, Runs};

/// How far a percentage may be from its counts, so that one rounded to a whole number passes.
const ROUNDING: f64 = 1.0;

pub(super) fn impossible(runs: &Runs<'_>) -> Option<Warning> {
    let faulty = runs.runs.iter().filter_map(|run| Some((run, fault(run)?)));
    let (count, (first, reason)) = count_and_first(faulty)?;
    let example = runs.id(first);
    Some(Warning::Impossible {
        count,
        example,
        reason,
    })
}

fn fault(run: &Run<'_>) -> Option<String> {
    let row = run.row;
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
    if row.testcase_number == Some(0) && covers_a_line(run) {
        return Some("lines are covered, but testcaseNumber is 0".to_owned());
    }

    // The formulas read the percentages, so one that has lost its scale would go unseen.
    for (name, percent, (_, part), (_, whole)) in [
        (
            "linesCoverageRatio",
            row.lines_coverage_ratio,
            lines_covered,
            lines,
        ),
        (
            "conditionsCoverageRatio",
            row.conditions_coverage_ratio,
            conditions_covered,
            conditions,
        ),
        (
            "mutantsKillRatio",
            row.mutants_kill_ratio,
            mutants_killed,
            mutants,
        ),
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
