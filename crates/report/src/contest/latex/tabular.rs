//! Tables in the style of booktabs.

use std::collections::HashSet;

use unicode_width::UnicodeWidthStr;

use crate::contest::grid::{GridBlock, RunGrid};
use crate::contest::table::{Table, UNKNOWN};
use crate::tex::escape;
use crate::wording::fixed;

/// Names that are longer than this are broken into lines.
const LONG_NAME: usize = 24;
/// How many characters fit across a page, counting two for the space between columns.
const PAGE: usize = 96;
/// How many tools fit beside the benchmarks.
const TOOLS_ACROSS: usize = 5;

/// A `tabular`, or several below each other if the columns do not fit a page.
pub(super) fn short(table: &Table, provisional: bool) -> String {
    let widths = |column: usize| table.rows.iter().map(move |row| row[column].width());
    let widest = |column| widths(column).max().unwrap_or(0);
    let names = match widest(0) {
        ..=LONG_NAME => "l",
        _ => ">{\\raggedright\\arraybackslash}p{13em}",
    };
    let mut groups = Vec::<Vec<usize>>::new();
    let mut room = 0;
    for column in 1..table.head.len() {
        let head = heading_lines(&table.head[column]);
        let head = head.iter().map(|line| line.width()).max();
        let needed = 2 + widest(column).max(head.unwrap_or(0));
        if needed > room {
            groups.push(Vec::new());
            room = PAGE - widest(0).min(LONG_NAME + 4);
        }
        room = room.saturating_sub(needed);
        if let Some(group) = groups.last_mut() {
            group.push(column);
        }
    }
    let tabular = |columns: &Vec<usize>| {
        let heads = columns.iter().map(|&column| heading(&table.head[column]));
        let rows = table.rows.iter().map(|row| {
            let cells = columns.iter().map(|&column| escape(&row[column]));
            line(breakable(&row[0]), cells)
        });
        format!(
            "\\begin{{tabular}}{{{names}{}}}\n\\toprule\n{}\\midrule\n{}{}\\end{{tabular}}%\n",
            "r".repeat(columns.len()),
            line(escape(&table.head[0]), heads),
            rows.collect::<String>(),
            foot(columns.len() + 1, provisional)
        )
    };
    Vec::from_iter(groups.iter().map(tabular)).join("\\par\\medskip\n")
}

/// A `longtable` whose first so many columns are `names`.
pub(super) fn paged(table: &Table, names: usize, caption: &str, provisional: bool) -> String {
    if table.rows.is_empty() {
        return String::new();
    }
    let row = |cells: &Vec<String>| {
        let (words, numbers) = cells.split_at(names);
        let words = Vec::from_iter(words.iter().map(|it| with_breaks(it)));
        line(words.join(" & "), numbers.iter().map(|it| escape(it)))
    };
    let heads = line(
        heading(&table.head[0]),
        table.head[1..].iter().map(|it| heading(it)),
    );
    let head = format!("\\toprule\n{heads}\\midrule\n");
    format!(
        "{{\\footnotesize\\setlength{{\\tabcolsep}}{{2.5pt}}\\begin{{longtable}}{{{}{}}}\n\\caption{{{}}}\\\\\n{head}\\endfirsthead\n{head}\\endhead\n{}\\endfoot\n{}\\end{{longtable}}}}\n",
        ">{\\raggedright\\arraybackslash}p{13em}".repeat(names),
        "r".repeat(table.head.len() - names),
        escape(caption),
        foot(table.head.len(), provisional),
        String::from_iter(table.rows.iter().map(row))
    )
}

/// A `longtable` of the blocks for every few tools.
pub(super) fn long(grid: &RunGrid<'_>, caption: &str, provisional: bool) -> String {
    let tools: Vec<usize> = (0..grid.tools.len()).collect();
    // A benchmark of several classes needs their names to tell its rows apart.
    let classes = Vec::from_iter(grid.classes().map(|blocks| blocks[0].id));
    let same_benchmark = classes
        .windows(2)
        .filter(|two| two[0].benchmark == two[1].benchmark);
    let several: HashSet<_> = same_benchmark.map(|two| &two[0].benchmark).collect();
    let label = |GridBlock { id, .. }: &GridBlock<'_>| match id.class.as_deref() {
        Some(class) if several.contains(&id.benchmark) => format!("{} {class}", id.benchmark),
        _ => id.benchmark.to_string(),
    };
    let longtable = |tools: &[usize]| {
        let heads = tools.iter().map(|&tool| heading(grid.tools[tool]));
        let head = format!(
            "\\toprule\n{}\\midrule\n",
            line("Benchmark & Budget".into(), heads)
        );
        let scored = grid.blocks.iter().filter(|block| block.is_scored());
        let rows = scored.map(|block| {
            let name = breakable(&label(block));
            let cells = tools.iter().map(|&tool| mean(block, tool));
            line(format!("{name} & {}\\,s", block.id.time_budget), cells)
        });
        let long_names = grid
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

fn mean(block: &GridBlock<'_>, tool: usize) -> String {
    let Some(cell) = block.cells[tool].with_scores() else {
        return escape(UNKNOWN);
    };
    let scored = block.cells.iter().filter_map(|other| other.scored);
    let ranks = Vec::from_iter(scored.map(|other| other.rank));
    let best =
        ranks.iter().all(|&rank| rank >= cell.rank) && ranks.iter().any(|&rank| rank > cell.rank);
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

fn breakable(name: &str) -> String {
    match name.width() {
        ..=LONG_NAME => escape(name),
        _ => with_breaks(name),
    }
}

/// Lets TeX break a name after a separator, or after every 12 characters.
fn with_breaks(name: &str) -> String {
    let pieces = name
        .split_inclusive(['-', '_', '.', '/'])
        .flat_map(|piece| {
            let characters = Vec::from_iter(piece.chars());
            let chunks = characters.chunks(12).map(String::from_iter);
            Vec::from_iter(chunks.map(|chunk| escape(&chunk)))
        });
    pieces.collect::<Vec<_>>().join("\\allowbreak{}")
}
