//! The table that papers print: by tool, by class, and with the tests on each measure.

use std::ops::Range;

use tiltyard_scoring::{Measure, Scores};

use super::tabular;
use crate::contest::measures;
use crate::contest::table::Table;
use crate::summary::{HEADINGS, cells, label};
use crate::wording::fixed;

pub(super) fn rates(scores: &Scores) -> Option<Table> {
    by_tool(scores, 0..Measure::ALL.len())
}

pub(in crate::contest) fn test_counts(scores: &Scores) -> Option<Table> {
    by_tool(scores, Measure::ALL.len()..HEADINGS.len())
}

fn by_tool(scores: &Scores, columns: Range<usize>) -> Option<Table> {
    let rows = scores.summary.tools.iter();
    let rows = rows.map(|row| {
        [
            &[label(scores, row)],
            &cells(&row.figures, 1)[columns.clone()],
        ]
        .concat()
    });
    let table = table(&[&["tool"][..], &HEADINGS[columns.clone()]].concat(), rows);
    (!table.rows.is_empty()).then_some(table)
}

/// The name and the text of each table that may take several pages.
pub(super) fn long_tables(
    scores: &Scores,
    provisional: bool,
    is_sampled: bool,
) -> [(&'static str, String); 2] {
    let by_class = "Mean rates in percent on each class. NA is undefined or not measured.";
    let tests = "The lead of one tool over another in percentage points, with Vargha and Delaney's A12 between their means on the classes, and p from the sign-flip test over benchmarks, adjusted by Holm within each measure.";
    [
        (
            "summary-by-class",
            tabular::paged(
                &classes(scores).of_sample(is_sampled),
                2,
                by_class,
                provisional,
            ),
        ),
        (
            "summary-tests",
            tabular::paged(&comparisons(scores, is_sampled), 3, tests, provisional),
        ),
    ]
}

fn classes(scores: &Scores) -> Table {
    let rates = Measure::ALL.len();
    let rows = scores.summary.classes.iter().map(|row| {
        let class = row
            .block
            .class
            .as_deref()
            .and_then(|it| it.rsplit('.').next());
        let class = format!("{} {}", row.block.benchmark, class.unwrap_or_default());
        let tool = format!("{}, {} s", row.tool, row.block.time_budget);
        [&[class, tool][..], &cells(&row.figures, 1)[..rates]].concat()
    });
    table(&[&["class", "tool"][..], &HEADINGS[..rates]].concat(), rows)
}

fn comparisons(scores: &Scores, is_sampled: bool) -> Table {
    let rows = Measure::ALL.into_iter().flat_map(|measure| {
        scores.summary.tests(measure).into_iter().map(move |test| {
            vec![
                measures::labels(is_sampled)[measure as usize].clone(),
                label(scores, test.a),
                test.b.tool.to_string(),
                test.classes.to_string(),
                fixed(test.difference, 1),
                fixed(test.effect.a12, 2),
                if test.p_holm < 0.001 {
                    "< 0.001".into()
                } else {
                    fixed(test.p_holm, 3)
                },
            ]
        })
    });
    table(
        &["measure", "tool", "against", "classes", "lead", "A12", "p"],
        rows,
    )
}

fn table(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Table {
    Table {
        head: head.iter().map(|&it| it.into()).collect(),
        rows: rows.collect(),
    }
}
