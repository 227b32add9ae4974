//! The page: the table, the losses, and for each class the lines where its tests fall short.

use std::collections::{BTreeMap, BTreeSet};

use minijinja::context;
use serde::Serialize;
use tiltyard_results::measured::{MeasuredClass, MeasuredProject, MutantCounts};
use tiltyard_results::metrics::Verdict;

use super::tables;
use crate::records::SourceText;
use crate::wording::{counted, json_as_text};
use crate::{Error, page};

/// The lines that are shown before and after one with a gap.
const CONTEXT: u32 = 3;

#[derive(Serialize)]
struct ClassSection<'a> {
    name: &'a str,
    /// Why its source is not shown.
    no_source: Option<String>,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    number: u32,
    code: String,
    is_missed: bool,
    /// Whether lines before it are left out.
    follows_cut: bool,
    /// What the tests miss here.
    gaps: Vec<String>,
}

/// The whole page.
pub fn page(project: &MeasuredProject) -> Result<String, Error> {
    let mutants = MutantCounts::of(project.classes().flat_map(|it| it.mutants.iter().flatten()));
    let sampled = if project.settings.mutant_sample.is_some() {
        "sampled mutant"
    } else {
        "mutant"
    };
    let title = match project.settings.skip_mutation {
        true => format!(
            "Coverage of {}",
            counted(project.classes().count(), "class")
        ),
        false => format!(
            "The tests kill {} of {}",
            mutants.killed,
            counted(mutants.total, sampled)
        ),
    };
    let versions = project
        .versions
        .iter()
        .map(|(name, version)| format!("{name} {version}"));
    let settings = serde_json::json!(project.settings);
    let settings = settings.as_object().into_iter().flatten();
    let settings = settings.map(|(name, value)| format!("{name}: {}", json_as_text(value)));
    let context = context! {
        title,
        package => tables::common_package(project).trim_end_matches('.'),
        head => tables::HEAD,
        rows => tables::rows(project),
        sentences => tables::sentences(project),
        losses => tables::losses(project),
        classes => Vec::from_iter(project.classes().map(section)),
        versions => Vec::from_iter(versions).join(", "),
        settings => Vec::from_iter(settings).join("; "),
    };
    page::render(include_str!("page.html"), context)
}

fn section(class: &MeasuredClass) -> ClassSection<'_> {
    let missed = BTreeSet::from_iter(class.coverage.missed_lines.iter().copied());
    let mut gaps =
        BTreeMap::<u32, Vec<String>>::from_iter(missed.iter().map(|&line| (line, Vec::new())));
    for line in class.counters.iter().flat_map(|it| &it.lines) {
        if line.branches.missed > 0 && !missed.contains(&line.line) {
            let all = line.branches.missed + line.branches.covered;
            let gap = format!("{} of {all} branches not taken", line.branches.missed);
            gaps.entry(line.line).or_default().push(gap);
        }
    }
    for mutant in class
        .mutants
        .iter()
        .flatten()
        .filter(|it| !it.verdict.is_killed())
    {
        let verdict = if mutant.verdict == Verdict::Survived {
            "Survived"
        } else {
            "Not reached"
        };
        gaps.entry(mutant.line)
            .or_default()
            .push(format!("{verdict}: {}", mutant.description));
    }

    let source = SourceText::of_class(class);
    let code = source.as_ref().map_or(&[][..], |it| &it.lines);
    let around =
        |&line: &u32| line.saturating_sub(CONTEXT).max(1)..=(line + CONTEXT).min(code.len() as u32);
    let shown = BTreeSet::from_iter(gaps.keys().flat_map(around).chain(gaps.keys().copied()));
    let line = |&number: &u32| Line {
        number,
        code: code
            .get((number as usize).wrapping_sub(1))
            .cloned()
            .unwrap_or_default(),
        is_missed: missed.contains(&number),
        follows_cut: shown.first() != Some(&number) && !shown.contains(&(number - 1)),
        gaps: gaps.remove(&number).unwrap_or_default(),
    };
    ClassSection {
        name: &class.class,
        lines: shown.iter().map(line).collect(),
        no_source: source.err(),
    }
}
