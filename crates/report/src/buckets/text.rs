//! The buckets and the wins as plain text for a terminal.

use unicode_width::UnicodeWidthStr;

use super::{Experiment, Strategy, Workload};
use crate::text::printable;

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
            lines.extend(table(workload, header.collect(), |one| {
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

fn comparison(workload: &Workload) -> Vec<String> {
    let mut lines = match (workload.strategies.len(), workload.compared) {
        (..=1, _) => return Vec::new(),
        (_, 0) => vec!["no task was solved by every strategy, so none is compared; --strategy can leave some out".into()],
        (count, tasks) => {
            let cell = |cell: &Option<_>| cell.map_or("-".into(), |(wins, a12): (usize, f64)| format!("{wins} ({a12:.2})"));
            let header = (1..=count).map(|number| format!("over {number}")).collect();
            let mut lines = table(workload, header, |one| one.against.iter().map(cell).collect());
            lines.insert(0, format!("wins on the {tasks} task(s) that every strategy solved"));
            lines
        }
    };
    lines.push(String::new());
    lines
}

/// A numbered row for each strategy.
fn table(
    workload: &Workload,
    header: Vec<String>,
    cells: impl Fn(&Strategy) -> Vec<String>,
) -> Vec<String> {
    let mut rows = vec![[vec!["#".into(), "strategy".into()], header].concat()];
    for (number, one) in (1..).zip(&workload.strategies) {
        rows.push([vec![format!("{number}"), printable(&one.name)], cells(one)].concat());
    }
    let mut lines = vec![Vec::new(); rows.len()];
    for column in 0..rows[0].len() {
        let cells = || {
            rows.iter()
                .map(|row| row.get(column).map_or("", String::as_str))
        };
        let room = cells().map(UnicodeWidthStr::width).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells()) {
            let gap = " ".repeat(room - cell.width());
            line.push(if column == 1 {
                cell.to_owned() + &gap
            } else {
                gap + cell
            });
        }
    }
    lines.iter().map(|cells| cells.join("  ")).collect()
}
