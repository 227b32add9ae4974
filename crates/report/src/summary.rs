//! The table that papers print, as CSV files and for a terminal.

use std::io::{self, Write};

use tiltyard_files::cell::guard;
use tiltyard_scoring::{Figures, Measure, Scores, ToolSummary};

use crate::terminal::terminal_table;
use crate::wording::fixed;

const UNDEFINED: &str = "NA";
const COUNT_COLUMNS: [&str; 4] = [
    "tests",
    "uncompilable_tests",
    "failing_tests",
    "flaky_tests",
];
/// The headings of [`cells`].
pub(crate) const HEADINGS: [&str; 10] = [
    "compile %",
    "pass %",
    "lines %",
    "branches %",
    "mutation %",
    "strength %",
    "tests",
    "uncompilable",
    "failing",
    "flaky",
];

/// The means with so many decimals, and then the counts.
pub(crate) fn cells(figures: &Figures, decimals: usize) -> Vec<String> {
    let counts = figures.counts;
    let counts = [
        counts.tests,
        counts.uncompilable,
        counts.failing,
        counts.flaky,
    ];
    let means = figures
        .means
        .map(|mean| mean.map(|mean| fixed(mean, decimals)));
    let all = means
        .into_iter()
        .chain(counts.map(|count| count.map(|count| count.to_string())));
    all.map(|cell| cell.unwrap_or(UNDEFINED.into())).collect()
}

/// A tool's name, with its budget if the contest has several.
pub(crate) fn label(scores: &Scores, row: &ToolSummary) -> String {
    match scores
        .summary
        .tools
        .iter()
        .all(|other| other.budget == row.budget)
    {
        true => row.tool.to_string(),
        false => format!("{}, {} s", row.tool, row.budget),
    }
}

/// Each tool's means, for a terminal. No final newline.
pub fn summary_table(scores: &Scores) -> String {
    let rows = scores.summary.tools.iter();
    let rows = rows.map(|row| [vec![label(scores, row)], cells(&row.figures, 1)].concat());
    terminal_table(&[&["tool"][..], &HEADINGS].concat(), rows, &["tool"])
}

/// `summary.csv`.
pub(crate) fn by_tool(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let rows = scores.summary.tools.iter().map(|row| {
        let names = vec![
            guard(&row.tool).into(),
            row.budget.to_string(),
            row.classes.to_string(),
            row.figures.runs.to_string(),
        ];
        [names, cells(&row.figures, 4)].concat()
    });
    write(
        scores,
        &with_figures(["tool", "budget", "classes", "runs"]),
        rows,
        out,
    )
}

/// `summary_by_class.csv`.
pub(crate) fn by_class(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let rows = scores.summary.classes.iter().map(|row| {
        let class = row.block.class.as_deref().unwrap_or(UNDEFINED);
        let budget = row.block.time_budget.to_string();
        let runs = row.figures.runs.to_string();
        let names = [&*row.tool, &budget, &row.block.benchmark, class, &runs]
            .map(|it| guard(it).into_owned());
        [names.into(), cells(&row.figures, 4)].concat()
    });
    write(
        scores,
        &with_figures(["tool", "budget", "benchmark", "class", "runs"]),
        rows,
        out,
    )
}

/// `summary_tests.csv`.
pub(crate) fn tests(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let header = [
        "measure",
        "budget",
        "tool_a",
        "tool_b",
        "classes",
        "difference",
        "a12",
        "magnitude",
        "p",
        "p_holm",
    ];
    let rows = Measure::ALL.into_iter().flat_map(|measure| {
        scores.summary.tests(measure).into_iter().map(move |test| {
            vec![
                measure.name().into(),
                test.a.budget.to_string(),
                guard(&test.a.tool).into(),
                guard(&test.b.tool).into(),
                test.classes.to_string(),
                format!("{:.4}", test.difference),
                fixed(test.effect.a12, 4),
                test.effect.magnitude.name().into(),
                test.p.to_string(),
                test.p_holm.to_string(),
            ]
        })
    });
    write(scores, &header, rows, out)
}

/// `summary_tests_by_class.csv`, which has only the tools with several runs.
pub(crate) fn tests_by_class(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    let header = [
        "measure",
        "budget",
        "benchmark",
        "class",
        "tool_a",
        "tool_b",
        "a12",
        "magnitude",
        "p",
        "p_holm",
        "p_holm_classes",
    ];
    let blocks = Measure::ALL.into_iter().flat_map(|measure| {
        scores
            .summary
            .blocks(measure)
            .into_iter()
            .map(move |block| (measure, block))
    });
    let rows = blocks.flat_map(|(measure, block)| {
        let class = block.id.class.as_deref().unwrap_or(UNDEFINED);
        let budget = block.id.time_budget.to_string();
        Vec::from_iter(block.comparisons.iter().map(|pair| {
            let names = [
                measure.name(),
                &budget,
                &block.id.benchmark,
                class,
                &block.cells[pair.a].tool,
                &block.cells[pair.b].tool,
            ];
            let mut row = Vec::from(names.map(|it| guard(it).into_owned()));
            row.extend([
                fixed(pair.effect.a12, 4),
                pair.effect.magnitude.name().into(),
            ]);
            let p = pair
                .p
                .map(|p| [p.raw, p.holm_in_block, p.holm_over_blocks].map(|p| p.to_string()));
            row.extend(p.unwrap_or([UNDEFINED; 3].map(String::from)));
            row
        }))
    });
    write(scores, &header, rows, out)
}

fn with_figures<const N: usize>(names: [&'static str; N]) -> Vec<&'static str> {
    [&names[..], &Measure::ALL.map(Measure::name), &COUNT_COLUMNS].concat()
}

/// Provisional scores get one more column, so that a file copied elsewhere still says so.
/// A CSV file, with one more column if the scores are provisional.
pub(crate) fn write(
    scores: &Scores,
    header: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(
        header
            .iter()
            .chain(scores.provisional.then_some(&"provisional")),
    )?;
    for row in rows {
        table.write_record(
            row.into_iter()
                .chain(scores.provisional.then(|| "TRUE".into())),
        )?;
    }
    table.flush()
}
