//! The cells and sentences that the text and the page share.

use serde::Serialize;
use tiltyard_results::measured::{
    MeasuredClass, MeasuredProject, MeasuredSuite, MutantCounts, TestCounts,
};
use tiltyard_results::metrics::RepairKind;

use crate::wording::{counted, fixed};

pub(super) const HEAD: [&str; 5] = [
    "class",
    "lines",
    "branches",
    "mutation score",
    "test strength",
];

/// A file or a test that takes no part, or only after a repair.
#[derive(Serialize)]
pub(super) struct Loss {
    pub(super) what: String,
    pub(super) why: String,
}

/// The losses of one kind.
#[derive(Serialize)]
pub(super) struct Losses {
    pub(super) title: &'static str,
    pub(super) all: Vec<Loss>,
}

/// The package that all classes are in or below, with a dot at its end; else empty.
pub(super) fn common_package(project: &MeasuredProject) -> &str {
    let first = project.classes().next().map_or("", |it| &it.class);
    let mut packages = first.rmatch_indices('.').map(|(dot, _)| &first[..=dot]);
    let is_common = |package: &&str| project.classes().all(|it| it.class.starts_with(package));
    packages.find(is_common).unwrap_or_default()
}

/// A row for each class, and one for all of them if there are several.
pub(super) fn rows(project: &MeasuredProject) -> Vec<Vec<String>> {
    let package = common_package(project).len();
    let classes = Vec::from_iter(project.classes());
    let mut rows = Vec::from_iter(classes.iter().map(|it| row(&it.class[package..], &[it])));
    if classes.len() > 1 {
        rows.push(row("all", &classes));
    }
    rows
}

fn row(name: &str, classes: &[&MeasuredClass]) -> Vec<String> {
    let sum = |count: fn(&MeasuredClass) -> usize| classes.iter().copied().map(count).sum();
    let mutants = MutantCounts::of(classes.iter().flat_map(|it| it.mutants.iter().flatten()));
    let is_mutated = classes.iter().all(|it| it.mutants.is_some());
    let if_mutated = |cell| if is_mutated { cell } else { "?".into() };
    vec![
        name.into(),
        share(
            sum(|it| it.coverage.covered_lines.len()),
            sum(|it| it.coverage.lines_total),
        ),
        share(
            sum(|it| it.coverage.branches_covered),
            sum(|it| it.coverage.branches_total),
        ),
        if_mutated(share(mutants.killed, mutants.total)),
        if_mutated(share(mutants.killed, mutants.covered)),
    ]
}

fn share(part: usize, whole: usize) -> String {
    match whole {
        0 => "NA".into(),
        _ => format!(
            "{part}/{whole} {:>5}%",
            fixed(100.0 * part as f64 / whole as f64, 1)
        ),
    }
}

/// What became of the tests of each module, and what else a reader must know.
pub(super) fn sentences(project: &MeasuredProject) -> Vec<String> {
    let is_alone = project.suites.len() + project.untested.len() == 1;
    let of_suite = |suite: &MeasuredSuite| {
        let counts = TestCounts::of(&suite.compilation, &suite.stability);
        let module = if is_alone {
            String::new()
        } else {
            format!("{}: ", suite.module)
        };
        format!(
            "{module}{}: {} pass, {} do not compile, {} always fail, {} flaky; {}",
            counted(counts.tests, "test"),
            counts.passed,
            counts.tests - counts.compiled,
            counts.failing,
            counts.flaky,
            counted(suite.compilation.repairs.len(), "repair"),
        )
    };
    let mut sentences = Vec::from_iter(project.suites.iter().map(of_suite));
    let untested = project.untested.iter();
    sentences.extend(
        untested.map(|module| format!("{module}: no tests, so its classes are not measured")),
    );
    let sample = project.settings.mutant_sample;
    sentences.extend(sample.map(|it| {
        format!(
            "the mutants are a sample of at most {} for each class",
            it.size
        )
    }));
    sentences
}

/// The kinds of loss that occur.
pub(super) fn losses(project: &MeasuredProject) -> Vec<Losses> {
    let mut dropped = Vec::new();
    let mut repairs = Vec::new();
    let mut failing = Vec::new();
    let mut flaky = Vec::new();
    for suite in &project.suites {
        dropped.extend(suite.compilation.dropped.iter().map(|file| Loss {
            what: file.file.clone(),
            why: one_line(file.messages.first().map_or("", String::as_str)),
        }));
        for repair in &suite.compilation.repairs {
            let line = repair
                .line
                .map(|line| format!(":{line}"))
                .unwrap_or_default();
            let action = match (repair.line, repair.kind, repair.name.as_str()) {
                (None, ..) => String::new(),
                (_, _, "") => "dropped a declaration: ".into(),
                (_, RepairKind::Import, name) => format!("dropped the import of {name}: "),
                (_, _, name) => format!("dropped {name}: "),
            };
            repairs.push(Loss {
                what: format!("{}{line}", repair.file),
                why: action + &one_line(&repair.reason),
            });
        }
        for broken in &suite.stability.broken {
            let is_flaky = suite
                .stability
                .flaky
                .iter()
                .flatten()
                .any(|it| *it == broken.test);
            let list = if is_flaky { &mut flaky } else { &mut failing };
            list.push(Loss {
                what: broken.test.clone(),
                why: one_line(&broken.reason),
            });
        }
    }
    let kinds = [
        ("Dropped files", dropped),
        ("Repairs", repairs),
        ("Tests that always fail", failing),
        ("Flaky tests", flaky),
    ];
    let occurring = kinds.into_iter().filter(|(_, all)| !all.is_empty());
    occurring
        .map(|(title, all)| Losses { title, all })
        .collect()
}

/// javac puts the name of a missing symbol on a line of its own.
fn one_line(message: &str) -> String {
    let lines = message
        .lines()
        .take(2)
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    Vec::from_iter(lines).join("; ")
}
