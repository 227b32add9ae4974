//! The CSV files: those of JUGE's R script, in its shapes, and the pairwise table in the same style.

use std::io::{self, Write};

use tiltyard_scoring::{Block, BlockId, Cell, Comparison, Scores, WarningKind};

use super::order;
use super::r_syntax::{number, optional, text};

/// In the `format` column of `pairwise.csv`. Rises when a column goes or changes its meaning.
const PAIRWISE_FORMAT: &str = "1";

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
            class(block),
            run.id.run.to_string(),
            block.time_budget.to_string(),
            text(&run.id.tool),
            optional(run.score),
        ]
    });
    table(scores, columns, rows, out)
}

/// Each cell's mean and standard deviation.
pub(crate) fn score_per_subject(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let columns = [
        "benchmark",
        "class",
        "tool",
        "budget",
        "config",
        "score.mean",
        "score.sd",
    ];
    let rows = order::cells(scores).into_iter().map(|(block, cell)| {
        let benchmark = &block.benchmark;
        let budget = block.time_budget;
        let named = block.class.as_deref().unwrap_or("NA");
        [
            text(benchmark),
            class(block),
            text(&cell.tool),
            budget.to_string(),
            text(&format!("{benchmark}_{named}_{budget}")),
            number(cell.mean),
            optional(cell.sd),
        ]
    });
    table(scores, columns, rows, out)
}

/// Each tool's total at each budget.
pub(crate) fn average_score(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = Vec::new();
    let cells = order::cells(scores);
    let tools = order::tools_as_in(scores, cells.iter().map(|(_, cell)| &*cell.tool));
    let budgets = scores.tools.first().map(|tool| tool.by_budget.keys());
    for &budget in budgets.into_iter().flatten() {
        rows.extend(tools.iter().map(|tool| {
            [
                text(&tool.tool),
                budget.to_string(),
                optional(tool.by_budget.get(&budget).copied()),
                optional(tool.sd_by_budget.get(&budget).copied().flatten()),
            ]
        }));
    }
    let columns = ["tool", "budget", "score.sum", "score.sd"];
    table(scores, columns, rows.into_iter(), out)
}

/// Each tool's total, by name.
pub(crate) fn final_score(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let tools = order::tools_by_name(scores)
        .into_iter()
        .map(|at| &scores.tools[at]);
    let rows = tools.map(|tool| [text(&tool.tool), number(tool.score)]);
    table(scores, ["tool", "score.sum"], rows, out)
}

/// Each pair of tools in each block, with `NA` where either has a single run.
pub(crate) fn pairwise(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let columns = [
        "benchmark",
        "class",
        "budget",
        "tool.a",
        "tool.b",
        "runs.a",
        "runs.b",
        "a12",
        "magnitude",
        "p",
        "p.holm",
        "p.holm.blocks",
        "formula",
        "weights",
        "format",
    ];
    let formula = scores.options.formula;
    let weights = text(&formula.effective(scores.options.weights).to_string());
    let is_too_long = (scores.warnings.iter()).any(|one| one.kind == WarningKind::TooManyPairs);
    let blocks = scores.blocks.iter().filter(|_| !is_too_long);
    let pairs = blocks.flat_map(|block| std::iter::repeat(block).zip(pairs_in(block)));
    let rows = pairs.map(|(block, (a, b, comparison))| {
        let effect = comparison.map(|pair| pair.effect);
        let p = comparison.and_then(|pair| pair.p);
        [
            text(&block.id.benchmark),
            class(&block.id),
            block.id.time_budget.to_string(),
            text(&a.tool),
            text(&b.tool),
            a.scores.len().to_string(),
            b.scores.len().to_string(),
            optional(effect.map(|effect| effect.a12)),
            effect.map_or_else(|| optional(None), |effect| text(effect.magnitude.name())),
            optional(p.map(|p| p.raw)),
            optional(p.map(|p| p.holm_in_block)),
            optional(p.map(|p| p.holm_over_blocks)),
            text(formula.name()),
            weights.clone(),
            PAIRWISE_FORMAT.to_owned(),
        ]
    });
    table(scores, columns, rows, out)
}

/// The pairs of cells that both have runs, each with its comparison if it has one.
fn pairs_in(block: &Block) -> impl Iterator<Item = (&Cell, &Cell, Option<&Comparison>)> {
    let cells = &block.cells;
    let ran = move |from: usize| (from..cells.len()).filter(|&at| !cells[at].scores.is_empty());
    let pairs = ran(0).flat_map(move |a| ran(a + 1).map(move |b| (a, b)));
    // The comparisons come in this same order.
    let mut comparisons = block.comparisons.iter().peekable();
    pairs.map(move |(a, b)| {
        let comparison = comparisons.next_if(|pair| pair.a == a && pair.b == b);
        (&cells[a], &cells[b], comparison)
    })
}

/// What to add to a header and to each row. Provisional scores get one more column, so that a file
/// copied elsewhere still says so. JUGE's transcripts are never provisional, and keep their shape.
pub(crate) fn provisional_column(scores: &Scores, separator: char) -> (String, String) {
    let column = |text| match scores.provisional {
        true => format!("{separator}{text}"),
        false => String::new(),
    };
    (column("\"provisional\""), column("TRUE"))
}

fn class(block: &BlockId) -> String {
    block.class.as_deref().map_or_else(|| optional(None), text)
}

fn table<const N: usize>(
    scores: &Scores,
    columns: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (mark_column, mark) = provisional_column(scores, ',');
    writeln!(out, "\"\",{}{mark_column}", columns.map(text).join(","))?;
    for (index, row) in rows.enumerate() {
        writeln!(out, "\"{}\",{}{mark}", index + 1, row.join(","))?;
    }
    Ok(())
}
