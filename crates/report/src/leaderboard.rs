//! The leaderboard and the warnings, as plain text for a terminal.

use std::fmt::Display;

use tiltyard_scoring::{Confidence, Scores, Warning, WarningKind};

use crate::terminal::{printable, terminal_table};
use crate::verdict;
use crate::wording::chance;

/// How many runs or blocks the leaderboard lists; `scores.json` has them all.
const LISTED: usize = 10;

/// The tools, best first, then what made the scores, how sure they are and what they leave out.
/// No final newline.
pub fn leaderboard(scores: &Scores) -> String {
    let mut lines = if scores.tools.is_empty() {
        vec!["no block is left to rank the tools on".to_owned()]
    } else {
        vec![table(scores)]
    };
    let options = &scores.options;
    lines.push(String::new());
    let weights = options.formula.effective(options.weights);
    lines.push(format!("formula {}; weights: {weights}", options.formula));
    lines.extend(verdict::lines(scores).iter().map(|line| printable(line)));
    if scores.provisional {
        let runs = scores.missing.iter().filter(|run| run.unmeasured);
        let heading = "PROVISIONAL: the harness did not measure these runs, so they are left out:";
        lines.extend(list(heading, runs.map(|run| &run.id)));
    }
    if !scores.left_out.is_empty() {
        let heading = "left out for every tool, because one has no measured run there:";
        lines.extend(list(heading, scores.left_out.iter()));
    }
    lines.join("\n")
}

/// One line for each warning, ending in the flag that bears on it.
pub fn warnings(scores: &Scores) -> Vec<String> {
    let undecided = scores.options.missing.is_none();
    let line = |warning: &Warning| {
        let advice = match warning.kind {
            WarningKind::Unmeasured if undecided => {
                "; measure again, or choose --missing zero or --missing drop"
            }
            WarningKind::MissingValues if undecided => "; --missing drop leaves such runs out",
            WarningKind::AbsentBudgets => "; --only-budgets can leave such budgets out",
            WarningKind::AbsentCells => "; --only-benchmarks can leave such benchmarks out",
            WarningKind::TooManyPairs => "; --only-tools can narrow it",
            WarningKind::OtherFormula(formula) => &format!("; see --formula {formula}"),
            _ => "",
        };
        printable(&format!("{warning}{advice}"))
    };
    scores.warnings.iter().map(line).collect()
}

fn table(scores: &Scores) -> String {
    // With one budget its column would only repeat the score.
    let split = scores.tools.iter().any(|tool| tool.by_budget.len() > 1);
    let mut header = Vec::from(["#", "tool", "score", "mean rank"].map(String::from));
    if scores.tools.iter().any(|tool| tool.confidence.is_some()) {
        let interval = format!("{}% interval", 100.0 * Confidence::LEVEL);
        header.extend([interval, "chance first".to_owned()]);
    }
    if let Some(tool) = scores.tools.first().filter(|_| split) {
        header.extend(tool.by_budget.keys().map(|budget| format!("{budget} s")));
    }
    let mut rows = Vec::new();
    for tool in &scores.tools {
        let mut row = vec![
            tool.place.to_string(),
            tool.tool.to_string(),
            format!("{:.6}", tool.score),
            format!("{:.6}", tool.mean_rank),
        ];
        if let Some(sure) = tool.confidence {
            row.push(format!("{:.2} to {:.2}", sure.low, sure.high));
            row.push(chance(sure.chance_first));
        }
        if split {
            row.extend(tool.by_budget.values().map(|score| format!("{score:.3}")));
        }
        rows.push(row);
    }

    terminal_table(&header, rows, &["tool"])
}

fn list(heading: &str, mut items: impl Iterator<Item = impl Display>) -> Vec<String> {
    let mut lines = vec![String::new(), heading.to_owned()];
    let shown = items.by_ref().take(LISTED);
    lines.extend(shown.map(|item| printable(&format!("  {item}"))));
    match items.count() {
        0 => {}
        more => lines.push(format!("  and {more} more, listed in scores.json")),
    }
    lines
}

#[cfg(test)]
mod tests {
    use tiltyard_scoring::{Options, Row, Status, score};

    use super::*;

    #[test]
    fn columns_line_up_whatever_the_names() {
        let rows = [Row::new("工具箱", "X", 1, 5), Row::new("a\nb", "X", 1, 60)];
        let text = leaderboard(&score(&rows, &Options::default()).unwrap());
        let table: Vec<_> = text.lines().take(3).collect();
        assert_eq!(
            table,
            [
                "#  tool       score  mean rank    5 s   60 s",
                "1  a\u{fffd}b     0.000000   1.500000  0.000  0.000",
                "1  工具箱  0.000000   1.500000  0.000  0.000",
            ]
        );
    }

    #[test]
    fn a_long_list_of_unmeasured_runs_is_cut_short() {
        let mut rows: Vec<_> = (1..=12).map(|run| Row::new("a", "X", run, 5)).collect();
        for row in &mut rows {
            row.status = Some(Status::Unmeasured);
        }
        let text = leaderboard(&score(&rows, &Options::default()).unwrap());
        assert!(text.starts_with("no block is left"), "{text}");
        assert!(text.contains("  run 10 of a on X at 5 s\n  and 2 more"));
    }
}
