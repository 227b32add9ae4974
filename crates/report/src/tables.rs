//! The CSV files of JUGE's R script, in its shapes.

use std::io::{self, Write};

use tiltyard_scoring::Scores;

use crate::r_syntax::{number, text};

/// Each run, in the order of the transcript. Runs that were left out appear, as `NA`, only while
/// the scores are provisional.
pub(crate) fn detailed_score(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let columns = ["benchmark", "class", "run", "timeBudget", "tool", "score"];
    let runs = scores.runs.iter();
    let listed = runs.filter(|run| run.score.is_some() || scores.provisional);
    let rows = listed.map(|run| {
        let block = &run.id.block;
        [
            text(&block.benchmark),
            block.class.as_deref().map_or_else(not_available, text),
            run.id.run.to_string(),
            block.time_budget.to_string(),
            text(&run.id.tool),
            run.score.map_or_else(not_available, number),
        ]
    });
    table(scores, columns, rows, out)
}

/// Each tool's total, by name. Case counts last, as in the locales that JUGE was run in.
pub(crate) fn final_score(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let mut tools: Vec<_> = scores.tools.iter().collect();
    tools.sort_by_cached_key(|tool| (tool.tool.to_lowercase(), &tool.tool));
    let rows = (tools.iter()).map(|tool| [text(&tool.tool), number(tool.score)]);
    table(scores, ["tool", "score.sum"], rows, out)
}

fn not_available() -> String {
    "NA".to_owned()
}

/// Provisional scores get one more column, so that a file which travels alone still says so.
/// JUGE's transcripts are never provisional, and keep their shape.
fn table<const N: usize>(
    scores: &Scores,
    columns: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (mark_column, mark) = if scores.provisional {
        (",\"provisional\"", ",TRUE")
    } else {
        ("", "")
    };
    writeln!(out, "\"\",{}{mark_column}", columns.map(text).join(","))?;
    for (index, row) in rows.enumerate() {
        writeln!(out, "\"{}\",{}{mark}", index + 1, row.join(","))?;
    }
    Ok(())
}
