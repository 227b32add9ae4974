//! The output of `--json`, which programs depend on.

use serde_json::{Value, json};
use tiltyard_results::measured::{
    MeasuredClass, MeasuredProject, MeasuredSuite, MutantCounts, TestCounts,
};

/// The counts of each class, and what was dropped from each suite.
pub fn json(project: &MeasuredProject) -> Value {
    let suites = project.suites.iter();
    let classes = suites
        .clone()
        .flat_map(|suite| suite.classes.iter().map(move |it| class(suite, it)));
    let suite = |suite: &MeasuredSuite| {
        json!({
            "module": suite.module,
            "dropped": suite.compilation.dropped,
            "repairs": suite.compilation.repairs,
            "broken": suite.stability.broken,
            "flaky": suite.stability.flaky,
        })
    };
    json!({
        "format": 1,
        "classes": Vec::from_iter(classes),
        "suites": Vec::from_iter(suites.map(suite)),
        "untested": project.untested,
    })
}

fn class(suite: &MeasuredSuite, class: &MeasuredClass) -> Value {
    let tests = TestCounts::of(&suite.compilation, &suite.stability);
    let coverage = &class.coverage;
    let alive = class.mutants.as_ref().map(|mutants| {
        let alive = mutants.iter().filter(|it| !it.verdict.is_killed());
        Vec::from_iter(alive.map(|it| {
            json!({ "id": it.id, "line": it.line, "method": it.method, "description": it.description, "verdict": it.verdict })
        }))
    });
    json!({
        "class": class.class,
        "module": suite.module,
        "tests": tests.tests,
        "compiled": tests.compiled,
        "passed": tests.passed,
        "failing": tests.failing,
        "flaky": tests.flaky,
        "lines": { "covered": coverage.covered_lines.len(), "total": coverage.lines_total },
        "branches": { "covered": coverage.branches_covered, "total": coverage.branches_total },
        "mutants": class.mutants.as_ref().map(MutantCounts::of),
        "missed_lines": coverage.missed_lines,
        "alive": alive,
    })
}
