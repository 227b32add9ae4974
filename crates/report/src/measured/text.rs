//! The table, the losses and the surviving mutants, for a terminal.

use tiltyard_results::measured::{MeasuredClass, MeasuredMutant, MeasuredProject};
use tiltyard_results::metrics::Verdict;

use super::tables;
use crate::terminal::{printable, terminal_table};

/// How many losses of one kind are listed. The report has them all.
const MOST_LOSSES: usize = 20;
const MOST_SURVIVORS: usize = 200;
const LONGEST_REASON: usize = 200;

/// The table comes last, so that it stays on the screen. No final newline.
pub fn text(project: &MeasuredProject) -> String {
    let mut parts = Vec::new();
    for losses in tables::losses(project) {
        let lines = losses
            .all
            .iter()
            .map(|it| format!("{}: {:.LONGEST_REASON$}", it.what, it.why));
        parts.push(list(losses.title, lines.collect(), MOST_LOSSES));
    }
    let survivors = Vec::from_iter(project.classes().flat_map(survivors));
    if !survivors.is_empty() {
        parts.push(list(
            "Mutants that a test reaches, and none kills",
            survivors,
            MOST_SURVIVORS,
        ));
    }
    let mut head = tables::HEAD.map(String::from);
    if let Some(package) = tables::common_package(project).strip_suffix('.') {
        head[0] = format!("class in {package}");
    }
    parts.push(terminal_table(&head, tables::rows(project), &[&head[0]]));
    parts
        .push(Vec::from_iter(tables::sentences(project).iter().map(|it| printable(it))).join("\n"));
    parts.join("\n\n")
}

fn survivors(class: &MeasuredClass) -> impl Iterator<Item = String> {
    let file = class.source_file();
    let name = file.rsplit('/').next().unwrap_or_default().to_owned();
    let mut all = Vec::from_iter(
        class
            .mutants
            .iter()
            .flatten()
            .filter(|it| it.verdict == Verdict::Survived),
    );
    all.sort_by_key(|mutant| mutant.line);
    let line =
        move |it: &MeasuredMutant| format!("{name}:{}: {}: {}", it.line, it.method, it.description);
    all.into_iter().map(line)
}

fn list(title: &str, lines: Vec<String>, most: usize) -> String {
    let mut text = format!("{title} ({}):", lines.len());
    text.extend(
        lines
            .iter()
            .take(most)
            .map(|line| format!("\n  {}", printable(line))),
    );
    if lines.len() > most {
        text += &format!("\n  and {} more, in the report", lines.len() - most);
    }
    text
}
