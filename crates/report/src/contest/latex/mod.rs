//! Tables and figures for a paper, each in a file of its own, and a document that shows them all.

mod summary;
mod tabular;

use camino::Utf8Path;

use super::table::Table;
use super::{Report, charts, faults, html, standings, tool_tables};
use crate::figure::{Anchor, Colour, Figure};
use crate::tex::{FALLBACK, escape};
use crate::wording::fixed;
use crate::{Error, page};

pub(super) use summary::test_counts;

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

/// One table or figure.
struct Output {
    /// The name of its file, without `.tex`.
    name: &'static str,
    caption: &'static str,
    content: Content,
}

/// `None` if the contest gives it nothing to show.
enum Content {
    Table(Option<Table>),
    Figure(Option<Figure>),
}

impl Report<'_> {
    /// Writes booktabs tables, TikZ and SVG figures, and a `report.tex` that shows them all.
    ///
    /// # Errors
    ///
    /// If the folder or a file cannot be written. If one of the names is taken by a file that
    /// Tiltyard did not write, nothing is written.
    pub fn write_latex(&self, folder: &Utf8Path) -> Result<(), Error> {
        let all = files(self).into_iter();
        let all = Vec::from_iter(all.map(|(name, text)| (folder.join(name), text)));
        // A paper may well have a `report.tex` or a `benchmarks.tex` of its own.
        if let Some((path, _)) = all.iter().find(|(path, _)| is_foreign(path)) {
            return Err(Error::Foreign { path: path.clone() });
        }
        (all.iter()).try_for_each(|(path, text)| page::write(path, text))
    }
}

/// Each file's name and text. A table or figure with nothing to show is written all the same, so
/// that an earlier contest's file is not left in its place.
fn files(report: &Report<'_>) -> Vec<(String, String)> {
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
        escape(&report.title()),
        escape(&report.sentence()),
        escape(&basis)
    );
    let caveat = report.caveat();
    document.extend(caveat.map(|caveat| format!("\n{}\n", escape(&caveat))));
    for warning in html::warnings(report) {
        document += &format!(
            "\n{{\\raggedright\\noindent\\small Warning: {}.\\par}}\n",
            escape(&warning)
        );
    }

    let mut files = Vec::new();
    for Output {
        name,
        caption,
        content,
    } in outputs(report)
    {
        let mut include =
            |kind| document += &format!("\\Exhibit{{{kind}}}{{{name}}}{{{}}}\n", escape(caption));
        let text = match content {
            Content::Table(None) => format!("{NOTHING}\n"),
            Content::Table(Some(table)) => {
                include("table");
                tabular::short(&table, provisional)
            }
            Content::Figure(figure) => {
                if figure.is_some() {
                    include("figure");
                }
                let figure = with_remark(figure, provisional);
                let svg = format!("<!-- {SIGNATURE} -->\n{}", figure.svg());
                files.push((format!("{name}.svg"), svg));
                figure.tikz()
            }
        };
        files.push((format!("{name}.tex"), format!("{head}{text}")));
    }
    let caption = "Mean score and standard deviation on each benchmark. The best mean is in bold.";
    let long = tabular::long(&report.grid, caption, provisional);
    files.push(("benchmarks.tex".into(), format!("{head}{long}")));
    for (name, text) in summary::long_tables(report.scores, provisional, report.is_sampled) {
        files.push((format!("{name}.tex"), format!("{head}{text}")));
        document += &format!("\\input{{{name}}}\n");
    }
    document += "\\input{benchmarks}\n\\end{document}\n";
    files.push(("report.tex".into(), document));
    files
}

/// Whether there is something at `path` that Tiltyard did not write.
fn is_foreign(path: &Utf8Path) -> bool {
    let signed =
        || tiltyard_files::head(path).is_ok_and(|head| format!("{head:.32}").contains(SIGNATURE));
    (path.symlink_metadata()).is_ok_and(|found| !found.is_file() || !signed())
}

const NOTHING: &str = "This contest gives nothing to show here.";

/// The figure, with a line below it if it is provisional or has nothing to show.
fn with_remark(figure: Option<Figure>, provisional: bool) -> Figure {
    let remark = match figure {
        None => Some(NOTHING),
        Some(_) => provisional.then_some("Provisional"),
    };
    let mut figure = figure.unwrap_or_else(|| Figure::new(NOTHING, FIGURE_WIDTH, 0.0));
    if let Some(remark) = remark {
        let below = (0.0, figure.height + 10.0);
        figure.text(below, Anchor::Start, remark, Colour::Text);
        figure.height += 20.0;
    }
    figure
}

fn outputs(report: &Report<'_>) -> Vec<Output> {
    let scores = report.scores;
    let grid = &report.grid;
    let usage = &report.usage;
    let mut leaderboard = standings::leaderboard(scores, &report.chances());
    for (row, own) in leaderboard.rows.iter_mut().zip(usage) {
        for caveat in own.caveats() {
            row[0] += &format!(" ({caveat})");
        }
    }
    let sampled = |table: Table| table.of_sample(report.is_sampled);
    let table = |name, caption, table| Output {
        name,
        caption,
        content: Content::Table(table),
    };
    let figure = |name, caption, figure| Output {
        name,
        caption,
        content: Content::Figure(figure),
    };
    vec![
        table(
            "leaderboard",
            "Total score, its 95% interval, the chance of being first, and the mean rank.",
            leaderboard.filled(),
        ),
        table(
            "summary",
            "Mean rates in percent. NA is undefined or not measured.",
            summary::rates(scores).map(sampled),
        ),
        table(
            "summary-counts",
            "The tests of all runs, by what became of them.",
            test_counts(scores),
        ),
        table(
            "faults",
            "Real faults that some run finds, with Wilson's interval for their share.",
            faults::totals(scores),
        ),
        figure(
            "intervals",
            "Total score and its 95% interval.",
            charts::intervals(scores, FIGURE_WIDTH),
        ),
        figure(
            "ranks",
            "Mean ranks. A bar joins tools whose scores do not differ significantly (sign-flip test over benchmarks, Holm, 5%).",
            charts::ranks(report, FIGURE_WIDTH),
        ),
        table(
            "parts",
            "What the scores are made of.",
            standings::parts(scores).filled().map(sampled),
        ),
        figure(
            "parts-chart",
            "Points earned and lost.",
            charts::parts(scores, FIGURE_WIDTH),
        ),
        table(
            "budgets",
            "Total score at each budget.",
            standings::by_budget(scores).filled(),
        ),
        figure(
            "budgets-chart",
            "Mean score over the classes that a tool ran, by budget.",
            charts::budgets(report, FIGURE_WIDTH),
        ),
        table(
            "pairwise",
            "Mean A12 of the row over the column, and in brackets the blocks where it is significantly better (Mann-Whitney, Holm over the blocks, 5%). A block where either has a single run is not measured.",
            pairwise(report),
        ),
        table(
            "endings",
            "How the runs ended.",
            tool_tables::endings(grid, &scores.options).filled(),
        ),
        table(
            "suites",
            "The shares of test classes that compile and of tests that are flaky or broken. The rest are medians of runs.",
            tool_tables::suites(grid, usage).filled(),
        ),
        table(
            "usage",
            "What the tools report of themselves: in all, and in brackets for a run.",
            tool_tables::usage(grid, usage),
        ),
        table(
            "additions",
            "What tools add to the tests that they were given, and lose of them: means of runs.",
            tool_tables::additions(grid, usage).map(sampled),
        ),
        table(
            "union",
            "Lines covered and mutants killed in at least one run, over the blocks where every tool was measured.",
            report.overlap.table(&grid.tools).map(sampled),
        ),
    ]
}

fn pairwise(report: &Report<'_>) -> Option<Table> {
    let tools = &report.grid.tools;
    let totals = standings::pair_totals(&report.grid, 0);
    let numbered = (1..)
        .zip(tools)
        .map(|(number, name)| format!("({number}) {name}"));
    let mut table = Table::of("Tool", numbered);
    for (other, number) in (0..tools.len()).zip(1..) {
        table.column(format!("({number})"), |tool| {
            let pair = &totals[tool][other];
            Some(format!("{} ({})", fixed(pair.mean_a12?, 2), pair.wins))
        });
    }
    table.filled()
}
