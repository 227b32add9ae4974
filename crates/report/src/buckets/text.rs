//! The buckets and the wins as plain text for a terminal.

use super::{Experiment, Strategy, Workload};
use crate::terminal::{printable, terminal_table};

impl Experiment {
    /// Two tables for each workload, and how to read them. No final newline.
    pub fn text(&self) -> String {
        if self.workloads.is_empty() {
            return "the store has no trial".into();
        }
        let mut lines = Vec::new();
        for workload in &self.workloads {
            lines.push(printable(&workload.name));
            let header = ["solved".into(), "partial".into()]
                .into_iter()
                .chain(self.labels());
            lines.push(table(workload, header.collect(), |one| {
                let counts = [&one.solved, &one.partial].into_iter().chain(&one.buckets);
                counts.map(usize::to_string).collect()
            }));
            lines.push(String::new());
            lines.extend(comparison(workload));
        }
        lines.push(self.buckets_note());
        let compares = |workload: &Workload| workload.compared > 0 && workload.strategies.len() > 1;
        lines.extend(
            self.workloads
                .iter()
                .any(compares)
                .then(|| self.comparison_note()),
        );
        lines.join("\n")
    }
}

/// The lines that say which strategy beats which, with an empty line after them.
fn comparison(workload: &Workload) -> Vec<String> {
    let strategies = workload.strategies.len();
    let tasks = workload.compared;
    if strategies <= 1 {
        return Vec::new();
    }
    if tasks == 0 {
        let why = "no task was solved by every strategy, so none is compared; --strategy can leave some out";
        return vec![why.into(), String::new()];
    }
    let cell = |cell: &Option<(usize, f64)>| {
        cell.map_or("-".into(), |(wins, a12)| format!("{wins} ({a12:.2})"))
    };
    let header = (1..=strategies)
        .map(|number| format!("over {number}"))
        .collect();
    vec![
        format!("wins on the {tasks} task(s) that every strategy solved"),
        table(workload, header, |one| {
            one.against.iter().map(cell).collect()
        }),
        String::new(),
    ]
}

/// A numbered row for each strategy.
fn table(
    workload: &Workload,
    header: Vec<String>,
    cells: impl Fn(&Strategy) -> Vec<String>,
) -> String {
    let header = [vec!["#".into(), "strategy".into()], header].concat();
    let numbered = (1..).zip(&workload.strategies);
    let rows = numbered
        .map(|(number, one)| [vec![format!("{number}"), one.name.clone()], cells(one)].concat());
    terminal_table(&header, rows, &["strategy"])
}
