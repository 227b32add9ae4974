//! Tables and figures for a paper, each in a file of its own, and a document that shows them all.

mod tabular;

use std::fs::File;
use std::io::Read;

use camino::Utf8Path;

use super::conduct::{self, Consumption};
use super::reach::Overlap;
use super::table::Table;
use super::{Report, charts, headline, html, standings};
use crate::figure::{Anchor, Figure, Ink};
use crate::page::fixed;
use crate::tex::{FALLBACK, escape};

/// 345 pt, the width of the text in LaTeX's `article`.
const FIGURE_WIDTH: f64 = 516.0;

/// In the comment that every file begins with.
const SIGNATURE: &str = "Written by Tiltyard";

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[a4paper, margin=2cm]{geometry}
\usepackage{array, booktabs, longtable, tikz}
\makeatletter
\newcommand{\Exhibit}[3]{\par\bigskip\noindent\begin{minipage}{\linewidth}\def\@captype{#1}\centering
  \setlength{\belowcaptionskip}{6pt}\caption{#3}\input{#2}\end{minipage}\par}
\makeatother
";

enum Exhibit {
    Table(Option<Table>),
    Figure(Option<Figure>),
}

/// Names and contents. An exhibit that has nothing to show is written all the same, so that none
/// of an earlier contest is left in its place.
pub(super) fn files(report: &Report<'_>) -> Vec<(String, String)> {
    let options = &report.scores.options;
    let weights = options.formula.effective(options.weights);
    let basis = format!("{}; weights: {weights}", html::scope(report).join(", "));
    let provisional = report.is_provisional();
    let head = format!(
        "% {SIGNATURE} {}: {basis}.\n{FALLBACK}",
        env!("CARGO_PKG_VERSION")
    );
    let mut document = format!(
        "{head}{PREAMBLE}\\begin{{document}}\n\\section*{{{}}}\n{}\n\n{}.\n",
        escape(&headline::title(report.scores, provisional)),
        escape(&report.sentence()),
        escape(&basis)
    );
    let caveat = headline::caveat(report.scores);
    document.extend(caveat.map(|caveat| format!("\n{}\n", escape(&caveat))));
    for warning in html::warnings(report) {
        document += &format!(
            "\n{{\\raggedright\\noindent\\small Warning: {}.\\par}}\n",
            escape(&warning)
        );
    }

    let mut files = Vec::new();
    for (name, caption, exhibit) in exhibits(report) {
        let (kind, shown, text) = match exhibit {
            Exhibit::Table(table) => {
                let text = table
                    .as_ref()
                    .map(|table| tabular::short(table, provisional));
                (
                    "table",
                    table.is_some(),
                    text.unwrap_or(format!("{NOTHING}\n")),
                )
            }
            Exhibit::Figure(figure) => {
                let (shown, figure) = (figure.is_some(), finished(figure, provisional));
                let svg = format!("<!-- {SIGNATURE} -->\n{}", figure.svg());
                files.push((format!("{name}.svg"), svg));
                ("figure", shown, figure.tikz())
            }
        };
        if shown {
            document += &format!("\\Exhibit{{{kind}}}{{{name}}}{{{}}}\n", escape(caption));
        }
        files.push((format!("{name}.tex"), format!("{head}{text}")));
    }
    let caption = "Mean score and standard deviation on each benchmark. The best mean is in bold.";
    let long = tabular::long(&report.layout, caption, provisional);
    files.push(("benchmarks.tex".into(), format!("{head}{long}")));
    document += "\\input{benchmarks}\n\\end{document}\n";
    files.push(("report.tex".into(), document));
    files
}

/// Whether there is something at `path` that is not from [`files`].
pub(super) fn is_foreign(path: &Utf8Path) -> bool {
    let signed = || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
        read.is_ok() && String::from_utf8_lossy(&start).contains(SIGNATURE)
    };
    (path.symlink_metadata()).is_ok_and(|found| !found.is_file() || !signed())
}

const NOTHING: &str = "This contest gives nothing to show here.";

fn finished(figure: Option<Figure>, provisional: bool) -> Figure {
    let remark = match figure {
        None => Some(NOTHING),
        Some(_) => provisional.then_some("Provisional"),
    };
    let mut figure = figure.unwrap_or_else(|| Figure::new(NOTHING, FIGURE_WIDTH, 0.0));
    if let Some(remark) = remark {
        figure.text(
            (0.0, figure.height + 10.0),
            Anchor::Start,
            remark,
            Ink::Text,
        );
        figure.height += 20.0;
    }
    figure
}

fn exhibits(report: &Report<'_>) -> Vec<(&'static str, &'static str, Exhibit)> {
    let (scores, layout) = (report.scores, &report.layout);
    let consumption = Consumption::of(report);
    let mut leaderboard = standings::leaderboard(scores, &report.chances());
    for (row, own) in leaderboard.rows.iter_mut().zip(&consumption) {
        for advantage in own.advantages() {
            row[0] += &format!(" ({advantage})");
        }
    }
    let table = |table: Table| Exhibit::Table(table.filled());
    vec![
        (
            "leaderboard",
            "Total score, its 95% interval, the chance of being first, and the mean rank.",
            table(leaderboard),
        ),
        (
            "intervals",
            "Total score and its 95% interval.",
            Exhibit::Figure(charts::intervals(scores, FIGURE_WIDTH)),
        ),
        (
            "ranks",
            "Mean ranks. A bar joins tools whose scores do not differ significantly (sign-flip test over benchmarks, Holm, 5%).",
            Exhibit::Figure(charts::ranks(report, FIGURE_WIDTH)),
        ),
        (
            "parts",
            "What the scores are made of.",
            table(standings::parts(scores)),
        ),
        (
            "parts-chart",
            "Points earned and lost.",
            Exhibit::Figure(charts::parts(scores, FIGURE_WIDTH)),
        ),
        (
            "budgets",
            "Total score at each budget.",
            table(standings::by_budget(scores)),
        ),
        (
            "budgets-chart",
            "Mean score over the classes that a tool ran, by budget.",
            Exhibit::Figure(charts::budgets(report, FIGURE_WIDTH)),
        ),
        (
            "pairwise",
            "Mean A12 of the row over the column, and in brackets the blocks where it is significantly better (Mann-Whitney, Holm over the blocks, 5%). A block where either has a single run is not measured.",
            Exhibit::Table(pairwise(report)),
        ),
        (
            "endings",
            "How the runs ended.",
            table(conduct::endings(report)),
        ),
        (
            "suites",
            "The shares of test classes that compile and of tests that are flaky or broken. The rest are medians of runs.",
            table(conduct::suites(layout, &consumption)),
        ),
        (
            "usage",
            "What the tools report of themselves: in all, and in brackets for a run.",
            Exhibit::Table(conduct::usage(layout, &consumption)),
        ),
        (
            "additions",
            "What tools add to the tests that they were given, and lose of them: means of runs.",
            Exhibit::Table(conduct::additions(layout, &consumption)),
        ),
        (
            "union",
            "Lines covered and mutants killed in at least one run, over the blocks where every tool was measured.",
            Exhibit::Table(Overlap::of(report).0.table(&layout.tools)),
        ),
    ]
}

fn pairwise(report: &Report<'_>) -> Option<Table> {
    let (tools, duels) = (&report.layout.tools, standings::duels(&report.layout));
    let numbered = (1..)
        .zip(tools)
        .map(|(number, name)| format!("({number}) {name}"));
    let mut table = Table::of("Tool", numbered);
    for (other, number) in (0..tools.len()).zip(1..) {
        table.column(format!("({number})"), |tool| {
            let duel = &duels[tool][other];
            Some(format!("{} ({})", fixed(duel.mean_a12()?, 2), duel.wins))
        });
    }
    table.filled()
}
