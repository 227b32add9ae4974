//! The JSON that a tool gets.

use serde_json::{Value, json};
use tiltyard_jvm::{Compilation, Measurement, Target};
use tiltyard_results::measured::{MutantCounts, TestCounts};

pub(super) fn of(measurement: Measurement, target: &Target) -> Value {
    let class = measurement.by_class(target).pop();
    let Some(((class, compilation), stability)) = class
        .zip(measurement.compilation)
        .zip(measurement.stability)
    else {
        return error("the tests were not measured");
    };
    let tests = TestCounts::of(&compilation, &stability);
    let coverage = &class.coverage;
    let failures = stability
        .broken
        .iter()
        .map(|it| json!({ "test": it.test, "message": it.reason }));
    let missed_branches = coverage
        .counters
        .lines
        .iter()
        .filter(|it| it.branches.missed > 0);
    let missed_branches = missed_branches.map(|it| {
        json!({ "line": it.line, "missed": it.branches.missed, "total": it.branches.missed + it.branches.covered })
    });
    let mut reply = json!({
        "class": class.class,
        "tests": tests.tests,
        "compiled": tests.compiled,
        "passed": tests.passed,
        "compiler_errors": compiler_errors(&compilation),
        "failures": Vec::from_iter(failures),
        "lines": { "covered": coverage.covered_lines.len(), "total": coverage.lines_total },
        "branches": { "covered": coverage.branches_covered, "total": coverage.branches_total },
        "missed_lines": coverage.missed_lines,
        "missed_branches": Vec::from_iter(missed_branches),
    });
    if let Some(mutants) = &class.mutants {
        let alive = mutants.iter().filter(|it| !it.verdict.is_killed()).map(|it| {
            json!({ "id": it.id, "line": it.line, "method": it.method, "description": it.description, "verdict": it.verdict })
        });
        reply["mutants"] = json!(MutantCounts::of(mutants));
        reply["surviving_mutants"] = alive.collect();
    }
    reply
}

/// `command.sh` knows a failure by this key.
pub(super) fn error(message: impl ToString) -> Value {
    json!({ "error": message.to_string() })
}

fn compiler_errors(compilation: &Compilation) -> Vec<Value> {
    let mut errors = Vec::new();
    for dropped in &compilation.dropped {
        for message in &dropped.messages {
            let numbered = message
                .strip_prefix("line ")
                .and_then(|it| it.split_once(": "));
            let line = numbered.and_then(|(line, _)| line.parse::<u32>().ok());
            let message = numbered.map_or(message.as_str(), |(_, text)| text);
            errors.push(json!({ "file": dropped.file, "line": line, "message": message }));
        }
    }
    let repairs = compilation.repairs.iter();
    errors.extend(
        repairs.map(|it| json!({ "file": it.file, "line": it.line, "message": it.reason })),
    );
    errors
}
