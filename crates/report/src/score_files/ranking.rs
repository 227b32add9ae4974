//! The text files of JUGE's R script, which hold the ranks and the tests, in its shapes.

use std::io::{self, Write};

use tiltyard_scoring::Scores;

use super::order;
use super::r_syntax::{number, optional, text};
use super::tables::provisional_column;

/// The R script's name for its own arguments. Scripts that compare files expect it.
const DATA_NAME: &str =
    "average.scores$score.mean, factor(average.scores$tool) and factor(average.scores$config)";

/// Each tool's mean rank, in the order of the transcript.
pub(crate) fn final_ranking(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let (mark_column, mark) = provisional_column(scores, ',');
    writeln!(out, "\"\",\"Rank\"{mark_column}")?;
    for tool in order::tools_as_in(scores, scores.runs.iter().map(|run| &*run.id.tool)) {
        writeln!(out, "{},{}{mark}", text(&tool.tool), number(tool.mean_rank))?;
    }
    Ok(())
}

/// Written even if the test cannot be made, so that no earlier result is left behind.
pub(crate) fn friedman_test(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let tests = &scores.tests;
    let [statistic, df, p] = match tests.friedman_by_block.unwrap_or(tests.friedman) {
        Ok(test) => [test.statistic, test.df as f64, test.p].map(number),
        Err(_) => ["undefined"; 3].map(String::from),
    };
    writeln!(out, "\"Friedman chi-squared\"")?;
    let lines = [
        ("statistic", &*statistic),
        ("parameter", &df),
        ("p.value", &p),
        ("method", "Friedman rank sum test"),
        ("data.name", DATA_NAME),
    ];
    let mark = scores.provisional.then_some(("provisional", "TRUE"));
    for (key, value) in lines.into_iter().chain(mark) {
        writeln!(out, "\"{key}\" \"{value}\"")?;
    }
    Ok(())
}

/// The lower triangle of p-values, by name. All are `NA` if the test cannot be made.
pub(crate) fn kruskal(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let order = order::tools_by_name(scores);
    let mut p = vec![vec![None; order.len()]; order.len()];
    for pair in scores.tests.kruskal.iter().flatten() {
        p[pair.a][pair.b] = Some(pair.p);
        p[pair.b][pair.a] = Some(pair.p);
    }
    let name = |&tool: &usize| text(&scores.tools[tool].tool);
    let (mark_column, mark) = provisional_column(scores, ' ');
    let columns = &order[..order.len().saturating_sub(1)];
    let header: Vec<_> = columns.iter().map(name).collect();
    writeln!(out, "{}{mark_column}", header.join(" "))?;
    for (row, tool) in order.iter().enumerate().skip(1) {
        write!(out, "{}", name(tool))?;
        for (column, &other) in columns.iter().enumerate() {
            let p = p[*tool][other].filter(|_| column < row);
            write!(out, " {}", optional(p))?;
        }
        writeln!(out, "{mark}")?;
    }
    Ok(())
}
