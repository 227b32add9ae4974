//! Tables in the style of booktabs.

use std::collections::HashSet;

use unicode_width::UnicodeWidthStr;

use crate::contest::layout::{Block, Layout};
use crate::contest::table::{Table, UNKNOWN};
use crate::page::fixed;
use crate::tex::escape;

/// Names that are longer than this are broken into lines.
const LONG_NAME: usize = 24;
/// How many characters fit across a page, counting two for the space between columns.
const PAGE: usize = 96;
/// How many tools fit beside the benchmarks.
const TOOLS_ACROSS: usize = 5;

/// A `tabular`, or several below each other if the columns do not fit a page.
pub(super) fn short(table: &Table, provisional: bool) -> String {
    let widest = |column: usize| {
        table
            .rows
            .iter()
            .map(|row| row[column].width())
            .max()
            .unwrap_or(0)
    };
    let names = match widest(0) {
        ..=LONG_NAME => "l",
        _ => ">{\\raggedright\\arraybackslash}p{13em}",
    };
    let (mut groups, mut room) = (Vec::<Vec<usize>>::new(), 0);
    for column in 1..table.head.len() {
        let head = heading_lines(&table.head[column])
            .iter()
            .map(|line| line.width())
            .max();
        let needed = 2 + widest(column).max(head.unwrap_or(0));
        if needed > room {
            groups.push(Vec::new());
            room = PAGE - widest(0).min(LONG_NAME + 4);
        }
        room = room.saturating_sub(needed);
        groups
            .last_mut()
            .into_iter()
            .for_each(|group| group.push(column));
    }
    let tabular = |columns: &Vec<usize>| {
        let heads = columns.iter().map(|&column| heading(&table.head[column]));
        let rows = table.rows.iter().map(|row| {
            line(
                breakable(&row[0]),
                columns.iter().map(|&column| escape(&row[column])),
            )
        });
        format!(
            "\\begin{{tabular}}{{{names}{}}}\n\\toprule\n{}\\midrule\n{}{}\\end{{tabular}}%\n",
            "r".repeat(columns.len()),
            line(escape(&table.head[0]), heads),
            rows.collect::<String>(),
            foot(columns.len() + 1, provisional)
        )
    };
    groups
        .iter()
        .map(tabular)
        .collect::<Vec<_>>()
        .join("\\par\\medskip\n")
}

/// A `longtable` of the blocks for every few tools.
pub(super) fn long(layout: &Layout<'_>, caption: &str, provisional: bool) -> String {
    let tools: Vec<usize> = (0..layout.tools.len()).collect();
    // A benchmark of several classes needs their names to tell its rows apart.
    let classes = Vec::from_iter(layout.classes().map(|blocks| blocks[0].id));
    let twins = classes
        .windows(2)
        .filter(|two| two[0].benchmark == two[1].benchmark);
    let several: HashSet<_> = twins.map(|two| &two[0].benchmark).collect();
    let label = |Block { id, .. }: &Block<'_>| match id.class.as_deref() {
        Some(class) if several.contains(&id.benchmark) => format!("{} {class}", id.benchmark),
        _ => id.benchmark.to_string(),
    };
    let longtable = |tools: &[usize]| {
        let heads = tools.iter().map(|&tool| heading(layout.tools[tool]));
        let head = format!(
            "\\toprule\n{}\\midrule\n",
            line("Benchmark & Budget".into(), heads)
        );
        let rows = layout
            .blocks
            .iter()
            .filter(|block| block.counts())
            .map(|block| {
                let name = format!(
                    "{} & {}\\,s",
                    breakable(&label(block)),
                    block.id.time_budget
                );
                line(name, tools.iter().map(|&tool| mean(block, tool)))
            });
        let long_names = layout
            .blocks
            .iter()
            .any(|block| label(block).width() > LONG_NAME);
        format!(
            "{{\\small\\begin{{longtable}}{{{}r{}}}\n\\caption{{{}}}\\\\\n{head}\\endfirsthead\n{head}\\endhead\n{}\\endfoot\n{}\\end{{longtable}}}}\n",
            if long_names {
                ">{\\raggedright\\arraybackslash}p{10em}"
            } else {
                "l"
            },
            "r".repeat(tools.len()),
            escape(caption),
            foot(tools.len() + 2, provisional),
            rows.collect::<String>()
        )
    };
    tools.chunks(TOOLS_ACROSS).map(longtable).collect()
}

fn mean(block: &Block<'_>, tool: usize) -> String {
    let Some(cell) = block.cells[tool].with_scores() else {
        return escape(UNKNOWN);
    };
    let ranks = || {
        block
            .cells
            .iter()
            .filter_map(|other| Some(other.scored?.rank))
    };
    let best = ranks().all(|rank| rank >= cell.rank) && ranks().any(|rank| rank > cell.rank);
    let mean = escape(&fixed(cell.mean, 2));
    let deviation = cell.sd.map(|sd| format!(" $\\pm$ {}", fixed(sd, 2)));
    let mean = if best {
        format!("\\textbf{{{mean}}}")
    } else {
        mean
    };
    mean + &deviation.unwrap_or_default()
}

fn line(first: String, rest: impl Iterator<Item = String>) -> String {
    rest.fold(first, |line, cell| line + " & " + &cell) + " \\\\\n"
}

fn foot(columns: usize, provisional: bool) -> String {
    let remark = format!("\\multicolumn{{{columns}}}{{l}}{{\\footnotesize Provisional}} \\\\\n");
    format!("\\bottomrule\n{}", if provisional { &remark } else { "" })
}

fn heading_lines(text: &str) -> Vec<String> {
    crate::figure::wrap(text, crate::figure::width("0") * 13.0)
}

fn heading(text: &str) -> String {
    let lines: Vec<_> = heading_lines(text)
        .iter()
        .map(|line| escape(line.trim()))
        .collect();
    match &lines[..] {
        [one] => one.clone(),
        _ => format!(
            "\\begin{{tabular}}[b]{{@{{}}r@{{}}}}{}\\end{{tabular}}",
            lines.join("\\\\")
        ),
    }
}

/// A long name may be broken where the page would break it.
fn breakable(name: &str) -> String {
    if name.width() <= LONG_NAME {
        return escape(name);
    }
    let pieces = name
        .split_inclusive(['-', '_', '.', '/'])
        .flat_map(|piece| {
            let characters: Vec<char> = piece.chars().collect();
            Vec::from_iter(
                characters
                    .chunks(12)
                    .map(|chunk| escape(&String::from_iter(chunk))),
            )
        });
    pieces.collect::<Vec<_>>().join("\\allowbreak{}")
}
